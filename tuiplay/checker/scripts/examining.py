"""Running a script for as long as it takes to know, and no longer."""

import sys
import threading
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from tuiplay.checker.code import Line
from tuiplay.checker.scripts.conclusion import Conclusion
from tuiplay.checker.scripts.recording import Recorder, Stack, leave_imports_untraced, site
from tuiplay.checker.scripts.surroundings import calm
from tuiplay.checker.verdict import Tell
from tuiplay.scripts.failures import own_lines
from tuiplay.scripts.running import own_frames, run_script
from tuiplay.scripts.steps import Key, Outcome, outcome_of
from tuiplay.scripts.variables import Variables, short_name

# Budgets are in steps and not in seconds, so that a busy machine gives the same verdict.
FIRST_LOOK = 1000
"""A mistake may show by then."""
USUAL_LOOK = 4000
"""Nothing is called right before this, unless the script ends."""
PATIENCE = 12_000
"""For an end or a time-out to come up, once the rule is known."""
MOST_WATCHED = 250_000
STAGED = 200
"""Time-outs are staged among so many, if none has come by itself."""
HURRY = 40_000
"""For another training to begin."""


class Switch(NamedTuple):
    """A variable that picks the rule, as in `Q[S2, A2] if method == "sarsa" else max(Q[S2])`."""

    name: str
    value: str | bool


def examine(file: str, against: str | None, seconds: float, tell: Tell) -> None:
    """Runs the script in this process. `tell` gets each verdict so far, and then the final one,
    at which it must end the process."""
    path = Path(file).resolve()
    examiner = Examiner(Conclusion(file, str(path), against), seconds, tell)
    calm(path.parent)
    leave_imports_untraced()
    threading.Thread(target=examiner.mind_silence, daemon=True).start()
    examiner.recorder.trace([])
    try:
        run_script(path, [], examiner.hear)
    except BaseException as error:
        examiner.finish(None if isinstance(error, SystemExit) and not error.code else error)
    else:
        examiner.finish(None)


