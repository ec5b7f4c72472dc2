"""One verdict for a script, from those of its trainings."""

import traceback
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import islice

from tuiplay.checker.code import Line
from tuiplay.checker.scripts.acting import UNTESTED
from tuiplay.checker.scripts.diagnosis import Diagnosis, diagnose, flawed
from tuiplay.checker.scripts.findings import Finding
from tuiplay.checker.scripts.recording import Move, Recorder
from tuiplay.checker.scripts.source import Source
from tuiplay.checker.scripts.structure import one_episode, unsound_table, untouched
from tuiplay.checker.scripts.trainings import trainings
from tuiplay.checker.scripts.twins import one_for_two
from tuiplay.checker.verdict import Verdict
from tuiplay.scripts.failures import failure
from tuiplay.scripts.steps import shown

OTHER_RULE = (
    "max-for-next-action",
    "sample-for-max",
    "mean-for-max",
    "one-step-only",
    "other-rule",
)
"""Causes that are no mistake in a script that also trains by the rule that is asked for."""
NO_STEPS = (
    "It never called the `step` of a world, with a result like Gymnasium's. If it only defines "
    "functions, add a call that trains."
)
MOST_TRAININGS = 12
"""Of one recording."""
FEW_STEPS = 200
NO_TABLE = "In {:,} steps, no table with an entry for each state and action was seen to change."


