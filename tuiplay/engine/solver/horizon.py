"""Exact values within a number of steps, by backward induction."""

from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import Any, cast

import numpy as np

from tuiplay.engine.mdp import MDP
from tuiplay.engine.routes import End, Route, find_route, likeliest_outcome
from tuiplay.engine.solver.chains import NoExactValue
from tuiplay.engine.solver.model import Model
from tuiplay.engine.solver.settling import Repetition
from tuiplay.engine.storage import Array

EFFORT = 10**10
"""Outcomes to back up before giving up, which takes about half a minute."""
STEP_COST = 5000
"""What a step costs besides, in outcomes."""
TIE = 1e-12


def best_within(mdp: MDP, epsilon: float, gamma: float, horizon: int) -> float:
    """The most that an ε-greedy agent can expect from the start, in `horizon` steps.

    Raises NoExactValue if that has not settled within EFFORT.
    """
    return Limited(Model(mdp, epsilon, gamma, mdp.reachable), horizon).start_value


def within(
    mdp: MDP, epsilon: float, gamma: float, horizon: int, given: Array | None = None
) -> "Limited":
    """As `best_within`, but for every state. A `given` policy already includes its exploring."""
    model = Model(mdp, epsilon if given is None else 0.0, gamma, np.ones(mdp.states, bool))
    limited = Limited(model, horizon, given)
    _ = limited.v  # Refuse now, if at all.
    return limited


@dataclass(frozen=True, eq=False)
class Limited:
    """What the `given` policy, or else the best one, is worth with `horizon` steps left.

    The best action may depend on the steps left, and `policy` is that of the first step. Of equally
    good actions it takes the likeliest to arrive. Each figure is worked out when first asked for.
    """

    model: Model
    horizon: int
    given: Array | None = None
    """(states, actions): the chance of each action, exploring included."""

    @property
    def mdp(self) -> MDP:
        return self.model.mdp

    @cached_property
    def v(self) -> Array:
        return self._back_up(self._v_next)

    @cached_property
    def q(self) -> Array:
        return self.mdp.action_values(self._v_next, self.model.gamma)

    @cached_property
    def policy(self) -> Array:
        if self.given is not None:
            return self.given
        return self.mdp.table(self.model.policy(next(self._choices())), 0.0)

    @property
    def start_value(self) -> float:
        return float((self.mdp.start * self.v).sum()) + 0.0

    @property
    def arrival(self) -> float:
        return min(1.0, self._at_start(1))

    @property
    def falls(self) -> float:
        return self._at_start(2)

    @cached_property
    def route(self) -> Route:
        """As `find_route`, but each action is the one for the steps that are then left."""
        mdp, states, actions = self.mdp, [self.mdp.usual_start], list[int]()
        if self.given is not None:
            route, steps = find_route(mdp, self.given), self.horizon
            if len(route.actions) <= steps:
                return route
            return Route(
                route.states[: steps + 1], route.actions[:steps], "runs out of steps", route.lucky
            )
        fate, lucky, likely = "goes on", False, True
        for choice in self._choices():
            actions.append(mdp.pair_action.item(choice[states[-1]]))
            fate, following, chance = likeliest_outcome(mdp, states[-1], actions[-1])
            states.append(following)
            lucky, likely = lucky or chance < 1 - 1e-9, chance > 0.5 + 1e-9
            if fate != "goes on" or not likely:
                break
        if lucky and not (likely and fate == "arrives"):
            return Route((states[0],), (), "varies", True)
        if fate != "goes on":
            return Route(tuple(states), tuple(actions), cast(End, fate), lucky)
        if len(actions) == self.horizon:
            return Route(tuple(states), tuple(actions), "runs out of steps")
        # Only the first choices are on record.
        return Route(
            tuple(states), tuple(actions), "loops" if states[-1] in states[:-1] else "undecided"
        )

    def _choices(self) -> Iterator[Array]:
        """The pair that each state commits to, in one array that changes with each step."""
        if self._followed is None:
            yield self.model.best(self.q[self.mdp.available])
            return
        choice = self._followed.x[3].astype(int)
        for states, earlier in reversed(self._followed.notes):
            yield choice
            choice[states] = earlier

    def _at_start(self, figure: int) -> float:
        if self._followed is None:
            raise NoExactValue("arrival and falls take too long to settle: use a shorter horizon")
        return float((self.mdp.start * self._followed.x[figure]).sum())

    @cached_property
    def _v_next(self) -> Array:
        """The values with one step fewer."""

        def step(x: Array) -> tuple[Array, None]:
            return self._back_up(x[0])[None], None

        x, gammas = np.zeros((1, self.mdp.states)), [self.model.gamma]
        return np.asarray(Repetition(step, x, gammas, self._budget).run(self.horizon - 1)[0])

    def _back_up(self, v: Array) -> Array:
        q = self.model.backup(v)
        return self.model.most(q) if self.given is None else self._average(q)

    def _average(self, values: Array) -> Array:
        return np.bincount(self.mdp.pair_state, self._chances * values)

    @cached_property
    def _chances(self) -> Array:
        return np.asarray(self.policy[self.mdp.available])

    @property
    def _budget(self) -> int:
        return EFFORT // (len(self.mdp.reward) + STEP_COST)

    @cached_property
    def _followed(self) -> Repetition | None:
        """Each state's value, arrival, falls and choice, with notes of how the choices changed."""
        model, mdp = self.model, self.mdp
        arrives, falls = (
            np.bincount(mdp.pair, mdp.probability * happens)
            for happens in (mdp.terminated & ~mdp.fell, mdp.fell)
        )

        def total(now: Array, later: Array) -> Array:
            """Many worlds have no falls, or no end, and then there is nothing to add."""
            return model.mixed(now + model.moves @ later if later.any() else now)

        def step(x: Array) -> tuple[Array, Any]:
            q, choice = model.backup(x[0]), x[3].astype(int)
            arrival, fallen = total(arrives, x[1]), total(falls, x[2])
            if self.given is not None:
                return np.array([*map(self._average, (q, arrival, fallen)), choice]), None
            v = model.most(q)
            merit = np.where(q >= (v - TIE * np.abs(v))[mdp.pair_state], arrival, -1.0)
            # An action that was best with fewer steps left does not dawdle: keep it on a tie.
            states = np.flatnonzero(merit[choice] < model.most(merit) * (1 - TIE))
            earlier, choice[states] = choice[states], model.best(merit, states)
            return np.array([v, arrival[choice], fallen[choice], choice]), (states, earlier)

        x = np.zeros((4, mdp.states))
        x[3] = mdp.first_pair[:-1]
        notes = deque[Any](maxlen=max(mdp.states, 10_000))
        repetition = Repetition(step, x, [model.gamma, 1, 1, 1], self._budget // 2, notes)
        with suppress(NoExactValue):
            repetition.run(self.horizon)
            return repetition
        return None
