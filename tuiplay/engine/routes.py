"""Policies as tables of probabilities, and the route that a greedy one takes."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from tuiplay.engine.storage import Array
from tuiplay.engine.world import MDP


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
    reward: float
    end: Literal["arrives", "falls", "loops", "undecided"]

    @property
    def words(self) -> str:
        if self.end == "arrives":
            return f"{len(self.actions)} step{'s' * (len(self.actions) != 1)}"
        return self.end


def find_route(mdp: MDP, q: Array, tried: Array | None = None, tolerance: float = 0.0) -> Route:
    """The shortest way to a goal by greedy actions; in a stochastic world, the luckiest.

    Searching among ties, and not taking the first, keeps a route at γ = 1 from pacing for ever.
    An untried action is no part of a route: nothing has been learned about it.
    """
    start = last = int(mdp.start.argmax())
    came_by: dict[int, tuple[int, int, int] | None] = {start: None}
    frontier, undecided, fall = [start], False, None

    def route(link: tuple[int, int, int] | None, final: int, end: str) -> Route:
        links = []
        while link:
            links.append(link)
            link = came_by[link[0]]
        states, actions, outcomes = zip(*reversed(links), strict=True) if links else ((), (), ())
        reward = float(mdp.reward[list(outcomes)].sum())
        return Route((*states, final), actions, reward, end)  # type: ignore[arg-type]

    for last in frontier:
        values = q[last, : mdp.action_counts[last]].tolist()
        good_enough = max(values) - (tolerance and tolerance * abs(max(values)))
        for action, chosen in enumerate(value >= good_enough for value in values):
            if chosen and tried is not None and not tried[last, action]:
                undecided = True
            elif chosen:
                for outcome in mdp.outcomes(last, action):
                    link, following = (last, action, outcome), int(mdp.next_state[outcome])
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
