"""Agents that explore by giving each action a score, and taking the best."""

import math

from tuiplay.engine.core.agent import Core, action_count, sample
from tuiplay.engine.core.chance import uniform
from tuiplay.engine.storage import Vector


class Ranking(Core):
    """It takes the action that `score` puts highest, with ties broken at random."""

    def __init_subclass__(cls) -> None:
        """The short cut in `act` holds only for the behaviour below."""
        if "behaviour" in vars(cls) and cls.act is Ranking.act:
            cls.act = Core.act  # type: ignore[method-assign]

    def score(self, S: int, scores: Vector[float]) -> None:
        """Write a number for each action."""
        for A in range(action_count(self, S)):
            scores[A] = self.Q[S, A]

    def act(self, S: int) -> int:
        self.score(S, self.chances)
        best, top, tied = _highest(self, S, self.chances)
        draw = uniform(self.chance)
        if not tied:
            return best
        _share(self, S, self.chances, top)
        return sample(self, S, draw)

    def behaviour(self, S: int, chances: Vector[float]) -> None:
        self.score(S, chances)
        _share(self, S, chances, _highest(self, S, chances)[1])


def _highest(agent: Core, S: int, scores: Vector[float]) -> tuple[int, float, bool]:
    """The first best action, its score, and whether another may equal it."""
    best, top, tied = 0, -math.inf, False
    for A in range(action_count(agent, S)):
        score = scores[A]
        tied |= score == top
        if score > top:
            best, top = A, score
    return best, top, tied


def _share(agent: Core, S: int, scores: Vector[float], top: float) -> None:
    """Turn the scores into probabilities."""
    ties = 0
    for A in range(action_count(agent, S)):
        ties += scores[A] == top
    for A in range(action_count(agent, S)):
        scores[A] = 1.0 / ties if scores[A] == top else 0.0
