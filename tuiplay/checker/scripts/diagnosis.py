"""From one training to its verdict."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from tuiplay.checker.causes import ADVICE
from tuiplay.checker.scripts.acting import SUSPECTS, UNTESTED, Acting, judge_acting
from tuiplay.checker.scripts.blame import at_fault
from tuiplay.checker.scripts.findings import Finding, Slip
from tuiplay.checker.scripts.history import History
from tuiplay.checker.scripts.learning import judge_learning
from tuiplay.checker.scripts.reading import inverted_end
from tuiplay.checker.scripts.source import Source
from tuiplay.checker.scripts.structure import (
    Flaw,
    misplaced,
    out_of_step,
    outside_the_loop,
    stunted,
)
from tuiplay.checker.scripts.trainings import Candidate
from tuiplay.checker.verdict import Difference, Verdict
from tuiplay.scripts.steps import shown

EITHER_WAY = ("sarsa", "n-step-sarsa", "sarsa-lambda", "monte-carlo")
"""Rules whose updates are the same for costs as for rewards."""
ONE_STEP = ("sarsa", "q-learning", "expected-sarsa")


class Diagnosis(NamedTuple):
    verdict: Verdict
    found: Finding
    candidate: Candidate


def diagnose(file: str, against: str | None, candidates: Sequence[Candidate]) -> Diagnosis | None:
    """None if no table has an entry for each state and action. Only the likeliest can be wrong."""
    likeliest, first = candidates[0], None

    def refused(flaw: Flaw) -> Diagnosis:
        verdict = flawed(file, against, flaw, likeliest.source)
        return Diagnosis(verdict, Finding(False, settled=True), likeliest)

    if flaw := misplaced(likeliest) or outside_the_loop(likeliest) or stunted(likeliest):
        return refused(flaw)
    for candidate in chain.from_iterable(chain([each], each.parts()) for each in candidates):
        if history := candidate.history():
            if candidate is likeliest and (flaw := out_of_step(history, candidate)):
                return refused(flaw)
            with np.errstate(all="ignore"):
                found = judge_learning(history, against)
                # A flat row that no rule explains is more likely a log, or state values.
                if found.passed or not (first or (candidate.reshaped and found.passed is None)):
                    first = Diagnosis(
                        _verdict(file, against, found, history, candidate), found, candidate
                    )
            if found.passed is not None:
                break
    return first


def flawed(file: str, against: str | None, flaw: Flaw, source: Source) -> Verdict:
    words, quoted = (
        f"{ADVICE[flaw.cause]} {flaw.detail}",
        source.quote([flaw.line] if flaw.line else []),
    )
    return Verdict(file, against, False, 0, flaw.cause, words.strip(), **quoted)


def _verdict(
    file: str, against: str | None, found: Finding, h: History, candidate: Candidate
) -> Verdict:
    acting = judge_acting(h, candidate.lines) if found.rule else Acting()
    if acting.cause == "worst-action" and _learns_costs(found, h):
        acting = Acting(note="It seems to minimise costs, so its choices were not judged.")
    notes, cause, slip, detail = list(found.notes), found.cause, found.slip, found.detail
    if acting.cause and cause:
        notes.append(f"Also, {ADVICE[acting.cause]} {acting.detail}")
    elif acting.cause and found.passed:
        cause, detail = acting.cause, acting.detail
    elif found.passed and (found.algorithm, against) == ("q-learning", "double-q"):
        cause = "one-table"
    elif found.passed and against not in (None, found.algorithm):
        shorter = found.algorithm in ONE_STEP and against not in (*ONE_STEP, "double-q")
        cause, slip = found.instead or ("one-step-only" if shorter else "other-rule", None)
    if found.passed and not (cause or found.ends_seen):
        notes.append("No episode reached an end, so its last update was not tried.")
    notes += [acting.note] * bool(acting.note and not (cause and acting.note == UNTESTED))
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
        epsilon_estimated=acting.estimated,
    )
    if cause == acting.cause and acting.lines:
        lines = list(acting.lines)
    elif cause in SUSPECTS:
        lines = h.source.matching(SUSPECTS[cause], candidate.lines)
    elif cause == "inverted-end" and (inverted := inverted_end(h.moves, h.source)):
        lines = [inverted.line]
    else:
        lines = at_fault(candidate, slip.made, cause, detail) if slip else []
    return replace(verdict, **h.source.quote(lines))


def _learns_costs(found: Finding, h: History) -> bool:
    """With no max in its target, only its words or its world tell costs from rewards."""
    says = re.search(r"(?i)cost|penalt|minimi[sz]", h.source.text)
    charges = (h.R[~h.last] > 0).all() and ".make(" not in h.source.text  # CartPole's are rewards.
    return bool(
        (says or charges) and found.algorithm in EITHER_WAY and not (h.changed_to < 0).any()
    )


def _difference(h: History, slip: Slip, found: Finding) -> dict[str, Any]:
    t, (table, pair) = slip.step, divmod(slip.entry, h.size)
    before, got = h.value(np.array([slip.entry] * 2), np.array([slip.made, slip.made + 1])).tolist()
    ahead = h.row(h.S2[t : t + 1], np.array([slip.made]), table)[0]
    relevant = found.algorithm != "monte-carlo" and h.S2[t] and np.isfinite(ahead).any()
    return vars(
        Difference(
            {"alpha": found.alpha and found.alpha[0], "gamma": found.gamma},
            t + 1,
            shown(h.states[h.S[t]]),
            shown(h.actions[h.A[t]]),
            float(h.R[t]),
            shown(h.states[h.S2[t]] or h.moves[t].outcome.observation),
            shown(h.actions[h.A2[t]]) if h.A2[t] >= 0 else None,
            bool(h.terminated[t]),
            bool(h.last[t] and not h.terminated[t]),
            ahead[np.isfinite(ahead)].tolist() if relevant else [],
            h.tables[table].names[0],
            tuple(map(shown, (h.states[pair // h.width], h.actions[pair % h.width]))),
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
