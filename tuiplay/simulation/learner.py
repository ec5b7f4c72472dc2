"""A run that follows a timeline, forward or back."""

import time
from collections.abc import Callable

import numpy as np

from tuiplay.engine.compile import kernels
from tuiplay.engine.compile.layout import Kernel
from tuiplay.engine.core.agent import NO_ACTION, NOT_YET, Undecided, max_q
from tuiplay.engine.core.algorithm import Algorithm, AlgorithmError
from tuiplay.engine.core.assembly import configure, new_state
from tuiplay.engine.core.declarations import Context
from tuiplay.engine.core.loop import advance, begin_episode, move
from tuiplay.engine.core.record import Record
from tuiplay.engine.core.runs import environment, new_run
from tuiplay.engine.core.stretches import compilable_share, stretch
from tuiplay.engine.envs.stepped import MOST_STEPS, outside_of
from tuiplay.engine.envs.table import NEVER
from tuiplay.engine.features.linear import Linear
from tuiplay.engine.parts.prediction import Following
from tuiplay.engine.probes.measure import each_reading
from tuiplay.engine.probes.watch import Watch
from tuiplay.engine.storage import Array, array
from tuiplay.engine.world import WorldError
from tuiplay.rules.setup import Setup
from tuiplay.simulation import snapshots
from tuiplay.simulation.curve import Curve
from tuiplay.simulation.handover import hand_over
from tuiplay.simulation.pace import Pace
from tuiplay.simulation.step import Step, learn_on_record, point_of
from tuiplay.simulation.timeline import Checkpoint, Timeline

LEDGER_ROWS = 2**15
CHECKPOINT_SECONDS = 0.015
"""Work between checkpoints, and so about the longest that a short step back takes."""
SLICE_SECONDS = 0.01
MANY_OUTCOMES = 100_000
"""A sweep over more than this is too slow to watch interpreted."""