class Conclusion:
    def __init__(self, file: str, path: str, against: str | None) -> None:
        self.file, self.path, self.against = file, path, against
        self.closed: list[Diagnosis] = []
        """Of earlier recordings."""
        self.open: list[Diagnosis] = []
        self.nothing = NO_STEPS
        """What to say if there is no training."""
        self.rewarded = False
        self.flawed: Verdict | None = None
        self.untouched: Verdict | None = None
        """What to say if there never is one, though there is a table for it."""
        self._source: Source | None = None

    def source(self, lines: Iterable[Line]) -> Source:
        files = {name for name, _ in lines}
        if not (self._source and files <= self._source.texts.keys()):
            self._source = Source(self.path, sorted(files))
        return self._source

    def consider(self, moves: Sequence[Move], recorder: Recorder) -> Finding | None:
        """Gives what was found of the training that is still going on, if one is."""
        source = self.source(line for lines in {move.lines for move in moves} for line in lines)
        self._expect_nothing(moves, recorder, source)
        flaw = unsound_table(recorder, source) or one_for_two(recorder, source)
        if flaw := flaw or one_episode(recorder):
            self.flawed = flawed(self.file, self.against, flaw, source)
        self.open, latest = [], None
        for candidates in islice(trainings(moves, recorder.tracks, source), MOST_TRAININGS):
            diagnosis = diagnose(self.file, self.against, candidates)
            if diagnosis and (self.rewarded or diagnosis.found.passed is not None):
                found, lines = diagnosis.found, diagnosis.candidate.lines
                # Another run of the same lines need not be watched to its end.
                again = any(
                    each.found.passed
                    and lines <= each.candidate.lines
                    and (found.rule == each.found.rule or not (found.rule or found.settled))
                    for each in self.closed + self.open
                )
                self.open += [diagnosis] * (not again or diagnosis.verdict.passed is False)
                if diagnosis.candidate.moves[-1].site == moves[-1].site:
                    latest = replace(found, settled=True, time_outs_seen=True) if again else found
        return latest

    def _expect_nothing(self, moves: Sequence[Move], recorder: Recorder, source: Source) -> None:
        """Get ready what to say if no training turns up."""
        self.nothing = NO_TABLE.format(len(moves))
        self.rewarded = any(move.outcome.reward for move in moves)
        if moves and not self.rewarded:
            action, count = Counter(move.action for move in moves).most_common(1)[0]
            self.nothing += " It never met a reward."
            if count > 0.6 * len(moves):
                share = f"{count / len(moves):.0%} of its actions were {shown(action)}"
                self.nothing += (
                    f" {share}: argmax takes the first of equal values. Draw among them."
                )
        elif len(moves) >= FEW_STEPS and (flaw := untouched(recorder, source)):
            self.untouched = self.untouched or flawed(self.file, self.against, flaw, source)
            if flaw.cause == "integer-table":
                self.flawed = self.untouched

    def close(self) -> None:
        self.closed, self.open = self._all(), []
        self.untouched = None if self.closed else self.untouched

    def writers(self) -> set[Line | None]:
        return {line for each in self._all() for line in each.candidate.writers}

    def is_wrong(self, enough: bool) -> bool:
        """For good. How it acts is known only by counting, which takes `enough` steps."""
        return bool(self.flawed) or any(
            enough if each.found.passed else each.found.settled
            for each in self._all()
            if each.verdict.cause not in (None, *OTHER_RULE)
        )

    def is_known(self, found: Finding | None, enough: bool, patient: bool) -> bool:
        if not found:
            return bool(self._all()) or (enough and not patient and self.rewarded)
        return (enough and found.settled) or (found.passed is not None and not patient)

    def verdict(self, unseen: Line | None = None) -> Verdict:
        if self.flawed:
            return self.flawed
        if not self._all():
            return Verdict(self.file, self.against, explanation=self.nothing)
        chosen, found, *_ = min(self._all(), key=_rank)
        notes = list(chosen.notes)
        for other in (each.verdict for each in self._all() if each.verdict.observed):
            rule, settings = other.observed.rsplit(", with ", 1)
            if rule != found.rule:
                notes.append(f"It also trains by {other.observed}.")
            elif other.observed != chosen.observed:
                notes.append(f"At another time it has {settings}.")
            if rule == found.rule and other.epsilon is not None and UNTESTED not in other.notes:
                notes = [each for each in notes if each != UNTESTED]
        if unseen and chosen.passed:
            notes.append(
                f"It was stopped before all of line {unseen[1]} ran, so that is unchecked."
            )
        return replace(chosen, notes=list(dict.fromkeys(notes)))

    def finished(self) -> Verdict:
        """Once no more of the script is left to see."""
        return self.untouched if self.untouched and not self._all() else self.verdict()

    def stopped(self, error: BaseException, in_training: bool) -> Verdict:
        """An error that comes after training does not unsay what was found."""
        verdict, failed = self.verdict(), failure(error, self.path)
        if isinstance(error, EOFError):
            failed = failed._replace(what="it waits for input")
        for frame, _ in traceback.walk_tb(error.__traceback__):
            if frame.f_code.co_qualname == "ArgumentParser.error":
                what = f"it is run with no arguments, and {frame.f_locals['message']}"
                failed = failed._replace(what=what)
        if verdict.passed is False or (verdict.passed and not in_training):
            return replace(verdict, notes=[*verdict.notes, f"Later it stops. {failed}"])
        return Verdict(
            self.file, self.against, False, cause="error", explanation=str(failed), line=failed.line
        )

    def stuck(self, steps: int, line: Line) -> Verdict:
        where = f"After {steps:,} steps it takes no more, and is on line {line[1]}."
        return Verdict(self.file, self.against, cause="timeout", explanation=where, line=line[1])

    def failed(self, error: Exception) -> Verdict:
        why = f"The check could not follow it ({type(error).__name__}: {error})."
        return Verdict(self.file, self.against, explanation=why)

    def _all(self) -> list[Diagnosis]:
        """A training that was joined part of the way through may just not have been understood."""
        judged = {each.candidate.writers for each in self.closed}
        return self.closed + [
            each
            for each in self.open
            if each.found.passed is not None or each.candidate.writers not in judged
        ]


def _rank(diagnosis: Diagnosis) -> int:
    verdict = diagnosis.verdict
    if verdict.passed is None:
        return 1 if diagnosis.found.settled and not verdict.against else 4
    return 2 if verdict.passed else 3 if verdict.cause in OTHER_RULE else 0
