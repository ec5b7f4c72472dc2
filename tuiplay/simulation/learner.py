"""A run that follows a timeline, forward or back."""

import time
from collections.abc import Callable
from copy import deepcopy

import numpy as np

from tuiplay.engine import kernels
from tuiplay.engine.agent import NO_ACTION
from tuiplay.engine.algorithm import Algorithm
from tuiplay.engine.dynamics import NEVER, dynamics_of
from tuiplay.engine.loop import advance, move, should_stop
from tuiplay.engine.policy import max_q
from tuiplay.engine.record import Record
from tuiplay.engine.setup import configure, new_ledger, new_run
from tuiplay.engine.storage import INDEX, Array, array, view
from tuiplay.simulation import snapshots
from tuiplay.simulation.curve import Curve
from tuiplay.simulation.handover import hand_over
from tuiplay.simulation.step import Step, learn_on_record
from tuiplay.simulation.timeline import Checkpoint, Drive, Timeline
from tuiplay.simulation.user_code import AlgorithmError, blaming, fresh_copy, variables

LEDGER_ROWS = 2**15
CHECKPOINT_SECONDS = 0.015
"""Work between checkpoints, and so about the longest that a short step back takes."""
SLICE_SECONDS = 0.01


def _private(algorithm: Algorithm) -> Algorithm:
    return algorithm if algorithm.absent else fresh_copy(algorithm)


