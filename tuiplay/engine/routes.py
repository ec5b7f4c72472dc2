"""Policies as tables of probabilities, and the route that a greedy one takes."""

from dataclasses import dataclass
from functools import reduce
from typing import Literal

import numpy as np

from tuiplay.engine.storage import Array
from tuiplay.engine.world import MDP

MAX_LUCKY_STATES = 2500
"""In larger worlds, searching every outcome would hold up each frame."""

End = Literal["arrives", "falls", "loops", "undecided"]
Link = tuple[int, int]
"""The state and action by which another state was reached."""


def over_actions(combine: np.ufunc, table: Array) -> Array:
    """`combine.reduce(table, axis=1)`, which NumPy is several times slower at for short rows."""
    return np.asarray(reduce(combine, table.T))


def greedy_mask(q: Array, tolerance: float = 0.0) -> Array:
    top = q.max(axis=-1, keepdims=True)
    return np.asarray(q >= top - tolerance * np.abs(np.nan_to_num(top)))


def epsilon_greedy(q: Array, available: Array, epsilon: float | Array) -> Array:
    """The chance of each action; `epsilon` may differ by state."""
    greedy, explore = greedy_mask(q) & available, np.asarray(epsilon)[..., None]
    ties = np.maximum(greedy.sum(axis=-1, keepdims=True), 1)
    spread = available / available.sum(axis=-1, keepdims=True)
    return np.asarray((1 - explore) * greedy / ties + explore * spread)


def softmax(q: Array, temperature: float) -> Array:
    weights = np.exp((q - q.max(axis=-1, keepdims=True)) / temperature)
    return np.asarray(weights / weights.sum(axis=-1, keepdims=True))


@dataclass(frozen=True)
class Route:
    states: tuple[int, ...]
    """From the start; one more than there are actions."""
    actions: tuple[int, ...]
    end: End

    @property
    def words(self) -> str:
        if self.end == "arrives":
            return f"{len(self.actions)} step{'s' * (len(self.actions) != 1)}"
        return self.end


def find_route(mdp: MDP, q: Array, tried: Array | None = None, tolerance: float = 0.0) -> Route:
    """The shortest way to a goal by greedy actions, each with its likeliest outcome.

    Failing that, any outcome may serve: on ice, the best policy often aims at walls.
    """
    route = _search(mdp, q, tried, tolerance, lucky=False)
    if route.end != "arrives" and mdp.branching and mdp.states <= MAX_LUCKY_STATES:
        return _search(mdp, q, tried, tolerance, lucky=True)
    return route


def _search(mdp: MDP, q: Array, tried: Array | None, tolerance: float, *, lucky: bool) -> Route:
    """Searching among ties, and not taking the first, keeps a route at γ = 1 from pacing for ever.

    An untried action is no part of a route: nothing has been learned about it.
    """
    start = last = mdp.usual_start
    came_by: dict[int, Link | None] = {start: None}
    frontier, undecided, fall = [start], False, None

    def route(link: Link | None, final: int, end: End) -> Route:
        links = []
        while link:
            links.append(link)
            link = came_by[link[0]]
        states, actions = zip(*reversed(links), strict=True) if links else ((), ())
        return Route((*states, final), actions, end)

    for last in frontier:
        values = q[last, : mdp.action_counts[last]].tolist()
        good_enough = max(values) - (tolerance and tolerance * abs(max(values)))
        for action in (action for action, value in enumerate(values) if value >= good_enough):
            if tried is not None and not tried[last, action]:
                undecided = True
                continue
            outcomes = mdp.outcomes(last, action)
            for outcome in outcomes if lucky else [max(outcomes, key=mdp.probability.item)]:
                link, following = (last, action), int(mdp.next_state[outcome])
                if mdp.terminated[outcome] and not mdp.fell[outcome]:
                    return route(link, following, "arrives")
                if mdp.terminated[outcome]:
                    fall = fall or (link, following)
                elif following not in came_by:
                    came_by[following] = link
                    frontier.append(following)
    if fall and not undecided:
        return route(*fall, "falls")
    return route(came_by[last], last, "undecided" if undecided else "loops")
