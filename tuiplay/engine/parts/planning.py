"""Agents that are told the world's transitions, and back up one state a step without acting."""

import math
from collections.abc import Callable
from typing import Any

from tuiplay.engine.core.agent import action_count, near_greedy
from tuiplay.engine.core.declarations import LIKE_Q, Context, derived, part, per_state, setting
from tuiplay.engine.core.journal import aside, note
from tuiplay.engine.core.record import MOST_TERMS
from tuiplay.engine.core.sums import Term, given, number, total
from tuiplay.engine.mdp import MDP
from tuiplay.engine.parts.values import StateValues
from tuiplay.engine.storage import Array, Fixed, Vector, array
from tuiplay.records import mutable

UNKNOWN = -1.0


def _told(name: str) -> Callable[[Context], Any]:
    def column(context: Context) -> Any:
        from tuiplay.engine.envs.table import dynamics_of

        return getattr(dynamics_of(context.world), name)

    return column


@mutable
class Outcomes:
    """p(s′, r | s, a), as `Dynamics` holds it."""

    pairs: int = derived(_told("pairs"))
    phase_ends: Vector[int] = derived(_told("phase_ends"))
    first_pair: Vector[int] = derived(_told("first_pair"))
    first: Vector[int] = derived(_told("first"))
    p: Vector[float] = derived(_told("probability"))
    r: Vector[float] = derived(_told("reward"))
    S2: Vector[int] = derived(_told("next_state"))
    terminated: Vector[bool] = derived(_told("terminated"))


class Planner(StateValues):
    """V, γ and the world's outcomes. `Q` holds what each action was worth at its last backup."""

    backups: int = setting(
        "in-place",
        "backups",
        "in-place: use each new value at once. synchronous: only those of the sweep before.",
        choices=("in-place", "synchronous"),
    )
    outcomes: Outcomes = part(Outcomes)
    old: Vector[float] = per_state(LIKE_Q)
    """V as it was when this sweep began."""
    delta: float = UNKNOWN
    """Δ of the last whole sweep."""
    planning: Fixed[bool] = derived(lambda _: True)
    counting: Fixed[bool] = derived(lambda _: False)
    has_given_policy: Fixed[bool] = derived(lambda c: c.algorithm.predicts or c.algorithm.improves)

    def act(self, S: int) -> int:
        self.explored = False
        return 0

    def behaviour(self, S: int, chances: Vector[float]) -> None:
        near_greedy(self, S, 0.0, chances)

    def progress(self) -> str:
        """What it is doing, if that varies. It is never compiled."""
        return ""

    def begin_episode(self, finished: int) -> None:
        if finished:
            self.delta = largest_change(self)
        for S in range(len(self.old)):
            self.old[S] = self.V[S]


def largest_change(agent: Planner) -> float:
    """Δ: the most that any value has moved in this sweep."""
    delta = 0.0
    for S in range(len(agent.old)):
        delta = larger_change(delta, agent.V[S] - agent.old[S])
    return delta


def larger_change(delta: float, change: float) -> float:
    """`max` alone would pass over NaN, so that values which have overflowed would seem settled."""
    return math.inf if math.isnan(change) else max(delta, abs(change))


def look_ahead(agent: Planner, S: int, A: int) -> float:
    """Σ p(s′, r | S, A) [r + γ V(s′)], where V is 0 after the end."""
    return look_ahead_in(agent, agent.old if agent.backups else agent.V, S, A)


def pair_of(agent: Planner, S: int, A: int) -> int:
    """Its outcomes, as the world is now, are `first[pair]` up to `first[pair + 1]`."""
    world, phase = agent.outcomes, 0
    while agent.steps > world.phase_ends[phase]:
        phase += 1
    return phase * world.pairs + world.first_pair[S] + A


def look_ahead_in(agent: Planner, V: Vector[float], S: int, A: int) -> float:
    pair = pair_of(agent, S, A)
    agent.visits[S, A] += 1
    if agent.recording:
        _note_sum(agent, S, A, pair, V)
    return _expectation(agent, V, pair)


def _expectation(agent: Planner, V: Vector[float], pair: int) -> float:
    world, q = agent.outcomes, 0.0
    for k in range(world.first[pair], world.first[pair + 1]):
        onward = 0.0 if world.terminated[k] else V[world.S2[k]]
        q += world.p[k] * (world.r[k] + agent.gamma * onward)
    return q


def reported_q(agent: Any, S: int, A: int) -> float:
    """What greedy policies go by. Evaluating a policy chooses no action, so there it looks ahead
    to V as it is now, as in Figure 4.1."""
    if agent.planning:  # noqa: SIM102 (the compiler drops all that this flag switches off)
        if agent.has_given_policy:
            return _expectation(agent, agent.V, pair_of(agent, S, A))
    q: float = agent.Q[S, A]
    return q


def reported_max(agent: Any, S: int) -> float:
    top = reported_q(agent, S, 0)
    for A in range(1, action_count(agent, S)):
        q = reported_q(agent, S, A)
        top = q if q > top else top
    return top


def reported_table(agent: Any, mdp: MDP) -> Array:
    """`reported_q` for all states at once."""
    if agent.planning and agent.has_given_policy:
        return mdp.action_values(array(agent.V), agent.gamma)
    return array(agent.Q)


@aside
def _note_sum(agent: Planner, S: int, A: int, pair: int, V: Vector[float]) -> None:
    world, gamma = agent.outcomes, given(agent.gamma)
    span = slice(world.first[pair], world.first[pair + 1])
    p, r, S2, ends = (array(each)[span] for each in (world.p, world.r, world.S2, world.terminated))
    onward = array(V)[S2] * ~ends

    if A == 0:
        agent.target(S, agent.chances)
        note(agent, "policy", array(agent.chances).tolist())

    def outcome(k: int) -> Term:
        value = given(r[k]) if ends[k] else given(r[k]) + gamma * number(onward[k])
        return given(p[k]) * value if len(p) > 1 else value

    if len(p) > MOST_TERMS:
        note(agent, f"q {A}", (number(float(p @ r)) + gamma * number(float(p @ onward)), len(p)))
    else:
        note(agent, f"q {A}", (total(map(outcome, range(len(p)))), len(p)))
