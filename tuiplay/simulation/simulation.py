"""`tuiplay.Simulation`: what scripts and the playground drive."""

from collections.abc import Iterable
from copy import copy
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from tuiplay.engine.core.agent import NO_ACTION
from tuiplay.engine.core.algorithm import Algorithm, AlgorithmError
from tuiplay.engine.core.settings import count, unknown
from tuiplay.engine.probes.measure import curve_name
from tuiplay.engine.probes.watch import ON_EXPLORE, ON_FALL, ON_ROUTE
from tuiplay.engine.storage import Array, ArrayLike, array
from tuiplay.files import PathLike
from tuiplay.rules.loading import load_algorithm
from tuiplay.rules.rivals import require_used
from tuiplay.rules.setup import RESTARTING, Setup
from tuiplay.simulation.curve import Curve
from tuiplay.simulation.gauge import Gauge
from tuiplay.simulation.handover import start_from_q
from tuiplay.simulation.learner import Learner
from tuiplay.simulation.replays import no_replay, replays, same_past
from tuiplay.simulation.step import Step
from tuiplay.simulation.timeline import Change, Drive, Timeline
from tuiplay.simulation.view import LearnerView

CONDITIONS = {"fall": ON_FALL, "exploration": ON_EXPLORE, "route": ON_ROUTE}
MAX_RETURNED = 10**9


class Readings(NamedTuple):
    x: Array
    values: Array

    def __repr__(self) -> str:
        last = f", the last {self.values[-1]:.4g}" if len(self.values) else ""
        return f"<Readings at {len(self.x):,} points{last}>"


