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
    for found in map(fields, verdicts):
        cells = (found[name] for name in COLUMNS)
        writer.writerow(inert(printable(c)) if isinstance(c, str) else c for c in cells)
    return text.getvalue()


def as_lines(verdicts: Sequence[Verdict]) -> list[str]:
    """A table, why each file that has no mark has none, and the totals."""
    rows = [["file", "verdict", "rule", "α", "γ", "ε", "cause"]]
    unmarked = []
    for each in verdicts:
        settings = ("" if x is None else f"{x:.3g}" for x in (each.alpha, each.gamma, each.epsilon))
        cause = f"{each.cause}{f', line {each.line}' * bool(each.line)}" * (each.word == "wrong")
        rows.append([printable(each.file), each.word, each.algorithm or "", *settings, cause])
        if each.word not in ("right", "wrong"):
            named = each.explanation.startswith(each.file)
            unmarked.append(f"{each.file}: " * (not named) + each.explanation)
    columns = [column for column in zip(*rows, strict=True) if any(column[1:])]
    widths = [max(map(len, column)) for column in columns]
    table = ["  ".join(map(str.ljust, row, widths)) for row in zip(*columns, strict=True)]
    counts = Counter(each.word for each in verdicts).most_common()
    totals = ", ".join(f"{count} {word}" for word, count in counts)
    return [*table, "", *unmarked, *[""] * bool(unmarked), f"{totals}."]
