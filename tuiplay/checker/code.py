"""The text of the files that are checked: their numbers, and the lines to point at."""

import ast
import re
from collections.abc import Container, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

Line = tuple[str, int]
MOST_QUOTED = 4


class Code:
    def __init__(self, main: str, texts: Mapping[str, str]) -> None:
        self.main, self.texts = main, texts
        self.nodes = [(name, node) for name, text in texts.items() for node in _nodes(text)]
        self.numbers = numbers_among(node for _, node in self.nodes)

    def matching(
        self, pattern: str, among: Container[Line] | None = None, alone: bool = False
    ) -> list[Line]:
        """The first simple statement or test that has this pattern, comments aside. If it must be
        `alone`, there is none where several have it."""
        kinds = ast.Assign | ast.AugAssign | ast.Return | ast.Compare
        found = (((k, n.lineno), n) for k, n in self.nodes if isinstance(n, kinds))
        found = ((line, node) for line, node in found if among is None or line in among)
        lines = sorted({line for line, node in found if re.search(pattern, ast.unparse(node))})
        return [] if alone and lines[1:] else lines[:1]

    def feeding(self, line: Line, ran: Sequence[Line]) -> list[Line]:
        """A line, after those of `ran` that worked out the numbers that it uses."""
        found, wanted = [line], _names(self.statement(line))
        for earlier in reversed(ran):
            node = self.statement(earlier)
            if isinstance(node, ast.Assign | ast.AugAssign):
                name = getattr(target_of(node), "id", "")
                if name in wanted and not isinstance(node.value, ast.Name | ast.Attribute):
                    found.append(earlier)
                    wanted = wanted - {name} | _names(node.value)
                    wanted |= {name} if isinstance(node, ast.AugAssign) else set()
        starts = ((each[0], self.statement(each).lineno) for each in found)
        return list(dict.fromkeys(starts))[:MOST_QUOTED][::-1]

    def statement(self, line: Line) -> ast.stmt:
        """The innermost one that the line is part of."""
        around = (n for k, n in self.nodes if k == line[0] and isinstance(n, ast.stmt))
        return [n for n in around if n.lineno <= line[1] <= (n.end_lineno or 0)][-1]

    def quote(self, lines: Sequence[Line]) -> dict[str, Any]:
        """As fields of a `Verdict`. The last is the one at fault."""
        code = []
        for name, first in lines:
            node = self.statement((name, first))
            words = self.texts[name].split("\n")[first - 1].strip()
            if node.end_lineno != node.lineno and not hasattr(node, "body"):
                words = ast.unparse(node)
            code.append(f"{Path(name).name}, " * (name != self.main) + f"line {first}: {words}")
        return {"line": lines[-1][1] if lines else None, "code": code}


def numbers_among(nodes: Iterable[ast.AST]) -> list[float]:
    values = (node.value for node in nodes if isinstance(node, ast.Constant))
    return list(dict.fromkeys(v for v in values if isinstance(v, int | float) and v < 1e300))


def target_of(node: ast.Assign | ast.AugAssign) -> ast.expr:
    return node.targets[0] if isinstance(node, ast.Assign) else node.target


class _Unannotated(ast.NodeTransformer):
    """Makes `x: T = v` into `x = v`, and a bare `x: T` into `pass`."""

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.stmt:
        plain = ast.Assign([node.target], node.value) if node.value else ast.Pass()
        return ast.copy_location(plain, node)


def _nodes(text: str) -> list[Any]:
    try:
        return list(ast.walk(_Unannotated().visit(ast.parse(text))))
    except (SyntaxError, ValueError):  # An import that never ran.
        return []


def _names(node: ast.AST) -> set[str]:
    """Those that it reads, other than as an index."""
    if isinstance(node, ast.Subscript):
        return _names(node.value)
    below = map(_names, ast.iter_child_nodes(node))
    return {node.id} if isinstance(node, ast.Name) else set[str]().union(*below)
