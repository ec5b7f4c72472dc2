"""What a script's numbers leave open, and its text can settle."""

import ast
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from tuiplay.checker.code import Line
from tuiplay.checker.scripts.history import NAMES
from tuiplay.checker.scripts.recording import Move
from tuiplay.checker.scripts.source import Source
from tuiplay.scripts.variables import short_name

ONWARD = rf"(?i){NAMES['gamma']}|future|\bq\w*[\[.]|max\(.*\[|\]\.max|[(\[](next|new_?s|s2)"
"""What the value of S′ looks like in a sum."""


class Inverted(NamedTuple):
    line: Line
    rule: str
    """The one-step rule that the skipped code looks like."""
    gamma: float | None
    """If that code has it as a number."""


def inverted_end(moves: Sequence[Move], source: Source) -> Inverted | None:
    """A test that leaves out the value of S′ within an episode. A terminal state's values are
    mostly 0, so by its numbers such a script only ever has the reward for its target."""
    within = [move for move in moves[:200] if not (move.last or move.outcome.truncated)]
    flags = {
        short_name(name): value[0]
        for name, value in (within[0].after.items() if within else ())
        if value in ((0,), (1,)) and all(move.after.get(name, value) == value for move in within)
    }
    ran = frozenset[Line]().union(*(move.lines for move in within))
    for file, node in source.nodes:
        if (line := (file, getattr(node, "lineno", 0))) in ran and (code := _skipped(node, flags)):
            code = _sums([source.statement(line)]) if isinstance(node, ast.BinOp) else code
            return Inverted(line, _rule(code, source), _gamma(code))
    return None


def _rule(code: str, source: Source) -> str:
    """By that code, and by what works out the names in it that are no index."""
    code += "".join(
        ast.unparse(each.value)
        for _, each in source.nodes
        if isinstance(each, ast.Assign) and isinstance(name := each.targets[0], ast.Name)
        if re.search(rf"\b{name.id}\b(?![^\[]*\]|\[)", code)
    )
    if re.search(r"sum|dot|mean|expect|@", code):
        return "expected-sarsa"
    return "q-learning" if re.search(r"max|best", code) else "sarsa"


def _gamma(code: str) -> float | None:
    written = [] if re.search(NAMES["gamma"], code, re.I) else re.findall(r"\b0\.\d+", code)
    return max(map(float, written), default=None)


def _skipped(node: ast.AST, flags: dict[str, Any]) -> str:
    """What looks ahead, if with these flags it is multiplied by 0 or is the branch not taken."""
    taken = left = ""
    # The test is worked out from the flags alone. One that needs more is no test of the end.
    with suppress(Exception):
        match node:
            case ast.If(test, yes, no) | ast.IfExp(test, yes, no):
                taken, left = map(_sums, (yes, no) if _value(test, flags) else (no, yes))
            case ast.BinOp(one, ast.Mult(), other):
                flag = min(one, other, key=lambda side: len(re.findall(ONWARD, _sums(side))))
                left = "" if _value(flag, flags) else _sums(node)
    return left if len(re.findall(ONWARD, left)) > len(re.findall(ONWARD, taken)) else ""


def _value(test: ast.expr, flags: dict[str, Any]) -> Any:
    text = re.sub(r"\b[a-z]\w*\.", "", ast.unparse(test))
    return eval(text, {"__builtins__": {"int": int, "float": float, "bool": bool}}, flags)


def _sums(branch: Any) -> str:
    if isinstance(branch, ast.expr):
        return ast.unparse(branch)
    simple = (each for each in branch if isinstance(each, ast.Assign | ast.AugAssign | ast.Return))
    return "\n".join(ast.unparse(each.value) for each in simple if each.value)


def stays_at_one(source: Source) -> str | None:
    """The ε that it holds a random number to, if no line could make that anything but 1."""
    nodes = [node for _, node in source.nodes]
    scopes = [node for node in nodes if isinstance(node, ast.Module | ast.FunctionDef)]
    home = {node: scope for scope in scopes for node in ast.walk(scope)}
    shared = {
        n for node in nodes if isinstance(node, ast.Global | ast.Nonlocal) for n in node.names
    }
    stores = [
        node
        for node in nodes
        if isinstance(node, ast.arg | ast.FunctionDef)
        or isinstance(getattr(node, "ctx", None), ast.Store)
    ]
    given = [pair for node in nodes for pair in _given(node, scopes)]

    def is_one(node: ast.AST, depth: int = 0) -> bool:
        if not isinstance(node, ast.Name | ast.Attribute) or depth > 5:
            return isinstance(node, ast.Constant) and node.value == 1
        named = [each for each in stores if _name(each) == _name(node)]
        if isinstance(node, ast.Attribute):
            named = [each for each in named if not isinstance(each, ast.Name | ast.arg)]
        elif node.id not in shared:
            named = [each for each in named if not isinstance(each, ast.Attribute)]
            local = [each for each in named if home[each] is home[node]]
            named = local or [n for n in named if node in ast.walk(home[n])]
        values = [[value for target, value in given if target is each] for each in named]
        return bool(values) and all(v and all(is_one(x, depth + 1) for x in v) for v in values)

    tests = (node.test for node in nodes if isinstance(node, ast.If | ast.IfExp))
    draws = [test for test in tests if re.search(r"rand|uniform", ast.unparse(test))]
    sides = (side for test in draws for side in ast.iter_child_nodes(test))
    found = [side for side in sides if re.search(NAMES["epsilon"], _name(side).lower())]
    named = [test for test in draws if re.search(NAMES["epsilon"], ast.unparse(test).lower())]
    plain = found and all(isinstance(test, ast.Compare) for test in named)
    return ast.unparse(found[0]) if plain and all(map(is_one, found)) else None


def _name(node: ast.AST) -> str:
    return next((getattr(node, k) for k in ("id", "attr", "arg", "name") if hasattr(node, k)), "")


def _given(node: ast.AST, scopes: Sequence[ast.AST]) -> Iterator[tuple[ast.AST, ast.AST]]:
    """Each variable or parameter that this gives a value to, with the value."""
    match node:
        case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)):
            yield from zip(targets, values, strict=False)
        case ast.Assign([target], value):
            yield target, value
        case ast.arguments(args=names, defaults=values):
            yield from zip(names[::-1], values[::-1], strict=False)
        case ast.Call(callee, values, keywords):
            called = "__init__" if _name(callee)[:1].isupper() else _name(callee)
            for scope in scopes:
                if isinstance(scope, ast.FunctionDef) and scope.name == called:
                    names = [each for each in scope.args.args if each.arg != "self"]
                    yield from zip(names, values, strict=False)
                    yield from (
                        (n, k.value) for n in names for k in keywords if k.arg in (n.arg, None)
                    )
