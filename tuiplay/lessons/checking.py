"""Running a lesson without a screen. `tuiplay check` starts this as it does `checker.child`."""

import sys
from collections.abc import Callable

from tuiplay.checker.child import main
from tuiplay.checker.verdict import Verdict
from tuiplay.experiments.jobs import Job
from tuiplay.lessons.explaining import explain_run, explain_sweep
from tuiplay.lessons.lesson import Stage, paragraphs
from tuiplay.lessons.reading import load_lesson
from tuiplay.lessons.source import Source


def examine(file: str, tell: Callable[[Verdict, bool], None]) -> None:
    lesson, told = load_lesson(file), list[dict[str, object]]()
    for k, stage in enumerate(lesson.stages, 1):
        late = f"Stage {k} did not finish in time."
        tell(Verdict(file, cause="timeout", explanation=late, stages=told), False)
        with Source(file).at(k, "explain"):
            explanation = "\n\n".join(paragraphs(_explanation(stage)))
        ask, task = (" ".join(text.split()) for text in (stage.ask, stage.task))
        asked = {"ask": ask, "choices": stage.choices, "answer": stage.answer, "task": task}
        told.append({**asked, "explanation": explanation})
    tell(Verdict(file, passed=True, stages=told), True)


def _explanation(stage: Stage) -> str:
    if stage.sweep:
        return explain_sweep(stage, [*Job(stage.plan()).run()])
    return explain_run(stage, stage.outcome)


if __name__ == "__main__":
    main(sys.argv[1], None, lambda tell, _: examine(sys.argv[1], tell))
