"""Policies that are not learned, but given or solved for: their chances and exact values."""

import json
from dataclasses import replace
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from tuiplay.engine.core.policy_setting import OPTIMAL, RANDOM, Tabled
from tuiplay.engine.core.settings import unknown
from tuiplay.engine.mdp import MDP
from tuiplay.engine.routes import greedy_mask
from tuiplay.engine.storage import Array
from tuiplay.engine.world import World

if TYPE_CHECKING:
    from tuiplay.engine.solver.evaluation import Evaluation

TIE = 1e-9


@lru_cache(maxsize=16)
def chances_of(world: World, policy: str, gamma: float, phase: int = 0) -> Array:
    """(states, actions). "optimal" is so in that phase of the world."""
    mdp = world.phases[phase].mdp
    if policy == RANDOM:
        return np.asarray(mdp.available / mdp.action_counts[:, None])
    if isinstance(policy, Tabled):
        if world.undeclared or not world.discovered:
            mdp.require_table("a policy by state numbers")
        return checked(mdp, json.loads(policy))
    if policy == OPTIMAL:
        mdp.require_table("the optimal policy")

        from tuiplay.engine.solver.optimal import best_policy

        return best_policy(mdp, 0.0, gamma).policy
    if policy not in world.policies:
        raise unknown("policy", policy, [RANDOM, OPTIMAL, *world.policies, "a table"])
    return world.policies[policy]


def checked(mdp: MDP, policy: Any) -> Array:
    """From an action for each state, or a row of probabilities."""
    try:
        table = np.asarray(policy, float)
    except (TypeError, ValueError, OverflowError):
        table = np.zeros(0)
    if table.shape == (mdp.states,):
        table = (table[:, None] == np.arange(mdp.actions)).astype(float)
    if (
        table.shape != mdp.available.shape
        or not ((table >= 0).all() and np.allclose(table.sum(axis=1), 1))
        or table[~mdp.available].any()
    ):
        raise ValueError(
            f"policy must be {mdp.states} actions, or {mdp.states} rows of {mdp.actions} "
            "probabilities that sum to 1, using only actions that each state offers"
        )
    return np.asarray(table / table.sum(axis=1, keepdims=True))


@lru_cache(maxsize=16)
def covering(world: World, policy: str, behaviour: str, gamma: float) -> Array:
    """The behaviour's chances, if it can learn about the policy."""
    if behaviour != policy:
        require_covering(world, *(chances_of(world, each, gamma) for each in (policy, behaviour)))
    return chances_of(world, behaviour, gamma)


def require_covering(world: World, policy: Array, behaviour: Array) -> None:
    missed = (policy > 0) & (behaviour == 0)
    for S, A in np.argwhere(missed & world.deciding[:, None])[:1].tolist():
        raise ValueError(
            f"behaviour must sometimes do all that the policy does, but it never takes "
            f"{world.action_name(S, A)} in {world.state_name(S)}"
        )


@lru_cache(maxsize=16)
def evaluated(world: World, policy: str, gamma: float) -> list["Evaluation"]:
    """The policy's exact values in each phase of the world."""
    world.mdp.require_table("a policy's exact value")

    from tuiplay.engine.solver.evaluation import Evaluation

    return [Evaluation(each.mdp, chances_of(world, policy, gamma), gamma) for each in world.phases]


@lru_cache(maxsize=32)
def solved(world: World, epsilon: float, gamma: float | None) -> list["Evaluation"]:
    """The best ε-greedy policy in each phase of the world: with no γ, for the reward per step."""
    world.mdp.require_table("this measure")

    from tuiplay.engine.solver.optimal import best_policy
    from tuiplay.engine.solver.rates import best_for_rate

    if gamma is None:
        return [best_for_rate(phase.mdp, epsilon) for phase in world.phases]
    return [best_policy(phase.mdp, epsilon, gamma) for phase in world.phases]


@lru_cache(maxsize=16)
def mu_of(world: World, policy: str, gamma: float, mdp: MDP) -> Array:
    """μ of a policy in one phase's table. γ only says which policy is "optimal"."""
    from tuiplay.engine.solver.evaluation import Evaluation

    return Evaluation(mdp, chances_of(world, policy, gamma), gamma).mu


@lru_cache(maxsize=16)
def mu_near(exact: "Evaluation", epsilon: float) -> Array:
    """μ of acting ε-greedily on these values."""
    mdp, greedy = exact.mdp, greedy_mask(exact.q, TIE) & exact.mdp.available
    chances = (1 - epsilon) * greedy / greedy.sum(axis=1, keepdims=True)
    chances += epsilon * mdp.available / mdp.action_counts[:, None]
    return replace(exact, policy=chances, known=None).mu
