"""The facts that set a learner's values beside the truth, whatever kind of rule it has."""

from functools import cached_property

import numpy as np

from tuiplay.engine.features.linear import weights_of
from tuiplay.render import words
from tuiplay.simulation.frame import Frame
from tuiplay.simulation.truth import Truth, find_truth


class ValueFacts:
    frame: Frame

    @cached_property
    def truth(self) -> Truth:
        return find_truth(self.frame)

    @property
    def v(self) -> list[str]:
        """`v[6]` is its value of state 6"""
        return [*map(words.value, self.frame.values().tolist())]

    @property
    def error(self) -> str:
        """The RMS error of its state values, over all states alike"""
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
        return [[*map(words.percent, row)] for row in self.frame.agent.behaviour().tolist()]
