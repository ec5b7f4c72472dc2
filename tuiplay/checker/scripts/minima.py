"""The line that looks for the lowest of a table's values, however that is written."""

import ast
import re
from collections.abc import Collection

from tuiplay.checker.code import Line
from tuiplay.checker.scripts.source import Source, root

MINIMUM = r"(nan)?(a|arg|idx)?min"
SORTING = ("sorted", "sort", "argsort")


def minima(source: Source, table: Collection[str], ran: Collection[Line]) -> list[Line]:
    """Those that ran. The values may come through a variable or a function that reads them."""
    holders = set[str]()
    for _, node in source.nodes:
        match node:
            case ast.Assign([ast.Name(name)], value) | ast.For(ast.Name(name), value):
                holders |= {name} if _looks_up(value, table) else set()
            case ast.FunctionDef(name, body=[*_, ast.Return(ast.expr() as value)]):
                holders |= {name} if _looks_up(value, table) else set()

    def has_values(part: ast.AST) -> bool:
        return _looks_up(part, table) or not holders.isdisjoint(map(root, ast.walk(part)))

    found = (
        (file, node.lineno) for file, node in source.nodes if any(map(has_values, _searched(node)))
    )
    return sorted({line for line in found if line in ran})


def _searched(node: ast.AST) -> list[ast.AST]:
    """What it takes the lowest of, if it does."""
    match node:
        case ast.Call(ast.Name("min"), [_, _, *_]):  # That is usually a cap.
            return []
        case ast.Call(callee) if re.fullmatch(MINIMUM, root(callee)):
            return [node]
        case ast.Subscript(ast.Call(callee) as call, ast.Constant(0)) if root(callee) in SORTING:
            return [] if re.search(r"reverse=|-", ast.unparse(call)) else [call]
        case ast.Assign([ast.Name() as kept], ast.Call(ast.Name("min"), [one, other])):
            return [b for a, b in ((one, other), (other, one)) if _same(a, kept)]
        case ast.If(ast.Compare(new, [ast.Lt() | ast.LtE()], [kept]), body) | ast.If(
            ast.Compare(kept, [ast.Gt() | ast.GtE()], [new]), body
        ):
            return [new] if any(_gives(each, kept, new) for each in body) else []
    return []


def _gives(statement: ast.AST, name: ast.AST, value: ast.AST) -> bool:
    match statement:
        case ast.Assign([ast.Tuple(names)], ast.Tuple(values)):
            return any(
                _same(a, name) and _same(b, value) for a, b in zip(names, values, strict=False)
            )
        case ast.Assign([target], given):
            return _same(target, name) and _same(given, value)
    return False


def _same(one: ast.AST, other: ast.AST) -> bool:
    return ast.unparse(one) == ast.unparse(other)


def _looks_up(node: ast.AST, table: Collection[str]) -> bool:
    """A row or an entry. The lowest of the whole table chooses no action."""
    return any(
        root(each.value) in table
        for each in ast.walk(node)
        if isinstance(each, ast.Subscript)
        or (isinstance(each, ast.Attribute) and each.attr == "get")
    )
