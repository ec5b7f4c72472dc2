"""An immutable picture of a learner at one moment: all that a screen needs."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from tuiplay.engine.core.record import Record
from tuiplay.engine.probes.watch import TRAIL
from tuiplay.engine.routes import Route, find_route
from tuiplay.engine.storage import Array, array
from tuiplay.engine.world import Phase
from tuiplay.rules.setup import Setup
from tuiplay.simulation.curve import COLUMNS, Curve
from tuiplay.simulation.portrait import Portrait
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
    agent: Portrait
    own_policy: str | None
    """What its behaviour is called, if the settings do not describe it."""
    tells_behaviour: bool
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
        watch, steps = learner.watch, simulation.steps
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
            agent=Portrait(learner),
            own_policy=learner.rule.own_policy or ("its own" if learner.picks_itself else None),
            tells_behaviour=learner.rule.tells_behaviour and not learner.picks_itself,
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

    @cached_property
    def q(self) -> Array:
        return array(self.agent.agent.Q)

    @cached_property
    def visits(self) -> Array:
        return array(self.agent.agent.visits)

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
        if self.own_policy:
            return None
        settings = self.setup.settings
        plain = settings.exploration != "softmax" and settings.epsilon_schedule != "visits"
        return self.epsilon if plain or (self.epsilon == 0 and self.setup.uses("epsilon")) else None

    @property
    def on_policy(self) -> bool:
        return self.target_epsilon in (None, self.uniform_epsilon)

    @property
    def prediction(self) -> float:
        start = self.phase.mdp.start
        return float(self.agent.values(start > 0) @ start[start > 0])


def _credit(simulation: Simulation) -> dict[int, float]:
    agent, last = simulation.learner.run.agent, simulation.learner.last
    credit = dict.fromkeys(agent.pending()[-TRAIL:], 0.5)
    updates = last.updates if last else ()
    strongest = max((abs(update.weight) for update in updates), default=0) or 1.0
    for update in updates:
        credit[update.state] = max(abs(update.weight) / strongest, credit.get(update.state, 0.0))
    return credit
