"""A stage's explanation: of the experiment as it was set up, and then of what the reader made."""

from collections.abc import Sequence

import numpy as np

from tuiplay.experiments.result_charts import label_of
from tuiplay.experiments.results import Result
from tuiplay.lessons.facts import LearnerFacts, difference
from tuiplay.lessons.lesson import Stage, paragraphs
from tuiplay.lessons.sweep_facts import SweepFacts
from tuiplay.lessons.templates import filled, quoted
from tuiplay.rules.rivals import varied
from tuiplay.simulation.frame import Frame

WHOSE = "These figures are of the whole experiment as set up. Yours follow them."


def explain_run(stage: Stage, theirs: Sequence[Frame]) -> str:
    """It may run the experiment and the solver: call it off the UI's thread."""
    planned = stage.outcome
    text = filled(stage.explain, facts_of(planned))
    if len(theirs) == len(planned) and all(map(_same, theirs, planned)):
        return text
    groups = [theirs, *zip(theirs, planned, strict=False)]
    changed = dict.fromkeys(name for group in groups for name in varied([f.setup for f in group]))
    labels = [label_of(frame.setup, changed) for frame in theirs]
    if len(theirs) == 1:
        own = filled(stage.yours or "{a.summary}", facts_of(theirs), "–")
        yours = [f"Your own run ({labels[0]}): {own}"]
    else:
        yours = [
            f"Your own {letter} ({label}): {LearnerFacts(frame).summary}"
            for letter, label, frame in zip("ABCD", labels, theirs, strict=False)
        ]
        yours += [filled(stage.yours, facts_of(theirs), "–")] * bool(stage.yours)
    return "\n\n".join([*[WHOSE] * bool(quoted(stage.explain)), text.strip("\n"), *yours])


def explain_sweep(stage: Stage, results: Sequence[Result]) -> str:
    facts = {
        letter: SweepFacts(
            [each for each in results if each.setup.algorithm is setup.algorithm],
            stage.sweep["setting"],
        )
        for letter, setup in zip("abcd", stage.setups(), strict=False)
    }
    return filled(stage.explain, facts)


def without_figures(stage: Stage, why: str) -> str:
    plain = (filled(part, {}) for part in paragraphs(stage.explain) if not quoted(part))
    return "\n\n".join([why, *plain])


def facts_of(frames: Sequence[Frame]) -> dict[str, object]:
    facts = dict(zip("abcd", map(LearnerFacts, frames), strict=False))
    return {**facts, "tables": difference(frames[0], frames[-1])}


def _same(a: Frame, b: Frame) -> bool:
    alike = a.steps == b.steps and a.setup.in_effect == b.setup.in_effect
    return alike and np.array_equal(a.q, b.q)
