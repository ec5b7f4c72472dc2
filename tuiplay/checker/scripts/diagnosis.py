"""From one training to its verdict."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from tuiplay.checker.causes import ADVICE
from tuiplay.checker.scripts.acting import SUSPECTS, Acting, judge_acting
from tuiplay.checker.scripts.findings import PLENTY, Finding, Slip
from tuiplay.checker.scripts.history import NAMES, History
from tuiplay.checker.scripts.learning import judge_learning
from tuiplay.checker.scripts.recording import Line, Move, Recorder
from tuiplay.checker.scripts.source import Source
from tuiplay.checker.scripts.trainings import Candidate
from tuiplay.checker.verdict import Difference, Verdict
from tuiplay.scripts.steps import Key
from tuiplay.scripts.variables import short_name

ONE_STEP = ("sarsa", "q-learning", "expected-sarsa")
ON_POLICY = ("sarsa", "n-step-sarsa", "sarsa-lambda", "monte-carlo")


class Diagnosis(NamedTuple):
    verdict: Verdict
    found: Finding
    candidate: Candidate


def diagnose(file: str, against: str | None, candidates: Sequence[Candidate]) -> Diagnosis | None:
    """None if no table has an entry for each state and action. Only the likeliest can be wrong."""
    likeliest, first = candidates[0], None
    if misplaced := _misplaced(likeliest):
        verdict = Verdict(
            file, against, False, 0, misplaced[0], f"{ADVICE[misplaced[0]]} {misplaced[1]}"
        )
        return Diagnosis(
            _pointing(verdict, likeliest, misplaced[2]), Finding(settled=True), likeliest
        )
    for candidate in chain.from_iterable(chain([each], each.parts()) for each in candidates):
        if history := candidate.history():
            with np.errstate(all="ignore"):
                found = judge_learning(history, against)
                if found.passed or not first:
                    first = Diagnosis(
                        _verdict(file, against, found, history, candidate), found, candidate
                    )
            if found.passed is not None:
                break
    return first


def diagnose_idle(
    file: str, against: str | None, recorder: Recorder, source: Source
) -> Verdict | None:
    """For a script that means to learn, but whose table stays as it was made."""
    for track in recorder.idle() if re.search(NAMES["gamma"], source.text, re.I) else ():
        name, first = short_name(track.names[0]), track.table.first
        values = np.ravel(first if track.table.shape else list(first.values()))
        if re.fullmatch(r"q_?(table|values?)?", name, re.I) and len(np.unique(values)) == 1:
            line = source.writer(recorder.ran, [name])
            line = line if line and source.writes(line, [name]) else None
            cause = "integer-table" if line and values.dtype.kind == "i" else "never-updates"
            steps = len(recorder.moves)
            words = f"{ADVICE[cause]} After {steps:,} steps, all of {name} is still {values[0]:g}."
            code = source.quote([line] if line else [])
            return Verdict(file, against, False, 0, cause, words, line=line and line[1], code=code)
    return None


def _verdict(
    file: str, against: str | None, found: Finding, h: History, candidate: Candidate
) -> Verdict:
    acting = judge_acting(h, found.algorithm in ON_POLICY) if found.rule else Acting()
    notes, cause, slip, detail = list(found.notes), found.cause, found.slip, found.detail
    if acting.cause and cause:
        notes.append(f"Also, {ADVICE[acting.cause]} {acting.detail}")
    elif acting.cause and found.passed:
        cause, detail = acting.cause, acting.detail
    elif found.passed and against not in (None, found.algorithm):
        shorter = found.algorithm in ONE_STEP and against not in (*ONE_STEP, "double-q")
        cause, slip = found.instead or ("one-step-only" if shorter else "other-rule", None)
    verdict = Verdict(
        file,
        against,
        False if cause else found.passed,
        slip.step if slip else len(h.S),
        cause,
        f"{ADVICE[cause]} {detail}".strip() if cause else detail,
        _difference(h, slip, found) if slip else None,
        found.algorithm,
        found.alpha and found.alpha[0],
        found.gamma,
        acting.epsilon and acting.epsilon[0],
        _observed(found, acting) if found.rule else "",
        notes=notes,
    )
    if cause in SUSPECTS:
        lines = h.source.matching(SUSPECTS[cause], candidate.lines)
        return replace(verdict, line=lines[0][1], code=h.source.quote(lines)) if lines else verdict
    return _pointing(verdict, candidate, slip.made) if slip else verdict


def _pointing(verdict: Verdict, candidate: Candidate, step: int) -> Verdict:
    """With the line that wrote to the table after that step, or that should have."""
    source, names = candidate.source, candidate.tables[0].names
    changed = [t for table in candidate.tables for t, _ in table.updates()]
    ran = candidate.moves[min(changed, key=lambda t: (abs(t - step), -t))].lines
    if not (line := source.writer(ran, [*names, *candidate.tables[-1].names])):
        return verdict
    quoted: list[Line] = source.feeding(line, ran)
    return replace(verdict, line=line[1], code=source.quote(quoted))


def _misplaced(candidate: Candidate) -> tuple[str, str, int] | None:
    """A cause, its first case in words and its step, if each update goes to some other pair."""
    moves, name = candidate.moves, candidate.tables[0].names[0]
    changed = [
        (t, key)
        for t, key in candidate.tables[0].updates()
        if t + 1 < len(moves) and not moves[t].last
    ]
    starts = {move.episode: move.observation for move in reversed(moves)}
    places: list[tuple[str, Callable[[Move, Move], Key]]] = [
        ("stale-state", lambda move, _: starts[move.episode] + move.action),
        ("wrong-state", lambda move, _: move.outcome.observation + move.action),
        ("wrong-state", lambda _, following: following.observation + following.action),
    ]
    astray = [(t, key) for t, key in changed if key != moves[t].observation + moves[t].action]
    for cause, place in places if len(astray) >= PLENTY // 2 else ():
        if np.mean([key == place(moves[t], moves[t + 1]) for t, key in changed]) > 0.98:
            t, key = astray[0]
            state, action = _shown(moves[t].observation), _shown(moves[t].action)
            did = f"took action {action} in state {state}, and changed {name}{list(key)}"
            return cause, f"At step {t + 1:,} it {did}.", t
    return None


def _difference(h: History, slip: Slip, found: Finding) -> dict[str, Any]:
    t, (table, pair) = slip.step, divmod(slip.entry, h.size)
    before, got = h.value(np.array([slip.entry] * 2), np.array([slip.made, slip.made + 1])).tolist()
    ahead = h.row(h.S2[t : t + 1], np.array([slip.made]), table)[0]
    shown = found.algorithm != "monte-carlo" and h.S2[t] and np.isfinite(ahead).any()
    return vars(
        Difference(
            {"alpha": found.alpha and found.alpha[0], "gamma": found.gamma},
            t + 1,
            _shown(h.states[h.S[t]]),
            _shown(h.actions[h.A[t]]),
            float(h.R[t]),
            _shown(h.states[h.S2[t]] or h.moves[t].outcome.observation),
            _shown(h.actions[h.A2[t]]) if h.A2[t] >= 0 else None,
            bool(h.terminated[t]),
            bool(h.last[t] and not h.terminated[t]),
            ahead[np.isfinite(ahead)].tolist() if shown else [],
            h.tables[table].names[0],
            tuple(map(_shown, (h.states[pair // h.width], h.actions[pair % h.width]))),
            before,
            float(slip.expected),
            got,
            int(h.episode[t]) + 1,
            slip.working,
        )
    )


def _observed(found: Finding, acting: Acting) -> str:
    assert found.alpha
    settings = [
        f"α {_course(*found.alpha)}" + " as a pair is visited" * found.by_visits,
        f"γ = {found.gamma:g}",
    ]
    if found.lam is not None:
        settings.append(f"λ = {found.lam:g}")
    if acting.epsilon:
        settings.append(f"ε {_course(*acting.epsilon, acting.estimated)}")
    return f"{found.rule}, with {', '.join(settings)}"


def _course(first: float, last: float, roughly: bool = False) -> str:
    begins, ends = (f"{each:.{2 if roughly else 4}g}" for each in (first, last))
    if begins == ends:
        return f"{'≈' if roughly else '='} {begins}"
    return f"{'falling' if last < first else 'rising'} from {'about ' * roughly}{begins} to {ends}"


def _shown(key: Key) -> Any:
    """As JSON can hold it."""
    atoms = tuple(each if isinstance(each, int | float | str) else str(each) for each in key)
    return atoms[0] if len(atoms) == 1 else atoms
