"""The exact answers for a rule that predicts with features."""

from functools import lru_cache
from typing import TYPE_CHECKING

from tuiplay.engine.features.sets import FeatureSet, features_of
from tuiplay.engine.given import evaluated, shares_of
from tuiplay.engine.mdp import MDP
from tuiplay.engine.parts.prediction import behaviour_in
from tuiplay.engine.world import MAX_LIVE_STATES
from tuiplay.rules.fit import has_table
from tuiplay.rules.setup import Setup

if TYPE_CHECKING:
    from tuiplay.engine.solver.approximation import Approximation


def approximation_for(setup: Setup, mdp: MDP) -> "Approximation | None":
    """In the phase of the world that has this table. None for any other kind of rule or world."""
    world, settings = setup.world, setup.settings
    if not (setup.approximating and setup.algorithm.predicts and has_table(world)):
        return None
    if mdp.states > MAX_LIVE_STATES:
        return None
    policies = settings.policy, behaviour_in(settings)
    return _solved(features_of(world, settings), mdp, *policies, settings.gamma)


@lru_cache(maxsize=16)
def _solved(
    features: FeatureSet, mdp: MDP, policy: str, behaviour: str, gamma: float
) -> "Approximation":
    from tuiplay.engine.solver.approximation import Approximation

    true = next(each for each in evaluated(features.world, policy, gamma) if each.mdp is mdp)
    exact = Approximation(true, features.matrix(), shares_of(features.world, behaviour, gamma, mdp))
    _ = exact.fits  # Now, and not on the thread that draws them.
    return exact
