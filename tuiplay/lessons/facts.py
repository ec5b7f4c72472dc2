"""The figures of a run, in words, for a lesson's explanation to quote."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from tuiplay.engine.core.algorithm import built_in
from tuiplay.engine.core.sums import number
from tuiplay.engine.routes import Route
from tuiplay.experiments.results import Result
from tuiplay.render import words
from tuiplay.render.equation import explanation
from tuiplay.render.readout import policy_words
from tuiplay.simulation.frame import Frame
from tuiplay.simulation.truth import Truth, find_truth


class LearnerFacts:
    def __init__(self, frame: Frame) -> None:
        self.frame, self.curve = frame, frame.curve
        self.name = frame.setup.algorithm.title
        self.policy = policy_words(frame)
        self.epsilon = words.plain(frame.epsilon)
        self.episodes = words.counted(self.curve.episodes, "episode")
        self.steps = words.counted(frame.steps, "step")
        self.falls = words.counted(frame.falls, "fall")
        self.earns = words.value(self.curve.recent_mean("returns"))
        self.length = words.value(self.curve.recent_mean("steps", 5))

    @cached_property
    def truth(self) -> Truth:
        return find_truth(self.frame)

    @property
    def route(self) -> str:
        return "is lost in overflow" if self.frame.overflowed else _route_words(self.frame.route)

    @property
    def best_route(self) -> str:
        return _route_words(self.truth.best.route) if self.truth.best else "is not known"

    @property
    def summary(self) -> str:
        latest = min(100, self.curve.episodes)
        by_steps = self.frame.setup.world.curve == "steps"
        length = words.value(self.curve.recent_mean("steps"))
        did = f"took {length} steps" if by_steps else f"earned {self.earns}"
        lately = f", and the last {latest} {did} each" * (latest > 1)
        return f"after {self.episodes} its route {self.route}{lately}."

    @property
    def q(self) -> list[list[str]]:
        return [[*map(words.value, row)] for row in self.frame.q.tolist()]

    @property
    def predicts(self) -> str:
        return "–" if self.frame.overflowed else words.value(self.frame.prediction)

    @property
    def worth(self) -> str:
        return words.value(self.truth.worth)

    @property
    def heading_for(self) -> str:
        """With no step limit, like a prediction. The other exact values are within the limit."""
        limit = self.truth.fixed_point
        return words.number(limit.start_value if limit else None, 0)

    @property
    def best(self) -> str:
        return words.value(self.truth.exploring.value)

    @property
    def optimal(self) -> str:
        return words.value(self.truth.optimum.value)

    @property
    def cost(self) -> str:
        return words.value(self.truth.exploration_cost)

    @property
    def changed(self) -> str:
        """How many Q-values have moved."""
        moved = self.frame.q != self.frame.setup.settings.initial_q
        return words.counted(int((moved & self.frame.phase.mdp.available).sum()), "value")

    @property
    def left(self) -> str:
        """In the max-bias world, the share of episodes that went left, which takes two steps."""
        return f"{self.curve.total('steps') / max(1, self.curve.episodes) - 1:.0%}"

    @property
    def update(self) -> str:
        if not (self.frame.learning and self.frame.learning.updates):
            return "  (The last step made none.)"
        record = self.frame.learning
        return f"  {record.pair(record.updates[0])}\n  {explanation(self.frame)[0]}"

    @property
    def targets(self) -> str:
        targets = self.frame.learning.targets if self.frame.learning else {}
        each = [f"{built_in(name).title} {number(G).text}" for name, G in targets.items()]
        return f"the targets for the last step that you saw: {', '.join(each) or 'none'}."

    @property
    def spread(self) -> str:
        """The targets that SARSA could draw on arriving where its draws vary most."""
        frame, world = self.frame, self.frame.setup.world
        chances, gamma = frame.agent.behaviour(), frame.setup.settings.gamma
        reward = world.grid.tiles["."].reward if world.grid else 0.0
        targets = reward + gamma * np.where(frame.phase.mdp.available, frame.q, 0)
        means = (chances * targets).sum(axis=1)
        variances = (chances * (targets - means[:, None]) ** 2).sum(axis=1)
        S2 = int(variances.argmax())
        lines = [f"  On arriving in {world.state_name(S2)}, SARSA's target is one of:"]
        for A2 in range(frame.phase.mdp.action_counts[S2]):
            name, bar = world.action_name(S2, A2), "█" * round(30 * chances[S2, A2])
            lines.append(
                f"  {name:>7} {words.number(targets[S2, A2]):>7} {chances[S2, A2]:6.1%} {bar}"
            )
        deviation = words.number(np.sqrt(variances[S2]))
        return "\n".join(
            [*lines, f"  mean {words.number(means[S2])}, standard deviation {deviation}"]
        )


class SweepFacts:
    """One algorithm's line in a sweep."""

    def __init__(self, results: Sequence[Result], setting: str) -> None:
        points = sorted((each.settings.get(setting) or 0, each.estimate().mean) for each in results)
        best = max(points, key=lambda point: point[1])
        self.name = results[0].setup.algorithm.title
        self.first_at, self.first = words.plain(points[0][0]), words.value(points[0][1])
        self.best_at, self.best = words.plain(best[0]), words.value(best[1])
        self.last_at, self.last = words.plain(points[-1][0]), words.value(points[-1][1])


def _route_words(route: Route) -> str:
    verbs = {"arrives": f"takes {route.words}", "undecided": "is still undecided"}
    return verbs.get(route.end, route.words)


def difference(a: Frame, b: Frame) -> str:
    if a.q.shape != b.q.shape:
        return "cannot be compared"
    count = int((a.q != b.q).sum())
    return f"differ in {words.counted(count, 'value')}" if count else "are identical"
