"""A script's text: which line writes its table, and which lines have yet to run."""

import ast
import linecache
import re
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from typing import Any

from tuiplay.checker.code import Code, Line, numbers_among, target_of


class Source(Code):
    def __init__(self, main: str, files: Iterable[str]) -> None:
        super().__init__(main, {name: "".join(linecache.getlines(name)) for name in (main, *files)})
        self.text = "\n".join(self.texts.values())
        self._statements = {
            (name, node.lineno): node
            for name, node in self.nodes
            if isinstance(node, ast.Assign | ast.AugAssign)
        }
        nodes = [node for _, node in self.nodes]
        self.compared = numbers_among(
            side for n in nodes if isinstance(n, ast.Compare) for side in (n.left, *n.comparators)
        )
        self.defaults = numbers_among(
            n.args[1]
            for n in nodes
            if isinstance(n, ast.Call) and getattr(n.func, "attr", "") == "get" and n.args[1:]
        )
        """What it gives to `get` for a missing entry."""
        self.sums = "\n".join(map(ast.unparse, self._statements.values()))
        """Its assignments, each written in the one plain way."""
        carried = re.findall(
            r"(?m)^(\w+) = (?=.* \+ ).*?(?:(0\.\d+) \* \1|\1 \* (0\.\d+))\b", self.sums
        )
        self.discounts = [float(before or after) for _, before, after in carried]
        """As in `G = R + 0.9 * G`. A mistaken return may fit any γ, and then this is the one."""

    def writer(self, ran: Collection[Line], names: Collection[str]) -> Line | None:
        """Which of these lines most likely wrote to the table that goes by these names."""

        def likelihood(line: Line) -> tuple[bool, bool, bool, int]:
            node = self._statements[line]
            target = target_of(node)
            sums = isinstance(node, ast.AugAssign) or any(
                isinstance(each, ast.BinOp) for each in ast.walk(node)
            )
            indexed = isinstance(target, ast.Subscript)
            return root(target) in names and (sums or indexed), indexed, sums, line[1]

        return max(self._statements.keys() & ran, key=likelihood, default=None)

    def maker(self, ran: Collection[Line], name: str) -> Line | None:
        """The first of these lines that assigns to that name, or else any that does."""
        lines = [line for line, node in self._statements.items() if root(target_of(node)) == name]
        whole = [line for line in lines if not self.writes(line, [name])]
        return min(whole, key=lambda line: (line not in ran, line), default=None)

    def writes(self, line: Line, names: Collection[str]) -> bool:
        target = target_of(self._statements[line])
        return isinstance(target, ast.Subscript) and root(target) in names

    def unseen(self, ran: Collection[Line], writers: Collection[Line | None]) -> Line | None:
        """A line that has not run, and that could be part of some other update."""
        blocks = self._blocks(writers)
        for name, node in self.nodes:
            if isinstance(node, ast.Assign | ast.AugAssign | ast.Return) and node.value:
                line, parts = (name, node.lineno), list(map(type, ast.walk(node.value)))
                if isinstance(node, ast.Return):
                    could = ast.Subscript in parts and "argm" not in ast.unparse(node)
                elif isinstance(target_of(node), ast.Subscript):
                    could = ast.BinOp in parts
                else:
                    could = ast.Subscript in parts or ast.Call in parts
                    could = could and any(_inside(line, *block) for block in blocks)
                if could and line not in ran:
                    return line
        return None

    @cached_property
    def switches(self) -> dict[str, Line]:
        """The names that choose between two values of a table within one line."""
        return {
            getattr(each, "id", getattr(each, "attr", "")): (name, node.lineno)
            for name, node in self.nodes
            if isinstance(node, ast.IfExp) and "rand" not in ast.unparse(node)
            if all(ast.Subscript in map(type, ast.walk(side)) for side in (node.body, node.orelse))
            for each in ast.walk(node.test)
            if isinstance(each, ast.Name | ast.Attribute)
        }

    @cached_property
    def conditional(self) -> set[ast.AST]:
        """All that is part of an `if`, other than the one for `__main__`."""
        forks = (node for _, node in self.nodes if isinstance(node, ast.If | ast.IfExp))
        parts = (
            n for fork in forks if "__name__" not in ast.dump(fork.test) for n in ast.walk(fork)
        )
        return {each for each in parts if isinstance(each, ast.stmt | ast.expr)}

    def _blocks(self, lines: Collection[Line | None]) -> list[tuple[str, range]]:
        """The innermost loop or function around each."""
        spans = sorted(self._spans(ast.For | ast.While | ast.FunctionDef), key=lambda s: len(s[1]))
        around = ([each for each in spans if _inside(line, *each)] for line in lines if line)
        return [each[0] for each in around if each]

    def share_a_loop(self, these: Collection[Line], those: Collection[Line]) -> bool:
        return any(
            all(any(_inside(line, *loop) for line in lines) for lines in (these, those))
            for loop in self._spans(ast.For | ast.While)
        )

    def leaves_episodes(self, site: Sequence[Line], ran: Collection[Line]) -> bool:
        """Whether these lines left the loop over episodes: the second around the step at `site`."""
        loops = self._spans(ast.For | ast.While | ast.ListComp | ast.GeneratorExp)[::-1]
        around = [(k, loop) for k, at in enumerate(site) for loop in loops if _inside(at, *loop)]
        functions = self._spans(ast.FunctionDef)

        def home(line: Line) -> tuple[str, list[bool]]:
            return line[0], [_inside(line, *each) for each in functions]

        outside = ((k, line) for k, loop in around[1:2] for line in ran if not _inside(line, *loop))
        return any(line in site[k:] or home(line) == home(site[k]) for k, line in outside)

    def _spans(self, kinds: Any) -> list[tuple[str, range]]:
        nodes = ((name, node) for name, node in self.nodes if isinstance(node, kinds))
        return [(name, range(node.lineno, node.end_lineno + 1)) for name, node in nodes]


def _inside(line: Line, name: str, numbers: range) -> bool:
    return line[0] == name and line[1] in numbers


def root(node: ast.AST) -> str:
    """`q` for `self.q[s][a]`."""
    while isinstance(node, ast.Subscript) or getattr(node, "attr", "") in ("loc", "at"):
        node = node.value  # type: ignore[attr-defined]
    return str(getattr(node, "id", getattr(node, "attr", "")))