class Learner:
    def __init__(self, timeline: Timeline, measure: str | None = None) -> None:
        """With a `measure`, its curve has that in place of the discounted return."""
        self.timeline, self.setup = timeline, timeline.origin
        self._rules: dict[Algorithm, Algorithm] = {}
        self.context = self._context(self.setup)
        self.run = new_run(self.context, LEDGER_ROWS, 0, [measure] if measure else [])
        assert isinstance(self.run.watch, Watch)
        self.watch = self.run.watch
        with self.rule.blaming():
            begin_episode(self.run)
        self.picks_itself = False
        """Whether the rule has been seen to return an action that its policy did not choose."""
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
            timeline.keep_table(0, self._table())

    @property
    def steps(self) -> int:
        return self.run.agent.steps

    @property
    def curve(self) -> Curve:
        self.collect()
        return self._curve

    @property
    def rule(self) -> Algorithm:
        rule: Algorithm = self.context.algorithm
        return rule

    def _context(self, setup: Setup) -> Context:
        if setup.algorithm not in self._rules:
            self._rules[setup.algorithm] = setup.algorithm.private()
        return setup.context(self._rules[setup.algorithm], live=True)

    def checkpoint(self) -> Checkpoint:
        snapshot, own = snapshots.take(self.run), self.rule.remember(self.run.agent)
        moment = (outside := outside_of(self.run)) and outside.remember()
        return Checkpoint(self.steps, self.changes, self.waiting, snapshot, self.curve, own, moment)

    def restore(self, checkpoint: Checkpoint) -> None:
        setup = self.timeline.setup_after(checkpoint.changes)
        context = self._context(setup)
        if setup.world is not self.setup.world or context.algorithm.plans != self.rule.plans:
            self.run.world = environment(context)
        if setup.world is not self.setup.world or context.algorithm is not self.rule:
            self.run.agent, self.picks_itself = new_state(context.algorithm.agent, context), False
        snapshots.put_back(self.run, checkpoint.snapshot, context)
        if outside := outside_of(self.run):
            outside.recall(checkpoint.outside)
        context.algorithm.recall(checkpoint.variables, setup.settings.seed, 0, self.run.agent)
        self.setup, self.changes, self.waiting = setup, checkpoint.changes, checkpoint.waiting
        self.context, self._curve = context, checkpoint.curve
        self.run.ledger.rows, self.last = 0, None
        self.apply_changes()

    def seek(self, step: int) -> None:
        """Be as after `step` steps, with that step explained if it can be replayed."""
        checkpoint = self.timeline.checkpoint_for(step - 1)
        listener, self.on_episodes = self.on_episodes, None
        stop_on, self.watch.stop_on = self.watch.stop_on, 0
        self.restore(checkpoint)
        while (gap := step - 1 - self.steps) > 0:
            # Leave checkpoints closer and closer, so that further steps back are cheap.
            self.run_until(step=self.steps + (gap if gap < 512 else gap - gap // 8))
            if gap >= 512:
                self.timeline.keep(self.checkpoint())
        if self.steps < step:
            self.step()
        self.collect()
        self.on_episodes, self.watch.stop_on = listener, stop_on

    def apply_changes(self) -> None:
        changes = self.timeline.changes
        while self.changes < len(changes) and changes[self.changes].step <= self.steps:
            new = changes[self.changes].setup
            if new.world is not self.setup.world or new.algorithm is not self.setup.algorithm:
                self._settle(None)
                self.last = None
            self.collect()
            context = self._context(new)
            if context.algorithm is not self.rule:
                context.algorithm.recall(None, new.settings.seed)
                self.picks_itself = False
            hand_over(self.run, self.context, context)
            self.collect(cut=True)  # What it has cut short was the old rule's.
            self.context = context
            self.setup, self.changes = new, self.changes + 1

    def step(self) -> Step:
        """One interpreted step, with its numbers kept."""
        run, begun, before = self.run, time.perf_counter(), self.steps
        drive = self.timeline.drives.get(before)
        action = drive.action if drive else None
        if before % (MOST_STEPS // 2) == 0 and outside_of(run):
            configure(run.agent, self.context)  # As `stretch` does.
        try:
            learned = self._settle(action)
            if action is not None:
                run.action = action
                run.agent.explored = bool(
                    run.agent.Q[run.state, action] < max_q(run.agent, run.state)
                )
            with self.rule.blaming():
                move(run)
            t = run.last
            facts = t.S, t.A, t.R, t.S2, t.terminated, t.truncated
            explored, fell = t.explored, t.fell
            points = point_of(run, t.S), point_of(run, t.S2)
            self.waiting = True
            if drive and drive.then is None and not (t.terminated or t.truncated):
                own = self._settle_unless_asked()
            else:
                own = self._settle(drive.then if drive else None)
            learned, next_action = learned + own, own[0].next_action if own else None
        except (AlgorithmError, WorldError, KeyboardInterrupt):
            self.seek(before)  # Half a step has been taken.
            raise
        self.last = step = Step(*facts, next_action, explored, fell, learned, *points)
        self._arrive(time.perf_counter() - begun)
        return step

    def run_until(
        self, *, step: int = NEVER, episode: int = NEVER, seconds: float | None = None
    ) -> None:
        """Go on to a step, an episode or a watched-for condition. With `seconds`, take no longer
        than about that, and never wait for the compiler."""
        run, begun, first = self.run, time.perf_counter(), (self.steps, self.run.episodes)
        self.watch.stopped, trusted, pace = False, True, Pace()
        while self.steps < step and run.episodes < episode and not self.watch.stopped:
            elapsed = time.perf_counter() - begun
            if seconds is not None and elapsed > seconds * 0.7:
                return
            if self.waiting or self.steps in self.timeline.drives:
                self.step()
                self.watch.stops(run)
                continue
            if seconds is None:
                spans = zip((self.steps, run.episodes), first, (step, episode), strict=True)
                shares = [(now - a) / (b - a) * (b < NEVER) for now, a, b in spans]
                left = pace.time_left(max(shares))
                times = (
                    compilable_share(self.context) * each for each in (self._spent, elapsed, left)
                )
                kernel = kernels.if_worthwhile(advance, run, self.rule, *times)
            else:
                if self.rule.plans and self.setup.world.mdp.outcome_room > MANY_OUTCOMES:
                    self.prepare_compiled()
                kernel = kernels.ready(advance, run, self.rule)
            trusted &= self._slice(kernel if trusted else None, step, episode, seconds)

    def prepare_compiled(self) -> None:
        kernels.prepare(advance, self.run, self.rule)

    def _slice(self, kernel: Kernel | None, step: int, episode: int, seconds: float | None) -> bool:
        """Run for a moment. False if compiled code failed; interpreting it will say why."""
        run, before, begun = self.run, self.steps, time.perf_counter()
        compiled = self.was_compiled = kernel is not None
        budget = 1 + int(self._rates[compiled] * (seconds or SLICE_SECONDS))
        step = min(step, self.timeline.next_event(before, self.changes))
        run.until_episode = min(episode, run.episodes + LEDGER_ROWS - run.ledger.rows)
        try:
            with stretch(run, self.context, budget) as budget, self.rule.blaming():
                run.until_step = min(step, before + budget)
                if kernel:
                    kernel(run)
                else:
                    advance(run, self.rule.learn)
        except (AlgorithmError, WorldError, KeyboardInterrupt) as error:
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

    def _settle_unless_asked(self) -> tuple[Record, ...]:
        """Make the update, unless the rule asks for an A′ that the driver has yet to take."""
        snapshot, variables = snapshots.take(self.run), self.rule.remember(self.run.agent)
        try:
            return self._settle(NOT_YET)
        except Undecided:
            snapshots.put_back(self.run, snapshot, self.context)
            self.rule.recall(variables, agent=self.run.agent)
            self.waiting = True
            return ()

    def _settle(self, next_action: int | None) -> tuple[Record, ...]:
        """Make the update that waits, if one does, with the driver's A′ or else the policy's."""
        waiting, self.waiting = self.waiting, False
        if not waiting or self.rule.absent:
            return ()
        self.run.agent.dictated = NO_ACTION if next_action is None else next_action
        try:
            with self.rule.blaming():
                record = learn_on_record(self.run, self.context)
        finally:
            self.run.agent.dictated = NO_ACTION
        self.picks_itself |= record.next_action not in (None, record.notes.get("chosen"))
        return (record,)

    def _table(self) -> Array:
        agent = self.run.agent
        by_state = isinstance(agent, Following) or (agent.planning and agent.approximating)
        values = agent.V if by_state else agent.Q  # type: ignore[attr-defined]
        states = self.setup.world.mdp.states  # Not the rows of a path.
        table = values.table(slice(states)) if isinstance(values, Linear) else array(values)
        return table.reshape(len(table), -1)

    def _arrive(self, seconds: float) -> None:
        if self.run.ledger.rows > LEDGER_ROWS // 2:
            self.collect()
        if self.steps % self.timeline.table_stride == 0:
            with np.errstate(over="ignore"):
                self.timeline.keep_table(self.steps, self._table())
        self._unsaved_work += seconds
        if self._unsaved_work > max(CHECKPOINT_SECONDS, 15 * self._checkpoint_cost):
            self.collect()
            begun = time.thread_time()
            self.timeline.keep(self.checkpoint())
            self._unsaved_work, self._checkpoint_cost = 0.0, time.thread_time() - begun
        self.apply_changes()

    def collect(self, cut: bool = False) -> None:
        """An episode that a change has `cut` short has no return: a part is not the whole."""
        ledger = self.run.ledger
        if ledger.rows:
            if self.on_episodes:
                self.on_episodes(array(ledger.returns)[: ledger.rows].copy())
            fourth = next(each_reading(self.run.measures), self.watch).values
            columns = ledger.returns, ledger.lengths, ledger.falls, fourth
            rows = np.array([array(column)[: ledger.rows] for column in columns], float)
            if cut or self.rule.plans:  # A planner earns nothing, which is not to earn 0.
                rows[[0, 3] if fourth is self.watch.values else 0] = np.nan
            self._curve, ledger.rows = self._curve.extended(rows), 0
