"""The figures of a run, in words, for a lesson's explanation to quote.

A fact is a property with a docstring, which the manual shows. A lesson can reach nothing else.
It gives text, or lists of text. `limits` says where it has no meaning, and it gives a dash where
only the run shows that it has no value.
"""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from tuiplay.engine.core.algorithm import built_in
from tuiplay.engine.core.sums import number
from tuiplay.engine.features.linear import weights_of
from tuiplay.engine.routes import Route
from tuiplay.engine.storage import Array
from tuiplay.lessons.limits import objection
from tuiplay.render import words
from tuiplay.render.equation import explanation
from tuiplay.render.readout import policy_words
from tuiplay.rules.rivals import episode_word
from tuiplay.simulation.frame import Frame
from tuiplay.simulation.truth import Truth, find_truth


class LearnerFacts:
    def __init__(self, frame: Frame) -> None:
        self.frame, self.curve = frame, frame.curve

    @cached_property
    def truth(self) -> Truth:
        return find_truth(self.frame)

    def objection(self, fact: str) -> str:
        return objection(fact, self.frame)

    def _by_state(self, table: Array, form: Callable[[float], str]) -> list[list[str]]:
        """A table has room for states and actions that do not exist."""
        world, counts = self.frame.setup.world, self.frame.phase.mdp.action_counts
        rows = zip(table.tolist(), counts * (world.stepped or world.deciding), strict=False)
        return [[*map(form, row[:count])] for row, count in rows]

    @property
    def _bests(self) -> Sequence[float | None]:
        """At its ε, and with no exploring, in the same terms as `worth`."""
        return self.truth.rates[:2] or (self.truth.exploring.value, self.truth.optimum.value)

    @property
    def name(self) -> str:
        """The algorithm: SARSA"""
        return self.frame.setup.algorithm.title

    @property
    def policy(self) -> str:
        """on-policy or off-policy"""
        return policy_words(self.frame)

    @property
    def epsilon(self) -> str:
        """Its ε now"""
        return words.plain(self.frame.epsilon)

    @property
    def episodes(self) -> str:
        """How long it has run: 500 episodes"""
        return words.counted(self.curve.episodes, episode_word([self.frame.setup]))

    @property
    def steps(self) -> str:
        """The same in steps: 9,120 steps"""
        return words.counted(self.frame.steps, "step")

    @property
    def falls(self) -> str:
        """Its falls in all: 82 falls"""
        return words.counted(self.frame.falls, "fall")

    @property
    def earns(self) -> str:
        """The mean return of its last 100 episodes, undiscounted"""
        return words.value(self.curve.recent_mean("returns"))

    @property
    def length(self) -> str:
        """The mean length of its last 5 episodes"""
        return words.value(self.curve.recent_mean("steps", 5))

    @property
    def route(self) -> str:
        """What its greedy route does: takes 13 steps, loops, is still undecided"""
        return "is lost in overflow" if self.frame.overflowed else _route_words(self.frame.route)

    @property
    def best_route(self) -> str:
        """The same for the best policy at its ε"""
        return _route_words(self.truth.best.route) if self.truth.best else "–"

    @property
    def summary(self) -> str:
        """Its episodes, route and earnings in a sentence, which starts in lower case"""
        setup = self.frame.setup
        if setup.algorithm.only_v:
            error = f" (RMS error {self.error})" * (self.error != "–")
            return f"after {self.episodes} it predicts {self.predicts}{error}."
        latest = min(100, self.curve.episodes)
        by_steps = setup.world.curve == "steps"
        length = words.value(self.curve.recent_mean("steps"))
        did = f"took {length} steps" if by_steps else f"earned {self.earns}"
        lately = f", and the last {latest} {did} each" * (latest > 1)
        if self.objection("route") or self.frame.own_policy:
            return f"after {self.episodes} its mean return is {self.earns}, over the last {latest}."
        return f"after {self.episodes} its route {self.route}{lately}."

    @property
    def q(self) -> list[list[str]]:
        """`q[24][1]` is Q of state 24 and action 1"""
        return self._by_state(self.frame.q, words.value)

    @property
    def predicts(self) -> str:
        """What it expects from the start"""
        return "–" if self.frame.overflowed else words.value(self.frame.prediction)

    @property
    def worth(self) -> str:
        """The exact mean return of its behaviour, or of the policy that a planner draws"""
        return words.value(self.truth.worth)

    @property
    def heading_for(self) -> str:
        """The prediction at which its rule would settle at this ε, with no step limit"""
        if not (limit := self.truth.fixed_point):
            return "–"
        far = abs(limit.start_value) >= 1000
        return words.number(limit.start_value, 0) if far else words.value(limit.start_value)

    @property
    def best(self) -> str:
        """The exact mean return of the best policy at its ε"""
        return words.value(self._bests[0])

    @property
    def optimal(self) -> str:
        """The same with no exploring"""
        return words.value(self._bests[1])

    @property
    def cost(self) -> str:
        """The gap between those two"""
        best, optimal = self._bests
        return words.value(None if best is None or optimal is None else optimal - best)

    @property
    def changed(self) -> str:
        """How many Q-values have moved, or state values if it predicts or plans: 8 values"""
        if self.frame.setup.algorithm.only_v:
            far = np.abs(self.frame.values() - self.frame.setup.settings.initial_q) > 1e-12
            return words.counted(int((far & self.frame.setup.world.deciding).sum()), "value")
        # A sum of weights may miss its first value by a rounding.
        moved = ~np.isclose(self.frame.q, self.frame.setup.settings.initial_q, 1e-14, 0)
        return words.counted(int((moved & self.frame.phase.mdp.available).sum()), "value")

    @property
    def left(self) -> str:
        """In the max-bias world, the share of episodes that went left"""
        taken = self.frame.visits[0]
        return words.percent(taken[0] / taken.sum()) if taken.any() else "–"

    @property
    def update(self) -> str:
        """In `yours`: its last update as an equation, to stand as a paragraph"""
        if not self.frame.last:
            return "  (None was shown: s takes one step, and shows its update.)"
        if not (self.frame.learning and self.frame.learning.updates):
            return "  (The last step made none.)"
        record = self.frame.learning
        return f"  {record.pair(record.updates[0])}\n  {explanation(self.frame)[0]}"

    @property
    def targets(self) -> str:
        """In `yours`: each rule's target for its last step, in a sentence"""
        targets = self.frame.learning.targets if self.frame.learning else {}
        each = [f"{built_in(name).title} {number(G).text}" for name, G in targets.items()]
        return f"the targets for the last step that you saw: {', '.join(each) or 'none'}."

    @property
    def spread(self) -> str:
        """The targets that SARSA could draw on arriving where its draws vary most, as a table"""
        frame, world = self.frame, self.frame.setup.world
        chances, gamma = frame.agent.behaviour(), frame.setup.settings.gamma
        grid = frame.phase.grid
        assert grid
        rewards = np.array([[grid.tiles[letter].reward] for letter in "".join(grid.rows)])
        targets = rewards + gamma * np.where(frame.phase.mdp.available, frame.q, 0)
        means = (chances * targets).sum(axis=1)
        variances = (chances * (targets - means[:, None]) ** 2).sum(axis=1)
        S2 = int(np.where(world.deciding, variances, -1).argmax())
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

    @property
    def v(self) -> list[str]:
        """`v[6]` is its value of state 6"""
        rows = self._by_state(self.frame.values()[:, None], words.value)
        return [row[0] if row else "–" for row in rows]

    @property
    def error(self) -> str:
        """The RMS error of its state values, from where they would settle at this ε"""
        return words.value(self.truth.rms_error(self.frame))

    @property
    def best_fit(self) -> str:
        """The least √VE that its features allow, if it predicts with features"""
        fit = self.truth.fits.get("best fit")
        return words.number(fit.error if fit else None, 3)

    @property
    def largest_weight(self) -> str:
        """The size of its largest weight, if it has features"""
        linear = weights_of(self.frame.agent.agent)
        return words.value(float(np.abs(linear.weights).max()) if linear else None)

    @property
    def tried(self) -> str:
        """How many of the actions it has ever taken: 3 of 10"""
        taken = self.frame.visits.any(axis=0)
        return f"{taken.sum():,} of {taken.size:,}"

    @property
    def chances(self) -> list[list[str]]:
        """`chances[0][1]` is how often it takes action 1 in state 0: 59%"""
        return self._by_state(self.frame.agent.behaviour(), words.percent)


def _route_words(route: Route) -> str:
    verbs = {"arrives": f"takes {route.words}", "undecided": "is still undecided"}
    return verbs.get(route.end, route.words)


def difference(a: Frame, b: Frame) -> str:
    rule, other = a.setup.algorithm, b.setup.algorithm
    alike = (rule.only_v, rule.table, a.q.shape) == (other.only_v, other.table, b.q.shape)
    if not alike or objection("tables", a) or a.overflowed or b.overflowed:
        return "cannot be compared"
    differs = (a.values() != b.values()) & a.setup.world.deciding if rule.only_v else a.q != b.q
    count = int(differs.sum())
    return f"differ in {words.counted(count, 'value')}" if count else "are identical"
