"""A copy of a lesson, with comments, for a lecturer to start from."""

import re

from tuiplay.files import read_text, require_new, write_text
from tuiplay.lessons import FILES
from tuiplay.lessons.reading import load_lesson

HEAD = """\
# A lesson for tuiplay. `tuiplay check` on this file prints it as a student gets it, and
# `tuiplay learn` gives it. docs/lessons.md has every key and fact.

"""
NOTES = {
    "[[stages]]": "Each stage asks for a prediction, runs an experiment and explains it.\n"
    'It is on the cliff, unless it has world = "NAME", a file beside this one, or a map.',
    "answer =": "The right choice, counted from 0.",
    "learners =": "Up to four, each with an algo from `tuiplay list` and any settings.",
    "episodes =": "The experiment pauses after so many.",
    "speed =": "Episodes a second.",
    "sweep =": "Every learner gets each of these values.",
    "then =": "What changes for each learner before more_episodes.",
    "task =": "Shown in a banner while it runs.",
    "explain =": "{a.name} is a fact about the first learner, and {b.name} about the second.\n"
    "Facts follow your changes to the experiment. The words around them do not.",
    "yours =": "Added if the student has changed something, with the facts of their learners.",
}


def write_lesson(path: str, origin: str) -> None:
    require_new(path)
    name = load_lesson(origin).name
    text = read_text(FILES.get(name, origin), megabytes=1)
    for opening, note in NOTES.items() if name in FILES else ():
        comment = "".join(f"# {line}\n" for line in note.splitlines())
        text = re.sub(rf"(?m)^(?={re.escape(opening)})", comment, text, count=1)
    write_text(path, HEAD * (name in FILES) + text)
