"""An agent as it is at one moment, to ask about its policies and values from any thread."""

from copy import copy
from dataclasses import replace
from typing import Any

import numpy as np

from tuiplay.engine.compile import kernels
from tuiplay.engine.core.survey import BEHAVIOUR, TARGET, VALUE, Survey, ask
from tuiplay.engine.features.linear import linear_parts
from tuiplay.engine.storage import INDEX, Array, array, stored_fields, view, zeros
from tuiplay.simulation.learner import Learner

MANY_STATES = 3000
"""Asking about more than this is worth compiling for, in the background."""


class Portrait:
    def __init__(self, learner: Learner) -> None:
        self.rule, self.agent = learner.rule, copy(learner.run.agent)
        for field in stored_fields(self.agent):
            if "start" in field.metadata and not field.metadata["upto"]:
                values = np.array(getattr(self.agent, field.name))
                setattr(self.agent, field.name, values if self.rule.source else values.data)
        states = learner.setup.world.mdp.states  # The rows of a path come later, and change.
        for name, linear in linear_parts(self.agent).items():
            own: Any = {k: getattr(linear, k)[: states * linear.active] for k in ("index", "x")}
            own["w"] = np.array(linear.w).data
            setattr(self.agent, name, replace(linear, **own))

    def at(self, index: Array, x: Array) -> "Portrait":
        """The same agent, whose states are those with these features."""
        twin = copy(self)
        twin.agent = copy(self.agent)
        for name, linear in linear_parts(self.agent).items():
            setattr(twin.agent, name, replace(linear, index=view(index.ravel()), x=view(x.ravel())))
        return twin

    def behaviour(self, states: Any = slice(None)) -> Array:
        """The chance that the agent takes each action."""
        return self._ask(BEHAVIOUR, states, self.agent.actions)

    def target(self, states: Any = slice(None)) -> Array:
        """The same for the policy whose values it learns."""
        return self._ask(TARGET, states, self.agent.actions)

    def values(self, states: Any = slice(None)) -> Array:
        """What it believes that states are worth under that policy."""
        return self._ask(VALUE, states)

    def unvisited(self) -> "Portrait":
        """The same agent, with its counts forgotten."""
        twin, visits = copy(self), array(self.agent.visits)
        twin.agent, none = copy(self.agent), zeros(visits.shape, visits.dtype)
        twin.agent.visits = array(none) if self.rule.source else none
        return twin

    def _ask(self, question: int, states: Any, *row: int) -> Array:
        chosen, agent = np.arange(len(self.agent.Q))[states], copy(self.agent)
        agent.chances = array(zeros(agent.actions))
        answers = np.zeros((*np.shape(chosen), *row))
        survey = Survey(agent, question, view(np.ravel(chosen), INDEX), view(answers.reshape(-1)))
        if many := np.size(chosen) > MANY_STATES:
            kernels.prepare(ask, survey, self.rule)
        with self.rule.blaming(), np.errstate(all="ignore"):
            if kernel := many and kernels.ready(ask, survey, self.rule):
                kernel(survey)
            else:
                ask(survey, None)
        return answers