class Examiner:
    """Records until a training is understood. Then it hurries the script on, by ending each episode
    at once, until a line runs that has not run before: that may be another training."""

    def __init__(self, conclusion: Conclusion, seconds: float, tell: Tell) -> None:
        self.conclusion, self.tell, self.recorder = conclusion, tell, Recorder()
        self.deadline = time.monotonic() + 0.7 * seconds
        self.steps, self.next_look, self.stage_until = 0, FIRST_LOOK, 0
        self.hurrying, self.hurried = False, 0
        self.familiar: set[Line | tuple[Line, ...] | Switch] = set()
        """The lines that have run, the calls that have led to a reset, and the switches seen."""
        self.ran: set[Line] = set()
        self.stack: Stack = []
        """At the latest step or reset."""
        self.world: Any = None
        self.inner: Any = None
        """What the latest world wraps, if it is one of Gymnasium's."""
        self.lock = threading.RLock()

    def hear(
        self, world: Any, name: str, arguments: tuple[Any, ...], call: Callable[[], Any]
    ) -> Any:
        sys.settrace(None)
        stack = own_frames(sys._getframe())
        if world is not self.world:
            self.world, self.inner = world, getattr(world, "unwrapped", None)
        if getattr(inner := self.inner, "render_mode", None) == "human":
            inner.render_mode = None
        if not inner:  # It may be an agent's, whose lines matter.
            self.recorder.trace(stack)
        steps, result = self.steps, call()
        sys.settrace(None)
        with self.lock:
            self.stack = stack
            try:
                if name == "reset":
                    self._reset(world, result)
                # A `step` that only hands on another's is not a second step.
                elif self.steps == steps and (outcome := outcome_of(result)):
                    self.steps += 1
                    if self.hurrying:
                        result = self._cut_short(result)
                    else:
                        result = self._record(world, arguments, outcome, result)
            except Exception as error:
                self.tell(self.conclusion.failed(error), True)
        if not self.hurrying or self.hurried % 16 < 4:
            self.recorder.trace(stack)
        return result

    def _reset(self, world: Any, result: Any) -> None:
        met: set[Any] = {site(self.stack)} | (self.recorder.ran if self.hurrying else set())
        if self.hurrying and self.hurried % 16 == 4:
            met |= self._switches(Variables(self.stack).values)
        waiting = self.hurrying and not self.conclusion.closed
        if stirred := waiting and any(track.table.changes() for track in self.recorder.idle()):
            self.conclusion.untouched = None
        if stirred or not self.familiar >= met:
            self.familiar |= met
            if self.hurrying:
                self.hurrying, self.next_look, self.recorder = False, FIRST_LOOK, Recorder()
        if not self.hurrying:
            self.recorder.reset(world, result, self.stack)

    def _cut_short(self, result: Any) -> Any:
        self.hurried += 1
        spent = self.hurried % HURRY == 0
        if (spent and self.conclusion.closed) or time.monotonic() > self.deadline:
            self.tell(self.conclusion.verdict(self._unseen()), True)
        if spent and not self._unseen():
            self.tell(self.conclusion.finished(), True)
        return result if self.hurried % 16 < 3 else (*result[:2], True, *result[3:])

    def _record(self, world: Any, arguments: tuple[Any, ...], outcome: Outcome, result: Any) -> Any:
        ends = outcome.terminated or outcome.truncated
        staged = self.steps < self.stage_until and not (ends or self.steps % 10)
        if staged:
            outcome, result = outcome._replace(truncated=True), (*result[:3], True, *result[4:])
        self.recorder.step(world, arguments, outcome, staged, self.stack)
        late = (size := self.recorder.size) > MOST_WATCHED or time.monotonic() > self.deadline
        if late or size >= self.next_look:
            self._look(world, late)
        return result

    def _look(self, world: Any, late: bool) -> None:
        recorder, conclusion, size = self.recorder, self.conclusion, self.recorder.size
        found = conclusion.consider(recorder.moves[:-1], recorder)
        if late or conclusion.is_wrong(size >= USUAL_LOOK):
            self.tell(conclusion.verdict(), True)
        self._tell_so_far()
        self.next_look = next((n for n in (USUAL_LOOK, PATIENCE) if n > size + STAGED), 2 * size)
        limited = getattr(getattr(world, "spec", None), "max_episode_steps", None)
        untried = limited and found and found.passed and not found.time_outs_seen
        if untried and size >= USUAL_LOOK and not self.stage_until:
            self.stage_until, self.next_look = self.steps + STAGED, size + STAGED + 50
        elif conclusion.is_known(found, size >= USUAL_LOOK, size < PATIENCE):
            conclusion.close()
            if not (self._unseen() or conclusion.untouched):
                self.tell(conclusion.verdict(), True)
            self.familiar |= recorder.ran
            self.hurrying = True

    def _unseen(self) -> Line | None:
        self.ran |= self.recorder.ran
        source = self.conclusion.source(self.ran)
        for move in self.recorder.moves[:: 1 + len(self.recorder.moves) // 100]:
            self.familiar |= self._switches(move.before)
        set_to = Counter(each.name for each in self.familiar if isinstance(each, Switch))
        half_run = (source.switches[name] for name in sorted(set_to) if set_to[name] == 1)
        return source.unseen(self.ran, self.conclusion.writers()) or next(half_run, None)

    def _switches(self, values: dict[str, Key]) -> set[Switch]:
        switches = self.conclusion.source(()).switches
        found = ((short_name(name), value) for name, value in values.items() if switches and value)
        return {
            Switch(name, v)
            for name, (v, *_) in found
            if name in switches and isinstance(v, str | bool)
        }

    def _tell_so_far(self) -> None:
        if (verdict := self.conclusion.verdict()).passed is not None:
            self.tell(verdict, False)

    def finish(self, error: BaseException | None) -> None:
        with self.lock:
            sys.settrace(None)
            try:
                in_training = self._in_training(own_lines(error) if error else [])
                self._take_stock(complete=not in_training)
                verdict = self.conclusion.verdict() if error else self.conclusion.finished()
                if error and not self.hurried:
                    verdict = self.conclusion.stopped(error, in_training)
            except Exception as ours:
                verdict = self.conclusion.failed(ours)
            self.tell(verdict, True)

    def mind_silence(self) -> None:
        """A script that has stopped stepping, to draw or to wait, need not be waited for."""
        main, seen, looked = threading.main_thread().ident or 0, 0, 0
        while not threading.Event().wait(0.7):
            with self.lock, suppress(Exception):
                frames = own_frames(sys._current_frames()[main])
                stack = [(each.f_code.co_filename, each.f_lineno) for each in frames]
                if seen == self.steps != looked:
                    looked = self.steps
                    if not self._in_training(stack):
                        sys.setswitchinterval(1e-4)  # Or a busy script delays each call of NumPy.
                        self._take_stock(complete=False)
                        if self.conclusion.verdict().passed is not None:
                            self.tell(self.conclusion.verdict(), not self._unseen())
                    elif self.conclusion.verdict().passed is not False:
                        self.tell(self.conclusion.stuck(looked, stack[0]), False)
                seen = self.steps

    def _in_training(self, stack: list[Line]) -> bool:
        """Whether one of these lines is in a loop that takes the steps that it learns from."""
        moves = self.recorder.moves
        changed = [moves[max(track.changes)] for track in self.recorder.tracks if track.changes]
        sites = {line for move in changed or moves[-1:] for line in move.site}
        return self.conclusion.source(sites).share_a_loop(stack, sites)

    def _take_stock(self, complete: bool) -> None:
        recorder = self.recorder
        if recorder.moves and not self.hurrying:
            if complete:
                recorder.moves[-1].last = True
                recorder.look([])
            self.conclusion.consider(recorder.moves[: None if complete else -1], recorder)
