"""An immutable picture of a learner at one moment: all that a screen needs."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from tuiplay.engine.loop import TRAIL
from tuiplay.engine.record import Record
from tuiplay.engine.routes import Route, epsilon_greedy, find_route, softmax
from tuiplay.engine.storage import Array, array
from tuiplay.engine.world import Phase
from tuiplay.simulation.curve import COLUMNS, Curve
from tuiplay.simulation.setups import Setup
from tuiplay.simulation.simulation import Simulation
from tuiplay.simulation.step import Step


@dataclass(frozen=True, eq=False)
class Frame:
    setup: Setup
    phase: Phase
    steps: int
    falls: int
    truncations: int
    epsilon: float
    q: Array
    visits: Array
    path: tuple[int, ...]
    """The latest states of this episode, ending where the agent is."""
    last: Step | None
    waiting: bool
    fall: tuple[int, int] | None
    """The state and action of a fall that has only just happened."""
    credit: Mapping[int, float]
    """States that share in the latest error or wait for one, and how strongly, up to 1."""
    curve: Curve
    ghost: Curve | None
    in_the_past: bool
    history: tuple[tuple[int, int, dict[str, Any]], ...]
    past: tuple[tuple[int, Array, Setup], ...]
    """Q at evenly spaced earlier steps, and the setup that it was learned under."""

    @classmethod
    def of(cls, simulation: Simulation, recent_steps: float = 2) -> "Frame":
        learner = simulation.learner
        run, last, curve = learner.run, learner.last, simulation.curve
        watch, steps = run.watch, simulation.steps
        length, position = steps - run.episode_start, run.state
        if last and (last.terminated or last.truncated):  # Linger where the episode ended.
            length, position = int(curve.recent[COLUMNS.index("steps"), -1]), last.next_state
        trail = [watch.trail[step % TRAIL] for step in range(steps - min(length, TRAIL), steps)]
        just_fell = watch.last_fall_step > max(0, steps - recent_steps)
        return cls(
            setup=simulation.setup,
            phase=simulation.phase,
            steps=steps,
            falls=round(curve.total("falls")) + run.episode_falls,
            truncations=run.truncations,
            epsilon=simulation.epsilon,
            q=simulation.q,
            visits=simulation.visits,
            path=(*trail, position),
            last=last,
            waiting=learner.waiting,
            fall=(watch.last_fall_state, watch.last_fall_action) if just_fell else None,
            credit=_credit(simulation),
            curve=curve,
            ghost=simulation.ghost,
            in_the_past=simulation.in_the_past,
            history=tuple(simulation.history()),
            past=tuple(
                (step, q, learner.timeline.setup_at(step))
                for step, q in learner.timeline.tables.items()
                if step < steps
            ),
        )

    @property
    def learning(self) -> Record | None:
        return self.last.learned[-1] if self.last and self.last.learned else None

    @cached_property
    def route(self) -> Route:
        return find_route(self.phase.mdp, self.q, self.setup.settings.initial_q)

    @cached_property
    def overflowed(self) -> bool:
        return bool((np.isfinite(self.q) != self.phase.mdp.available).any())

    @property
    def target_epsilon(self) -> float | None:
        return self.setup.algorithm.target_epsilon(self.setup.settings)

    @property
    def uniform_epsilon(self) -> float | None:
        """The behaviour's ε, if it is ε-greedy with one ε everywhere."""
        settings = self.setup.settings
        plain = settings.exploration != "softmax" and settings.epsilon_schedule != "visits"
        return self.epsilon if plain or (self.epsilon == 0 and self.setup.uses("epsilon")) else None

    @property
    def on_policy(self) -> bool:
        return self.target_epsilon in (None, self.uniform_epsilon)

    def behaviour(self, states: Any = slice(None)) -> Array:
        """The chance that the agent takes each action."""
        settings, q = self.setup.settings, self.q[states]
        if settings.exploration == "softmax":
            return softmax(q, settings.temperature)
        by_visits = settings.epsilon_schedule == "visits"
        epsilon = self.epsilon / (1 + by_visits * self.visits[states].sum(axis=-1))
        return epsilon_greedy(q, self.phase.mdp.available[states], epsilon)

    def target(self, states: Any = slice(None)) -> Array:
        """The same for the policy whose values it learns."""
        if self.target_epsilon is None:
            return self.behaviour(states)
        return epsilon_greedy(self.q[states], self.phase.mdp.available[states], self.target_epsilon)

    def values(self, states: Any = slice(None)) -> Array:
        """What the learner believes states are worth under its target policy."""
        q = np.where(self.phase.mdp.available[states], self.q[states], 0.0)
        return np.asarray((self.target(states) * q).sum(axis=-1))

    @property
    def prediction(self) -> float:
        start = self.phase.mdp.start
        return float(self.values(start > 0) @ start[start > 0])


def _credit(simulation: Simulation) -> dict[int, float]:
    agent, last = simulation.learner.run.agent, simulation.learner.last
    waiting = array(agent.window.S)[: agent.window.length][-TRAIL:]
    credit = dict.fromkeys(waiting.tolist(), 0.5)
    if last and (updates := last.updates):
        by_trace = "traces" in simulation.setup.algorithm.reads
        strongest = max(update.step_size for update in updates) or 1.0
        for update in updates:
            strength = update.step_size / strongest if by_trace else 1.0
            credit[update.state] = max(strength, credit.get(update.state, 0.0))
    return credit
