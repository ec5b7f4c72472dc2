"""The random draws behind a script's actions, by its text and by when each line ran.

Counting alone cannot tell a wrong draw from an ε that is near 1, or that differs by episode.
"""

import ast
import re
from typing import Any

from tuiplay.checker.code import Line, target_of
from tuiplay.checker.scripts.history import NAMES, History
from tuiplay.checker.scripts.source import root

EPSILON = rf"(?i){NAMES['epsilon']}"
POLICY = rf"{EPSILON}|exp\(|softmax"
ONE_NUMBER = r".*\b(rand|random|uniform|random_sample)\((0(\.0)?, 1(\.0)?)?\)"
FLOOR = r"(?i)[\w.]*eps\w* >=? ([\d.]+|[\w.]*(min|end|final)\w*)"
"""The test of whether ε is to fall further."""
CHANCES = r"(?i)prob|chance|weight|softmax|dist|^(p|pi|policy)(_|$)|_p$|^ps$"
"""Names for the probabilities of the actions."""


class Draws:
    def __init__(self, history: History) -> None:
        moves, self.source = history.moves, history.source
        self.within = frozenset[Line]().union(*{move.lines for move in moves if not move.last})
        """The lines that have run between two steps of an episode."""
        self.ran = history.runs
        self.always = {line for line, count in self.ran.items() if count > 0.95 * len(moves)}
        self.nodes: list[tuple[Line, Any]] = [
            ((file, node.lineno), node)
            for file, node in self.source.nodes
            if hasattr(node, "lineno")
        ]
        tests = ((line, node) for line, node in self.nodes if isinstance(node, ast.Compare))
        self.epsilon_tests = [each for each in tests if re.search(EPSILON, ast.unparse(each[1]))]
        self.kept = [
            (line, node)
            for line, node in self.nodes
            if isinstance(node, ast.Assign) and _draws(node.value) and root(node.targets[0])
        ]
        """Each assignment of a random number, or of a test of one."""

    def for_epsilon(self) -> set[Line]:
        """Those that draw a number to hold against something that is called ε."""
        tests = self.epsilon_tests
        tested = {root(side) for _, node in tests for side in (node.left, *node.comparators)}
        return {line for line, node in tests if _draws(node)} | {
            line for line, node in self.kept if root(node.targets[0]) in tested
        }

    def stale(self) -> list[Line]:
        """Those whose one number serves for all the steps of an episode."""
        read, written = (
            {root(n) for line, n in self.nodes if line in self.within and _has(n, kind)}
            for kind in (ast.Load, ast.Store)
        )
        return sorted(line for line, node in self.kept if root(node.targets[0]) in read - written)

    def unweighted(self) -> Line | None:
        """A draw among all alike that is made at every step, whatever ε is."""
        calls = [(line, n) for line, n in self.nodes if line in self.within and _chooses(n)]
        tests = (ast.unparse(node) for line, node in self.epsilon_tests if line in self.within)
        if any(_weighs(n) for _, n in calls) or not all(re.fullmatch(FLOOR, t) for t in tests):
            return None
        plain = (line for line, node in calls if node not in self.source.conditional)
        return min(self.always.intersection(plain), default=None)

    def unused_chances(self, draw: Line) -> Line | None:
        """Where it works out probabilities for that draw, if nothing reads them."""
        functions = (n for _, n in self.nodes if isinstance(n, ast.FunctionDef))
        policies = [
            rf"\b{each.name}\(" for each in functions if re.search(POLICY, ast.unparse(each))
        ]
        made = [
            (line, name)
            for line, node in self.nodes
            if isinstance(node, ast.Assign | ast.AugAssign) and line in self.ran
            if re.search(CHANCES, name := root(target_of(node))) or _builds_chances(node)
            if re.search("|".join([POLICY, *policies]), ast.unparse(node.value))
        ]
        return min((line for line, name in made if not self._is_read(name, draw)), default=None)

    def _is_read(self, name: str, draw: Line) -> bool:
        """Other than to build it, to count it, or by the draw, and before it gets another value."""
        own = [n for _, n in self.nodes if isinstance(n, ast.Assign) and _is(n.targets[0], name)]
        before = any(node.lineno < draw[1] for node in own)
        again = min((n.lineno for n in own if before and n.lineno > draw[1]), default=None)
        idle = {
            part
            for line, node in self.nodes
            if (isinstance(node, ast.Assign | ast.AugAssign) and root(target_of(node)) == name)
            or (isinstance(node, ast.Call) and root(node.func) == "len")
            or (line == draw and _chooses(node))
            for part in ast.walk(node)
        }
        return any(
            _has(node, ast.Load) and root(node) == name and node not in idle
            for line, node in self.nodes
            if not (again and line[0] == draw[0] and line[1] > again)
        )


def _draws(node: ast.AST) -> bool:
    """Whether it is one random number from 0 to 1, or a test of one."""
    if isinstance(node, ast.Compare):
        return any(map(_draws, (node.left, *node.comparators)))
    return isinstance(node, ast.Call) and bool(re.fullmatch(ONE_NUMBER, ast.unparse(node)))


def _chooses(node: ast.AST) -> bool:
    return isinstance(node, ast.Call) and root(node.func) in ("choice", "choices")


def _weighs(call: ast.Call) -> bool:
    """NumPy's third parameter is `replace`, and probabilities that are given there are lost."""
    named = {each.arg for each in call.keywords} & {"p", "weights", "cum_weights", None}
    return bool(named) or len(call.args) > (1 if root(call.func) == "choices" else 3)


def _builds_chances(node: ast.AST) -> bool:
    """As `A[best] += 1 - epsilon` does."""
    return isinstance(node, ast.AugAssign) and bool(re.search(r"1 - \S*eps", ast.unparse(node)))


def _is(node: ast.AST, name: str) -> bool:
    return isinstance(node, ast.Name) and node.id == name


def _has(node: ast.AST, context: type) -> bool:
    return isinstance(getattr(node, "ctx", None), context)
