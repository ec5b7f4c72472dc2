"""The script's text: its constants, and the lines to point at."""

import ast
import linecache
import re
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

from tuiplay.checker.scripts.recording import Line

MOST_QUOTED = 4


class Source:
    def __init__(self, main: str, files: Iterable[str]) -> None:
        self.main = main
        texts = {name: "".join(linecache.getlines(name)) for name in dict.fromkeys([main, *files])}
        self.files = set(texts)
        self.text = "\n".join(texts.values())
        self._nodes: list[tuple[str, Any]] = [
            (name, n) for name, text in texts.items() for n in ast.walk(ast.parse(text))
        ]
        self._statements = {
            (name, node.lineno): node
            for name, node in self._nodes
            if isinstance(node, ast.Assign | ast.AugAssign | ast.AnnAssign)
        }
        nodes = [node for _, node in self._nodes]
        self.constants = _numbers(nodes)
        self.compared = _numbers(
            side for n in nodes if isinstance(n, ast.Compare) for side in (n.left, *n.comparators)
        )
        self.defaults = _numbers(
            n.args[1]
            for n in nodes
            if isinstance(n, ast.Call) and getattr(n.func, "attr", "") == "get" and n.args[1:]
        )
        """What it gives to `get` for a missing entry."""

    def writer(self, ran: Collection[Line], names: Collection[str]) -> Line | None:
        """Which of these lines most likely wrote to the table that goes by these names."""

        def likelihood(line: Line) -> tuple[bool, bool, bool, int]:
            node = self._statements[line]
            target = _target(node)
            sums = isinstance(node, ast.AugAssign) or any(
                isinstance(each, ast.BinOp) for each in ast.walk(node)
            )
            indexed = isinstance(target, ast.Subscript)
            return _root(target) in names and (sums or indexed), indexed, sums, line[1]

        return max(self._statements.keys() & ran, key=likelihood, default=None)

    def maker(self, ran: Collection[Line], name: str) -> Line | None:
        """The first of these lines that assigns to that name, or else any that does."""
        lines = [line for line, node in self._statements.items() if _root(_target(node)) == name]
        whole = [line for line in lines if not self.writes(line, [name])]
        return min(whole, key=lambda line: (line not in ran, line), default=None)

    def writes(self, line: Line, names: Collection[str]) -> bool:
        target = _target(self._statements[line])
        return isinstance(target, ast.Subscript) and _root(target) in names

    def feeding(self, line: Line, ran: Collection[Line]) -> list[Line]:
        """A line, after those shortly before it that worked out the numbers that it uses."""
        found, wanted = [line], _numbers_read(self._statements[line])
        for number in range(line[1] - 1, line[1] - 25, -1):
            node = self._statements.get(earlier := (line[0], number))
            target = node and _target(node)
            needed = earlier in ran and isinstance(target, ast.Name) and target.id in wanted
            if node and needed and _works_out(node):
                found.append(earlier)
                wanted |= _numbers_read(node)
        return found[:MOST_QUOTED][::-1]

    def matching(self, pattern: str, ran: Collection[Line]) -> list[Line]:
        return [line for line in sorted(ran) if re.search(pattern, linecache.getline(*line))][:1]

    def quote(self, lines: Iterable[Line]) -> list[str]:
        quoted = []
        for name, first in lines:
            end = getattr(self._statements.get((name, first)), "end_lineno", first)
            text = " ".join(linecache.getline(name, k).strip() for k in range(first, end + 1))
            quoted.append(
                f"{'' if name == self.main else Path(name).name + ', '}line {first}: {text}"
            )
        return quoted

    def unseen(self, ran: Collection[Line], writers: Collection[Line | None]) -> Line | None:
        """A line that has not run, and that could be part of some other update."""
        spans = sorted(self._spans(ast.For | ast.While | ast.FunctionDef), key=lambda s: len(s[1]))
        around = ([each for each in spans if _inside(line, *each)] for line in writers if line)
        blocks = [each[0] for each in around if each]
        for name, node in self._nodes:
            if isinstance(node, ast.Assign | ast.AugAssign | ast.Return) and node.value:
                line, parts = (name, node.lineno), list(map(type, ast.walk(node.value)))
                if isinstance(node, ast.Return):
                    could = ast.Subscript in parts and "argm" not in ast.unparse(node)
                elif isinstance(_target(node), ast.Subscript):
                    could = ast.BinOp in parts
                else:
                    could = ast.Subscript in parts or ast.Call in parts
                    could = could and any(_inside(line, *block) for block in blocks)
                if could and line not in ran:
                    return line
        return None

    def share_a_loop(self, these: Collection[Line], those: Collection[Line]) -> bool:
        return any(
            all(any(_inside(line, *loop) for line in lines) for lines in (these, those))
            for loop in self._spans(ast.For | ast.While)
        )

    def _spans(self, kinds: Any) -> list[tuple[str, range]]:
        nodes = ((name, node) for name, node in self._nodes if isinstance(node, kinds))
        return [(name, range(node.lineno, node.end_lineno + 1)) for name, node in nodes]


def _inside(line: Line, name: str, numbers: range) -> bool:
    return line[0] == name and line[1] in numbers


def _numbers(nodes: Iterable[ast.AST]) -> list[float]:
    values = (node.value for node in nodes if isinstance(node, ast.Constant))
    return sorted(
        {float(each) for each in values if isinstance(each, int | float) and each < 1e300}
    )


def _works_out(node: ast.AST) -> bool:
    return any(isinstance(each, ast.BinOp | ast.Subscript) for each in ast.walk(node))


def _target(node: ast.Assign | ast.AugAssign | ast.AnnAssign) -> ast.expr:
    return node.targets[0] if isinstance(node, ast.Assign) else node.target


def _root(node: ast.expr) -> str:
    """`q` for `self.q[s][a]`."""
    while isinstance(node, ast.Subscript) or getattr(node, "attr", "") in ("loc", "at"):
        node = node.value  # type: ignore[attr-defined]
    return str(getattr(node, "id", getattr(node, "attr", "")))


def _numbers_read(node: ast.AST) -> set[str]:
    """The names in it, other than those that only index something."""
    if isinstance(node, ast.Subscript):
        return set()
    below = (_numbers_read(child) for child in ast.iter_child_nodes(node))
    return {node.id} if isinstance(node, ast.Name) else set[str]().union(*below)