class Simulation(LearnerView):
    """One learner that can be stepped, changed while it learns, rewound and saved.

    `Simulation(seed=s)` is run 0 of `tuiplay.run(seed=s)`, bit for bit.
    """

    def __init__(self, world: Any = "cliff", algo: Any = None, **settings: Any) -> None:
        setup = Setup.of(world, algo, **settings)
        require_used(settings, [setup])
        self._begin(Learner(Timeline(setup)))

    @classmethod
    def of(cls, source: Setup | Learner) -> "Simulation":
        simulation = cls.__new__(cls)
        simulation._begin(source if isinstance(source, Learner) else Learner(Timeline(source)))
        return simulation

    def __repr__(self) -> str:
        return f"<Simulation of {self.setup}: {self.episodes:,} episodes, {self.steps:,} steps>"

    def _begin(self, learner: Learner) -> None:
        self.learner = learner
        self.ghost: Curve | None = None
        """The curve as it was before the latest rewind."""
        self._furthest = 0
        self._gauges: dict[str, Gauge] = {}

    @property
    def q(self) -> Array:
        """A read-only copy, (states, actions); −inf where a state does not offer the action."""
        return self._q

    @q.setter
    def q(self, values: ArrayLike) -> None:
        """Learning goes on from this table. No rewind goes back past this point."""
        if self.setup.approximating:
            raise ValueError("with features, q follows from the weights and cannot be set")
        available, learner = self.world.mdp.available[: self._rows], self.learner
        table = np.asarray(values, float)
        if table.shape != available.shape or not np.isfinite(table[available]).all():
            raise ValueError(f"q must be a finite array of shape {available.shape}")
        self._branch()
        array(learner.run.agent.Q)[: self._rows][available] = table[available]
        learner.run.agent.forget_episode()
        start_from_q(learner.run.agent)
        learner.timeline.checkpoints[:] = [learner.checkpoint()]

    def measure(self, name: str) -> Readings:
        """Episode numbers, and a measure after each. The first call replays the past to get it."""
        name, past = curve_name(name), self.learner.timeline
        gauge = self._gauges.pop(name, None)  # One that fails on the way is not kept.
        if not gauge or gauge.first is not past.checkpoints[0]:
            gauge = Gauge(past, name, keep=True)
        gauge.follow(past, self.steps)
        if self.world.external and not same_past(gauge.checkpoint(), self.learner.checkpoint()):
            raise no_replay(self.learner, "measure its past")
        self._gauges[name] = gauge
        if gauge.refusal:
            raise ValueError(gauge.refusal)
        x = np.arange(gauge.first.curve.episodes, self.episodes) + 1
        return Readings(x, np.array(gauge.values)[: len(x)])

    def step(self, action: int | None = None) -> Step:
        """One step. With `action` the user drives, and a rule that needs A′ waits for the next."""
        if action is not None:
            self.setup.algorithm.require_acting("driving")
            offered = int(self.world.mdp.action_counts[0 if self.world.box else self.state])
            self._take_the_wheel(count("action", action, 0, offered - 1))
        return self.learner.step()

    def run_steps(self, steps: int) -> None:
        self.learner.run_until(step=self.steps + count("steps", steps))

    def run_episodes(self, episodes: int) -> Array:
        """Finish that many more episodes, and give their returns."""
        wanted = count("episodes", episodes, high=MAX_RETURNED)
        returns = [np.zeros(0)]
        self.learner.collect()
        self.learner.on_episodes = returns.append
        try:
            self.learner.run_until(episode=self.episodes + wanted)
            self.learner.collect()
        finally:
            self.learner.on_episodes = None
        return np.concatenate(returns)

    def run_until(self, event: str, steps: int = 10**6, seconds: float | None = None) -> bool:
        """Go on to the next "fall", "exploration" or change of greedy "route".

        Gives up, and returns False, after `steps` steps or about `seconds` seconds.
        """
        if event not in CONDITIONS:
            raise unknown("event", event, CONDITIONS)
        watch, last_step = self.learner.watch, self.steps + count("steps", steps)
        route = self.route() if event == "route" else None
        try:
            watch.stop_on = CONDITIONS[event]
            while self.steps < last_step:
                if route:
                    watch.mind_route(
                        self.learner.run.agent, route.rests_on, self.setup.algorithm.improves
                    )
                self.learner.run_until(step=last_step, seconds=seconds)
                now = route and self.route()
                if watch.stopped and (now is None or now != route or now.end == "varies"):
                    return True
                if seconds is not None:
                    break
                route = now
        finally:
            watch.stop_on = 0
        return False

    def change(self, **changes: Any) -> None:
        """New settings, `algo` or an edited `world`, from now on. What was learned stays."""
        setup = self.setup.but(**changes)
        if setup.world is not self.world and setup.world.spec == self.world.spec:
            setup = setup.but(world=self.world)
        setup.require_sound()
        require_used(changes, [setup])
        if misfit := self.setup.misfit(setup):
            raise ValueError(f"{misfit}: make a new Simulation")
        if differences := setup.differences(self.setup):
            learner = self.learner
            self._branch()
            learner.timeline.changes.append(Change(self.steps, self.episodes, setup, differences))
            try:
                learner.apply_changes()
            except AlgorithmError:
                learner.timeline.changes.pop()
                learner.seek(self.steps)
                raise

    def rewind(self, steps: int = 1) -> None:
        """Go back. Playing on repeats what happened, changes included; a new change branches."""
        back, earliest = count("steps", steps), self.learner.timeline.checkpoints[0].step
        if back > self.steps - earliest:
            raise ValueError(f"cannot rewind {back} steps: there are {self.steps - earliest}")
        self.seek(self.steps - back)

    def seek(self, step: int) -> None:
        """Be as after that many steps, or as near to it as the past reaches."""
        if not replays(self.learner, step):
            raise no_replay(self.learner, "rewind")
        if self.steps >= self._furthest and step < self.steps:
            self._furthest, self.ghost = self.steps, self.curve
            self.learner.timeline.keep(self.learner.checkpoint())
        self.learner.seek(step)

    def seek_episode(self, episode: int) -> None:
        """Be at the end of that episode, earlier or later."""
        earlier = [c for c in self.learner.timeline.checkpoints if c.curve.episodes < episode]
        self.seek(min(self.steps, earlier[-1].step if earlier else 0))
        if earlier and earlier[-1].step > self.steps:
            self.learner.restore(earlier[-1])
        self.learner.run_until(episode=episode)
        self.explain()

    def explain(self) -> Step | None:
        """The latest step, replayed if it was taken in bulk."""
        in_bulk = (
            self.learner.last is None and self.steps > self.learner.timeline.checkpoints[0].step
        )
        if in_bulk and replays(self.learner, self.steps):
            self.learner.seek(self.steps)
        return self.learner.last

    @property
    def in_the_past(self) -> bool:
        return self.steps < self._furthest

    @property
    def furthest(self) -> int:
        """The last step that has been taken, before any rewind that has not branched."""
        return max(self.steps, self._furthest)

    def copy(self, stepping: Setup | None = None) -> "Simulation":
        """Another like it, at its furthest step.

        While a step is under way only the checkpoints are whole, so the copy is of the last one.
        Give the setup in force as `stepping`, which may be newer than that.
        """
        timeline, present = self.learner.timeline.copy(), not (stepping or self.in_the_past)
        start = self.learner.checkpoint() if present else timeline.checkpoints[-1]
        twin = Simulation.of(Learner(timeline))
        twin.learner.restore(start)
        if stepping:
            twin.take_up(stepping)
        return twin

    def take_up(self, wanted: Setup) -> None:
        """Change to that setup, in all that can change without starting afresh."""
        live = {k: v for k, v in wanted.differences(self.setup).items() if k not in RESTARTING}
        self.change(**live | {"world": wanted.world, "algo": wanted.algorithm})

    def save(self, path: PathLike, *, with_past: bool = True) -> None:
        from tuiplay.simulation.saving import write

        self.learner.collect()
        learner = copy(self.learner)
        if not with_past:
            learner.timeline = replace(learner.timeline, checkpoints=[], tables={})
        write(learner, path)

    @classmethod
    def load(
        cls, path: PathLike, algo: Any = None, known: Iterable[Algorithm] = ()
    ) -> "Simulation":
        """Open a saved file. If it was learned with your own algorithm, name that file as `algo`.

        `known` are algorithms already loaded, any of which may be the one.
        """
        from tuiplay.simulation.saving import read

        chosen = [] if algo is None else [load_algorithm(algo)]
        simulation = cls.of(read(path, [*chosen, *known]))
        if chosen:
            simulation.change(algo=chosen[0])
        if simulation.setup.algorithm.absent:
            raise ValueError(
                f"{path} was learned with {simulation.setup.algorithm.name}, and opening never "
                "runs code by itself: name that file, or a built-in, with --algo (algo=)"
            )
        return simulation

    def _branch(self) -> None:
        self.learner.timeline.cut(self.steps, self.learner.changes)
        self._furthest = 0

    def _take_the_wheel(self, action: int) -> None:
        learner, now = self.learner, self.steps
        timeline = learner.timeline
        self._branch()
        other = learner.run.action not in (NO_ACTION, action) and timeline.checkpoints[0].step < now
        if other and replays(learner, now):
            # The last update used an A′ that will not be taken after all: make it again.
            timeline.drives[now - 1] = Drive(timeline.drives.get(now - 1, Drive()).action, action)
            timeline.forget_states_after(now - 1)
            learner.seek(now)
        timeline.drives[now] = Drive(action)
