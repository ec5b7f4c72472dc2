"""A rule's text: its numbers, and the lines to point at."""

import ast
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from types import FrameType
from typing import Any

from tuiplay.checker.rules.trials import Trial
from tuiplay.checker.verdict import Difference
from tuiplay.engine.core.algorithm import Algorithm

Line = tuple[str, int]
MOST_QUOTED = 4


class Text:
    def __init__(self, own: Algorithm) -> None:
        self.main, self._texts = own.name, {own.name: own.source or "", **own.imports}
        self._nodes = [(k, n) for k, text in self._texts.items() for n in _nodes(text)]
        values = [node.value for _, node in self._nodes if isinstance(node, ast.Constant)]
        self.numbers = list(dict.fromkeys(v for v in values if isinstance(v, int | float)))

    def matching(self, pattern: str) -> list[Line]:
        """The first simple statement or test that has this pattern, comments aside."""
        kinds = ast.Assign | ast.AugAssign | ast.AnnAssign | ast.Return | ast.Compare
        found = [(k, n) for k, n in self._nodes if isinstance(n, kinds)]
        return sorted((k, n.lineno) for k, n in found if re.search(pattern, ast.unparse(n)))[:1]

    def fixed_epsilon(self) -> float | None:
        """A number that is named as ε and never changed, or that a draw is compared with."""
        stored, found = 0, []
        for _, node in self._nodes:
            match node:
                case ast.Compare(ast.Call(), [ast.Lt() | ast.LtE()], [ast.Constant(float(value))]):
                    found += [value] * (value != 0.5)  # That is a coin.
                case ast.Assign([name], ast.Constant(float(value))) if _is_epsilon(name):
                    found.append(value)
                case ast.Name(_, ast.Store()) | ast.Attribute(_, _, ast.Store()):
                    stored += _is_epsilon(node)
        return found[0] if len(found) == 1 and stored <= 1 else None

    def writers(self, trial: Trial, wrong: Difference) -> list[Line]:
        """The line that wrote a wrong value, after those that fed it. The trial is run again."""
        ran, wrote = list[Line](), list[Line]()

        @contextmanager
        def tracing(agent: Any) -> Iterator[None]:
            value, active = wrong.before, list[Line]()

            def trace(frame: FrameType, event: str, _: object) -> Any:
                nonlocal value
                if frame.f_code.co_filename not in self._texts:
                    return None
                if (now := getattr(agent, wrong.table)[wrong.pair]) != value and active:
                    value, wrote[:] = now, self._feeding(active[-1], ran)
                ran.append(line := (frame.f_code.co_filename, frame.f_lineno))
                if event != "call":
                    active.pop()
                if event != "return":
                    active.append(line)
                return trace

            before = sys.gettrace()
            sys.settrace(trace if agent.steps == wrong.step else before)
            try:
                yield
            finally:
                sys.settrace(before)

        for _ in islice(trial.walk(tracing), wrong.step):
            pass
        return wrote

    def _feeding(self, line: Line, ran: list[Line]) -> list[Line]:
        found, wanted = [line], _names(self._statement(line))
        for earlier in reversed(ran):
            node = self._statement(earlier)
            if isinstance(node, ast.Assign | ast.AugAssign):
                target = node.targets[0] if isinstance(node, ast.Assign) else node.target
                plain = isinstance(node.value, ast.Name | ast.Attribute)
                if isinstance(target, ast.Name) and target.id in wanted and not plain:
                    found.append(earlier)
                    wanted = wanted - {target.id} | _names(node.value)
                    wanted |= {target.id} if isinstance(node, ast.AugAssign) else set()
        starts = ((each[0], self._statement(each).lineno) for each in found)
        return list(dict.fromkeys(starts))[:MOST_QUOTED][::-1]

    def _statement(self, line: Line) -> ast.stmt:
        """The innermost one that the line is part of."""
        around = (n for k, n in self._nodes if k == line[0] and isinstance(n, ast.stmt))
        return [n for n in around if n.lineno <= line[1] <= (n.end_lineno or 0)][-1]

    def quote(self, lines: list[Line]) -> dict[str, Any]:
        """As fields of a `Verdict`. The last is the one at fault."""
        code = []
        for name, first in lines:
            node = self._statement((name, first))
            words = self._texts[name].split("\n")[first - 1].strip()
            if node.end_lineno != node.lineno and not hasattr(node, "body"):
                words = ast.unparse(node)
            code.append(f"{Path(name).name}, " * (name != self.main) + f"line {first}: {words}")
        return {"line": lines[-1][1] if lines else None, "code": code}


def _nodes(text: str) -> list[ast.AST]:
    try:
        return list(ast.walk(ast.parse(text)))
    except (SyntaxError, ValueError):  # An import that never ran.
        return []


def _is_epsilon(node: ast.AST) -> bool:
    name = getattr(node, "id", getattr(node, "attr", ""))
    return name.lower() in ("eps", "epsilon", "ε")


def _names(node: ast.AST) -> set[str]:
    """Those that it reads, other than as an index."""
    if isinstance(node, ast.Subscript):
        return _names(node.value)
    below = map(_names, ast.iter_child_nodes(node))
    return {node.id} if isinstance(node, ast.Name) else set[str]().union(*below)
