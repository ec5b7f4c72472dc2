"""A stage's explanation: of the experiment as it was set up, and then of what the reader made."""

from collections.abc import Sequence

import numpy as np

from tuiplay.experiments.result_charts import label_of
from tuiplay.experiments.results import Result
from tuiplay.lessons.facts import LearnerFacts, SweepFacts, difference
from tuiplay.lessons.lesson import Stage
from tuiplay.rules.setup import varied
from tuiplay.simulation.frame import Frame

WHOSE = "These figures are of the whole experiment as set up. Yours follow them."


def explain_run(stage: Stage, theirs: Sequence[Frame]) -> str:
    """It may run the experiment and the solver: call it off the UI's thread."""
    planned = stage.outcome
    text = _filled(stage.explain, planned)
    if len(theirs) == len(planned) and all(map(_same, theirs, planned)):
        return text
    groups = [theirs, *zip(theirs, planned, strict=False)]
    changed = dict.fromkeys(name for group in groups for name in varied([f.setup for f in group]))
    labels = [label_of(frame.setup, changed) for frame in theirs]
    if len(theirs) == 1:
        yours = [f"Your own run ({labels[0]}): {_filled(stage.yours or '{a.summary}', theirs)}"]
    else:
        yours = [
            f"Your own {letter} ({label}): {LearnerFacts(frame).summary}"
            for letter, label, frame in zip("ABCD", labels, theirs, strict=False)
        ]
        yours += [_filled(stage.yours, theirs)] * bool(stage.yours)
    return "\n\n".join([*[WHOSE] * ("{" in stage.explain), text.strip(), *yours])


def explain_sweep(stage: Stage, results: Sequence[Result]) -> str:
    facts = {
        letter: SweepFacts(
            [each for each in results if each.setup.algorithm is setup.algorithm],
            stage.sweep["setting"],
        )
        for letter, setup in zip("abcd", stage.setups(), strict=False)
    }
    return stage.explain.format(**facts)


def without_figures(stage: Stage, why: str) -> str:
    return "\n\n".join([why, *(part for part in stage.explain.split("\n\n") if "{" not in part)])


def _filled(template: str, frames: Sequence[Frame]) -> str:
    facts = dict(zip("abcd", map(LearnerFacts, frames), strict=False))
    return template.format(**facts, tables=difference(frames[0], frames[-1]))


def _same(a: Frame, b: Frame) -> bool:
    alike = a.steps == b.steps and a.setup.in_effect == b.setup.in_effect
    return alike and np.array_equal(a.q, b.q)
