"""The line at fault for a wrong update: often not the one that writes it, but one that feeds it."""

import ast
import re
from collections.abc import Collection

from tuiplay.checker.code import Line, target_of
from tuiplay.checker.scripts.history import NAMES
from tuiplay.checker.scripts.source import root
from tuiplay.checker.scripts.trainings import Candidate

LOOK_UP = "a value of the table, other than the one that is updated"
REWARD = r"\b(r\d?|\w*rew\w*|pay\w*)\b"
END = r"done|term|trunc|over\b|finish"
FEEDING = {
    "argmax-for-max": ["argmax", LOOK_UP],
    "missing-gamma": [NAMES["gamma"], LOOK_UP, REWARD],
    "wrong-return": [REWARD],
    "past-the-end": [LOOK_UP],
    "time-out-as-end": [END],
    "epsilon-not-divided": [NAMES["epsilon"], LOOK_UP],
    "wrong-probabilities": [NAMES["epsilon"], LOOK_UP],
    **dict.fromkeys(("same-action", "wrong-values", "one-table"), (LOOK_UP,)),
    **dict.fromkeys(("max-for-next-action", "sample-for-max", "mean-for-max"), (LOOK_UP,)),
}
"""What the line at fault has, the surest sign first. Of those that are left it is the latest."""
ELSEWHERE = {
    "ties-not-shared": r"1(\.0)? - [\w.]*eps",
    "trace-decay": r"\*= |^(\S+) = (\1 \*|.* \* \1$)",
    "last-visit": r"not in",
}
"""What it looks like, if it is no part of the update."""


def at_fault(candidate: Candidate, step: int, cause: str | None, detail: str) -> list[Line]:
    """For the update after that step. It comes last, after the lines that feed it."""
    source, names = candidate.source, {name for each in candidate.tables for name in each.names}
    if not (writer := candidate.writer(step)):
        return []
    ran = candidate.moves[step].lines if writer in candidate.moves[step].lines else candidate.lines
    if cause == "integer-table" and (maker := source.maker(ran, candidate.tables[0].names[0])):
        return [maker]
    if cause in ELSEWHERE and (found := source.matching(ELSEWHERE[cause], ran, alone=True)):
        return found

    def feeding(line: Line) -> list[Line]:
        near = (each for each in ran if each[0] == line[0] and 0 < line[1] - each[1] < 25)
        return source.feeding(line, sorted(near))

    def has(line: Line, sign: str) -> bool:
        if sign == LOOK_UP:
            own = _entries(target_of(source.statement(writer)), names)  # type: ignore[arg-type]
            return bool(_entries(source.statement(line), names) - own)
        return bool(re.search(sign, ast.unparse(source.statement(line)), re.I))

    suspects = feeding(writer)
    for sign in [REWARD] * ("reward" in detail) + [*FEEDING.get(cause or "", ())]:
        suspects = [line for line in suspects if has(line, sign)] or suspects
    return feeding(suspects[-1])


def _entries(node: ast.AST, names: Collection[str]) -> set[frozenset[str]]:
    """Those of the table that it names, each by its words: `Q[s][a]` is `Q[s, a]`."""
    if isinstance(node, ast.Subscript) and root(node) in names:
        return {frozenset(re.findall(r"\w+", ast.unparse(node)))}
    return {each for child in ast.iter_child_nodes(node) for each in _entries(child, names)}
