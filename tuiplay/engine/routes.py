"""Policies as tables of probabilities, and the route that a greedy one takes."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import reduce
from typing import Literal, NamedTuple

import numpy as np

from tuiplay.engine.mdp import MDP
from tuiplay.engine.storage import Array

MAX_REGION = 2500
"""In larger worlds, following every outcome would hold up each frame."""

End = Literal["arrives", "falls", "loops", "undecided", "varies", "runs out of steps"]


def over_actions(combine: np.ufunc, table: Array) -> Array:
    """`combine.reduce(table, axis=1)`, which NumPy is several times slower at for short rows."""
    return np.asarray(reduce(combine, table.T))


def greedy_mask(q: Array, tolerance: float = 0.0) -> Array:
    top = q.max(axis=-1, keepdims=True)
    return np.asarray(q >= top - tolerance * np.abs(np.nan_to_num(top)))


def greedy_policy(q: Array) -> Array:
    """The chance of each action, with ties shared evenly."""
    greedy = greedy_mask(q)
    return np.asarray(greedy / np.maximum(greedy.sum(axis=-1, keepdims=True), 1))


@dataclass(frozen=True)
class Route:
    """Where a greedy policy leads from the usual start."""

    states: tuple[int, ...]
    """One more than there are actions. Only the start, if it is undecided or varies."""
    actions: tuple[int, ...]
    end: End
    lucky: bool = False
    """Whether chance can lead off it."""
    region: tuple[int, ...] = ()
    """If it varies: the states that the policy can come to, as far as it has been learned."""
    rests_on: tuple[int, ...] = field(default=(), compare=False)
    """The states whose greedy actions decide all this."""

    def __repr__(self) -> str:
        return f"<Route: {self.words}>"

    @property
    def words(self) -> str:
        if self.end == "arrives":
            steps = len(self.actions)
            return f"{steps} step{'s' * (steps != 1)}" + " with luck" * self.lucky
        return "varies by chance" if self.end == "varies" else self.end


def find_route(mdp: MDP, q: Array, initial: float | None = None, tolerance: float = 0.0) -> Route:
    """Follow the greedy actions, each to the outcome that is more likely than not.

    For a learner, give its `initial` value. Its route is undecided where it passes a value that
    has not been learned, or a tie that matters. Exact values tie only where either way is as good,
    and then the shortest way is taken: at γ = 1, the first might pace for ever.
    """
    start, greedy = mdp.usual_start, _Greedy(mdp, q, initial, tolerance)
    came_by: dict[int, tuple[int, int] | None] = {start: None}
    frontier, lucky = [start], False
    while True:
        found: dict[str, tuple[int, int, int]] = {}
        onward: dict[int, tuple[int, int]] = {}
        for state in frontier:
            if not (actions := greedy.actions(state)):
                return Route((start,), (), "undecided", rests_on=tuple(came_by))
            for action in actions:
                fate, following, chance = likeliest_outcome(mdp, state, action)
                fate = "loops" if fate == "goes on" and following in came_by else fate
                lucky |= chance < 1 - 1e-9
                found.setdefault(
                    fate if chance > 0.5 + 1e-9 else "varies", (state, action, following)
                )
                if fate == "goes on" and chance > 0.5 + 1e-9:
                    onward.setdefault(following, (state, action))
        if "arrives" in found or not onward or (initial is not None and len(found) > 1):
            break
        came_by |= onward
        frontier = list(onward)
    if lucky and (set(found) != {"arrives"} if initial is not None else "arrives" not in found):
        return greedy.scatter(start)
    if initial is not None and len(found) > 1:
        return Route((start,), (), "undecided", rests_on=tuple(came_by))
    end: End = "arrives" if "arrives" in found else "falls" if "falls" in found else "loops"
    state, action, following = found[end]
    states, actions = ([state], []) if end == "loops" else ([following, state], [action])
    while link := came_by[states[-1]]:
        states.append(link[0])
        actions.append(link[1])
    return Route(tuple(states[::-1]), tuple(actions[::-1]), end, lucky, rests_on=tuple(came_by))


def policy_route(mdp: MDP, chances: Array) -> Route:
    """Follow a policy's likeliest actions. It really does draw among those that tie."""
    route = find_route(mdp, chances, initial=np.nan)
    return replace(route, end="varies") if route.end == "undecided" else route


def likeliest_outcome(mdp: MDP, state: int, action: int) -> tuple[str, int, float]:
    """What most often comes of an action: its fate, the next state, and the chance of that."""
    chances: dict[tuple[str, int], float] = defaultdict(float)
    for k in mdp.outcomes(state, action):
        fate = ("falls" if mdp.fell[k] else "arrives") if mdp.terminated[k] else "goes on"
        chances[fate, mdp.next_state.item(k)] += mdp.probability.item(k)
    likeliest = max(chances, key=chances.__getitem__)
    return *likeliest, chances[likeliest]


class _Greedy(NamedTuple):
    mdp: MDP
    q: Array
    initial: float | None
    tolerance: float

    def actions(self, state: int) -> list[int]:
        """None, if there is a choice and the best value is still the initial one."""
        values = self.q[state, : self.mdp.action_counts[state]].tolist()
        top = max(values)
        enough = top - (self.tolerance and self.tolerance * abs(top))
        actions = [action for action, value in enumerate(values) if value >= enough]
        unlearned = top == self.initial and len(values) > 1
        if unlearned and (len(actions) > 1 or not self._pays(state, actions[0], top)):
            return []
        return actions

    def _pays(self, state: int, action: int, value: float) -> bool:
        """Whether trying the action can leave it at that value, as "right" does in max-bias."""
        mdp = self.mdp
        return all(
            mdp.reward[k] == value and not mdp.noise[k] and (value == 0 or mdp.terminated[k])
            for k in mdp.outcomes(state, action)
        )

    def scatter(self, start: int) -> Route:
        """On ice the best policy often aims at walls, so no one line is where it goes."""
        mdp, seen, region = self.mdp, {start}, list[int]()
        frontier = [start] * (mdp.states <= MAX_REGION)
        for state in frontier:
            actions = self.actions(state)
            region += [state] * bool(actions)
            if len(seen) == mdp.states:  # Where a step can lead anywhere, that is soon so.
                continue
            for outcomes in (mdp.outcomes(state, action) for action in actions):
                rows = slice(outcomes.start, outcomes.stop)
                new = {*mdp.next_state[rows][~mdp.terminated[rows]].tolist()} - seen
                seen |= new
                frontier += new
        return Route((start,), (), "varies", True, tuple(sorted(region)), tuple(seen))
