"""What a live function tells of itself: the names that it uses, and its text if that is known."""

import ast
import dis
import inspect
import textwrap
from collections.abc import Iterator
from types import CodeType, FunctionType
from typing import Any

LOADS = ("LOAD_GLOBAL", "LOAD_NAME", "LOAD_DEREF")
UNTELLING = ("EXTENDED_ARG", "RESUME")


def innermost(value: Any) -> Any:
    """The function inside a method, a property, a partial or a library's decorator."""
    for name in ("__func__", "fget", "func", "__wrapped__") * (not inspect.isfunction(value)):
        if inner := getattr(value, name, None):
            return innermost(inner)
    return value


def definition(value: Any) -> ast.FunctionDef | None:
    """Its `def`, if running that again gives the very same function."""
    function = innermost(value) if not getattr(value, "fset", None) else None
    if not isinstance(function, FunctionType) or set(function.__code__.co_freevars) - {"__class__"}:
        return None
    try:
        node = ast.parse(textwrap.dedent(inspect.getsource(function.__code__))).body[0]
        if not isinstance(node, ast.FunctionDef):
            return None
        for default in filter(None, (*node.args.defaults, *node.args.kw_defaults)):
            ast.literal_eval(default)
        owner = "class Owner:" if function.__code__.co_freevars else "if True:"
        again = compile(f"{owner}\n{textwrap.indent(ast.unparse(node), ' ')}", "", "exec")
    except (OSError, SyntaxError, ValueError, IndexError):
        return None
    # Its file may have been edited since, or it may have been wrapped or changed afterwards.
    same = any(_gist(each) == _gist(function.__code__) for each in codes(again))
    plain = function is value
    return (
        node
        if same and plain != bool(node.decorator_list) and not (plain and vars(value))
        else None
    )


def codes(code: CodeType) -> Iterator[CodeType]:
    """It, and all that are defined within it."""
    yield code
    for inner in code.co_consts:
        yield from codes(inner) if isinstance(inner, CodeType) else ()


def globals_used(code: CodeType, opnames: tuple[str, ...] = LOADS[:2]) -> list[str]:
    return [each.argval for each in dis.get_instructions(code) if each.opname in opnames]


def dotted_names(code: CodeType) -> Iterator[list[str]]:
    """Each of its own imports, and each name with the attributes that are taken of it."""
    chain: list[str] = []
    for each in dis.get_instructions(code):
        if chain and each.opname in ("LOAD_ATTR", "LOAD_METHOD", "IMPORT_FROM"):
            chain.append(each.argval)
        elif each.opname not in UNTELLING:
            yield from [chain] * bool(chain)
            imported = [f"__import__({each.argval!r})"] * (each.opname == "IMPORT_NAME")
            chain = [each.argval] if each.opname in LOADS else imported


def _gist(code: CodeType) -> list[Any]:
    """What it does, less the details that depend on the statements around it."""
    gist: list[Any] = []
    for each in dis.get_instructions(code):
        if isinstance(each.argval, CodeType):
            gist.append(_gist(each.argval))
        elif each.opcode in dis.hasjrel:
            gist.append(each.opname)
        elif each.opname not in (*UNTELLING, "PUSH_NULL"):
            gist.append((each.opname.replace("METHOD", "ATTR"), repr(each.argval)))
    return gist
