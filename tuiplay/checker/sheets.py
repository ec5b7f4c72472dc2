"""Many verdicts as rows, CSV or JSON."""

import csv
import io
from collections import Counter
from collections.abc import Sequence
from typing import Any

from tuiplay.checker.verdict import Verdict

COLUMNS = (
    "file",
    "verdict",
    "algorithm",
    "alpha",
    "gamma",
    "epsilon",
    "cause",
    "line",
    "explanation",
    "notes",
    "epsilon_estimated",
)


def printable(text: str) -> str:
    """A file's name or message must not move the cursor, or start a row."""
    return "".join(each if each.isprintable() else " " for each in text)


def fields(verdict: Verdict) -> dict[str, Any]:
    return vars(verdict) | {"verdict": verdict.word}


def as_json(verdicts: Sequence[Verdict], several: bool) -> str:
    from tuiplay.experiments.export import strict_json

    results = [fields(each) for each in verdicts]
    return strict_json({"results": results} if several else results[0])


def as_csv(verdicts: Sequence[Verdict]) -> str:
    from tuiplay.experiments.export import inert

    writer = csv.writer(text := io.StringIO(), lineterminator="\n")
    writer.writerow(COLUMNS)
    for each in verdicts:
        found = fields(each) | {"notes": " ".join(each.notes)}
        cells = (found[name] for name in COLUMNS)
        writer.writerow(inert(printable(c)) if isinstance(c, str) else c for c in cells)
    return text.getvalue()


def as_lines(verdicts: Sequence[Verdict]) -> list[str]:
    """A table, why each file that has no mark has none, the notes, and the totals."""
    rows = [["file", "verdict", "rule", "α", "γ", "ε", "cause"]]
    remarks = []
    for each in verdicts:
        epsilon = _number(each.epsilon, each.epsilon_estimated)
        settings = _number(each.alpha), _number(each.gamma), epsilon
        cause = f"{each.cause}{f', line {each.line}' * bool(each.line)}" * (each.word == "wrong")
        rows.append([printable(each.file), each.word, each.algorithm or "", *settings, cause])
        if each.word not in ("right", "wrong"):
            named = each.explanation.startswith(each.file)
            remarks.append(f"{each.file}: " * (not named) + each.explanation)
        remarks += (f"{each.file}: Note: {note}" for note in each.notes)
    columns = [column for column in zip(*rows, strict=True) if any(column[1:])]
    widths = [max(map(len, column)) for column in columns]
    table = ["  ".join(map(str.ljust, row, widths)) for row in zip(*columns, strict=True)]
    counts = Counter(each.word for each in verdicts).most_common()
    totals = ", ".join(f"{count} {word}" for word, count in counts)
    return [*table, "", *remarks, *[""] * bool(remarks), f"{totals}."]


def _number(value: float | None, estimated: bool = False) -> str:
    return "" if value is None else f"≈{value:.2g}" if estimated else f"{value:.3g}"
