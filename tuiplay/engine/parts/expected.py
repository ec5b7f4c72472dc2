"""Planners that make a learner's expected update, so that nothing is left to chance."""

from typing import Any

from tuiplay.engine.core.agent import action_count
from tuiplay.engine.core.declarations import LIKE_Q, Context, derived, per_state, table
from tuiplay.engine.core.record import Record
from tuiplay.engine.core.sums import given, number
from tuiplay.engine.parts.backups import explain_looks
from tuiplay.engine.parts.planning import Planner, look_ahead_in
from tuiplay.engine.parts.prediction import BEHAVIOUR, GivenPolicy, behaviour_chances, behaviour_in
from tuiplay.engine.parts.values import Stepping
from tuiplay.engine.storage import Table, Vector, view


def _shares(context: Context) -> Any:
    from tuiplay.engine.given import mu_of

    world, settings = context.world, context.settings
    return view(mu_of(world, behaviour_in(settings), settings.gamma, world.mdp))


class ExpectedAgent(GivenPolicy, Planner, Stepping):
    """A sweep is one update: each state adds its part, worked out from the values in `old`."""

    b: Table[float] = derived(behaviour_chances, BEHAVIOUR)
    mu: Vector[float] = derived(_shares)
    """The share of its time that the behaviour would spend in each state."""
    backups: int = derived(lambda _: 1)
    Q: Table[float] = table(LIKE_Q, linear=False)
    old: Vector[float] = per_state(LIKE_Q, linear=False)

    def behaviour(self, S: int, chances: Vector[float]) -> None:
        for A in range(action_count(self, S)):
            chances[A] = self.b[S, A]


def expected_error(agent: ExpectedAgent, S: int) -> float:
    """Σₐ π(a | S) Σ p(s′, r | S, a) [r + γ V(s′)] − V(S), as V was when the sweep began."""
    value = 0.0
    for a in range(action_count(agent, S)):
        agent.Q[S, a] = look_ahead_in(agent, agent.old, S, a)
        value += agent.pi[S, a] * agent.Q[S, a]
    return value - agent.old[S]


def explain_expected(step: Record) -> list[str]:
    own, (mean, notes) = step.updates[0], explain_looks(step)
    size = (given(step.settings.alpha) * given(own.weight)).giving(own.step_size)
    after = (number(own.before) + size * number(own.error)).giving(own.after)
    error = (mean - number(mean.value - own.error)).giving(own.error)
    return [f"δ = {error.worked}", f"V ← {after.worked}", *notes]