class Learner:
    def __init__(self, timeline: Timeline) -> None:
        self.timeline, self.setup = timeline, timeline.origin
        self.run = new_run(self.setup.world, self.setup.algorithm, self.setup.settings, live=True)
        self.run.ledger = new_ledger(LEDGER_ROWS, live=True)
        self.rule = _private(self.setup.algorithm)
        self.changes = 0
        self.waiting = False
        """Whether the last step's update waits for the driver's next action."""
        self.last: Step | None = None
        self.was_compiled = False
        self.on_episodes: Callable[[Array], None] | None = None
        self._curve = Curve()
        self._spent = self._unsaved_work = self._checkpoint_cost = 0.0
        self._rates = {False: 2e4, True: 1e6}  # Steps a second, interpreted and compiled.
        if not timeline.checkpoints:
            timeline.keep(self.checkpoint())
            timeline.keep_table(0, array(self.run.agent.Q))

    @property
    def steps(self) -> int:
        return self.run.agent.steps

    @property
    def curve(self) -> Curve:
        self.collect()
        return self._curve

    def checkpoint(self) -> Checkpoint:
        with blaming(self.rule):
            snapshot, own = snapshots.take(self.run), deepcopy(variables(self.rule))
        return Checkpoint(self.steps, self.changes, self.waiting, snapshot, self.curve, own)

    def restore(self, checkpoint: Checkpoint) -> None:
        setup = self.timeline.setup_after(checkpoint.changes)
        if setup.world is not self.setup.world:
            self.run.world = dynamics_of(setup.world)
            self.run.agent.action_counts = view(setup.world.mdp.action_counts, INDEX)
        snapshots.put_back(self.run, checkpoint.snapshot)
        configure(self.run, setup.algorithm, setup.settings)
        self.rule = _private(setup.algorithm)
        vars(self.rule.module).update(deepcopy(checkpoint.variables))
        self.setup, self.changes, self.waiting = setup, checkpoint.changes, checkpoint.waiting
        self._curve, self.run.ledger.rows, self.last = checkpoint.curve, 0, None
        self.apply_changes()

    def seek(self, step: int) -> None:
        """Be as after `step` steps, with that step explained if it can be replayed."""
        checkpoint = self.timeline.checkpoint_for(step - 1)
        listener, self.on_episodes = self.on_episodes, None
        stop_on, self.run.watch.stop_on = self.run.watch.stop_on, 0
        self.restore(checkpoint)
        while (gap := step - 1 - self.steps) > 0:
            # Leave checkpoints closer and closer, so that further steps back are cheap.
            self.run_until(step=self.steps + (gap if gap < 512 else gap - gap // 8))
            if gap >= 512:
                self.timeline.keep(self.checkpoint())
        if self.steps < step:
            self.step()
        self.collect()
        self.on_episodes, self.run.watch.stop_on = listener, stop_on

    def apply_changes(self) -> None:
        changes = self.timeline.changes
        while self.changes < len(changes) and changes[self.changes].step <= self.steps:
            new = changes[self.changes].setup
            if new.world is not self.setup.world or new.algorithm is not self.setup.algorithm:
                self._settle(None)
                self.last = None
            self.collect()
            hand_over(self.run, self.setup, self.rule, new)
            if new.algorithm is not self.setup.algorithm:
                self.rule = _private(new.algorithm)
            self.setup, self.changes = new, self.changes + 1

    def step(self) -> Step:
        """One interpreted step, with its numbers kept."""
        run, begun, before = self.run, time.perf_counter(), self.steps
        drive = self.timeline.drives.get(before)
        action = drive.action if drive else None
        try:
            learned = self._settle(action)
            if action is not None:
                run.action = action
                run.agent.explored = bool(
                    run.agent.Q[run.state, action] < max_q(run.agent, run.state)
                )
            move(run)
            t = run.last
            facts = t.S, t.A, t.R, t.S2, t.terminated, t.truncated
            explored, fell, next_action = t.explored, t.fell, None
            self.waiting = True
            if not self._must_wait(drive):
                learned += self._settle(drive.then if drive else None)
                next_action = learned[-1].next_action
        except (AlgorithmError, KeyboardInterrupt):
            self.seek(before)  # Half a step has been taken.
            raise
        self.last = step = Step(*facts, next_action, explored, fell, learned)
        self._arrive(time.perf_counter() - begun)
        return step

    def run_until(
        self, *, step: int = NEVER, episode: int = NEVER, seconds: float | None = None
    ) -> None:
        """Go on to a step, an episode or a watched-for condition. With `seconds`, take no longer
        than about that, and never wait for the compiler."""
        run, begun, first = self.run, time.perf_counter(), (self.steps, self.run.episodes)
        run.watch.stopped, trusted = False, True
        while self.steps < step and run.episodes < episode and not run.watch.stopped:
            elapsed = time.perf_counter() - begun
            if seconds is not None and elapsed > seconds * 0.7:
                return
            if self.waiting or self.steps in self.timeline.drives:
                self.step()
                run.watch.stopped = should_stop(run)
                continue
            if seconds is None:
                shares = (
                    (self.steps - first[0]) / (step - first[0]),
                    (run.episodes - first[1]) / (episode - first[1]),
                )
                left = kernels.time_left(elapsed, max(shares))
                kernel = kernels.if_worthwhile(
                    advance, run, self.setup.algorithm, self._spent, left
                )
            else:
                kernel = kernels.ready(advance, run, self.setup.algorithm)
            trusted &= self._slice(kernel if trusted else None, step, episode, seconds)

    def prepare_compiled(self) -> None:
        kernels.prepare(advance, self.run, self.setup.algorithm)

    def _slice(
        self, kernel: kernels.Kernel | None, step: int, episode: int, seconds: float | None
    ) -> bool:
        """Run for a moment. False if compiled code failed; interpreting it will say why."""
        run, before, begun = self.run, self.steps, time.perf_counter()
        compiled = self.was_compiled = kernel is not None
        budget = 1 + int(self._rates[compiled] * (seconds or SLICE_SECONDS))
        run.until_step = min(step, before + budget, self.timeline.next_event(before, self.changes))
        run.until_episode = min(episode, run.episodes + LEDGER_ROWS - run.ledger.rows)
        try:
            with blaming(self.setup.algorithm):
                if kernel:
                    kernel(run)
                else:
                    advance(run, self.rule.learn)
        except (AlgorithmError, KeyboardInterrupt) as error:
            failed_at = before if kernel else max(before, self.steps - 1)
            self.seek(failed_at)
            if kernel and isinstance(error, AlgorithmError):
                return False
            raise
        spent, taken = time.perf_counter() - begun, self.steps - before
        if taken == budget or spent > SLICE_SECONDS:
            self._rates[compiled] = min(taken / spent, 4 * self._rates[compiled])
        self.last, self._spent = None, spent
        self._arrive(spent)
        return True

    def _must_wait(self, drive: Drive | None) -> bool:
        ended = self.run.last.terminated or self.run.last.truncated
        return bool(drive and drive.then is None and self.setup.algorithm.looks_ahead and not ended)

    def _settle(self, next_action: int | None) -> tuple[Record, ...]:
        """Make the update that waits, if one does, with the driver's A′ or else the policy's."""
        waiting, self.waiting = self.waiting, False
        if not waiting or self.rule.absent:
            return ()
        self.run.agent.dictated = NO_ACTION if next_action is None else next_action
        try:
            with blaming(self.setup.algorithm):
                return (learn_on_record(self.run, self.rule, self.setup),)
        finally:
            self.run.agent.dictated = NO_ACTION

    def _arrive(self, seconds: float) -> None:
        if self.run.ledger.rows > LEDGER_ROWS // 2:
            self.collect()
        if self.steps % self.timeline.table_stride == 0:
            with np.errstate(over="ignore"):
                self.timeline.keep_table(self.steps, array(self.run.agent.Q))
        self._unsaved_work += seconds
        if self._unsaved_work > max(CHECKPOINT_SECONDS, 15 * self._checkpoint_cost):
            self.collect()
            begun = time.thread_time()
            self.timeline.keep(self.checkpoint())
            self._unsaved_work, self._checkpoint_cost = 0.0, time.thread_time() - begun
        self.apply_changes()

    def collect(self) -> None:
        ledger = self.run.ledger
        if ledger.rows:
            if self.on_episodes:
                self.on_episodes(array(ledger.returns)[: ledger.rows].copy())
            self._curve, ledger.rows = self._curve.extended(ledger), 0
