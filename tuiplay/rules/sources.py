"""A rule's text: the files that it imports, the names that it uses, and its code."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from types import CodeType

from tuiplay.files import read_text

HOME = "tuiplay_rule"
"""The `__name__` of every module of a user's."""


@lru_cache(maxsize=32)  # Each learner has its own copy of a program.
def code_of(text: str, file: str) -> CodeType:
    tree = _Compilable().visit(ast.parse(text, file))
    return compile(ast.fix_missing_locations(tree), file, "exec", dont_inherit=True)


class _Compilable(ast.NodeTransformer):
    """Says two things in a way that means the same to Numba: `a ** b` becomes `_pow(a, b)`, and
    `super().act` becomes a property, `self._super_Mine_act`. And `a.rvs` becomes `_rvs(a)`."""

    def visit_Attribute(self, node: ast.Attribute) -> ast.AST:
        self.generic_visit(node)
        call = ast.Call(ast.Name("_rvs", ast.Load()), [node.value], [])
        drawing = node.attr == "rvs" and isinstance(node.ctx, ast.Load)
        return ast.copy_location(call, node) if drawing else node

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        call = ast.Call(ast.Name("_pow", ast.Load()), [node.left, node.right], [])
        return ast.copy_location(call, node) if isinstance(node.op, ast.Pow) else node

    def visit_ClassDef(self, node: ast.ClassDef) -> ast.AST:
        self.generic_visit(node)
        for method in [each for each in node.body if isinstance(each, ast.FunctionDef)]:
            for each in ast.walk(method) if method.args.args and not method.decorator_list else ():
                match each:
                    case ast.Attribute(ast.Call(ast.Name("super"), []), name) if name[0] != "_":
                        each.value = ast.Name(method.args.args[0].arg, ast.Load())
                        each.attr = f"_super_{node.name}_{name}"
                        above = f"{each.attr} = property(lambda self: super().{name})"
                        node.body += ast.parse(above).body
        return node


def candidates(stem: Path) -> tuple[str, str]:
    """The files that may hold a module, in Python's order."""
    return str(stem / "__init__.py"), f"{stem}.py"


def read_imports(name: str, source: str) -> dict[str, str]:
    """Every file beside `name` that an import statement reaches, whether it has run or not."""
    texts, due = {str(Path(name)): source}, [Path(name)]
    for file in due:
        for _, dotted, level in _imported(_nodes(texts[str(file)])):
            if level > len(file.parents) or (not level and dotted.split(".")[0] == "tuiplay"):
                continue
            stem = file.parents[level - 1] if level else due[0].parent
            for part in dotted.split("."):
                for each in candidates(stem := stem / part):
                    if each not in texts and Path(each).expanduser().is_file():
                        texts[each] = read_text(each, megabytes=1)
                        due.append(Path(each))
    return {str(file): texts[str(file)] for file in due[1:]}


@lru_cache(maxsize=32)
def used_names(*texts: str) -> frozenset[str]:
    """Names in full, as `numpy.random` for `np.random`. What no import explains starts with ?."""
    nodes = [node for text in texts for node in _nodes(text)]
    meanings = defaultdict(set)
    for alias, dotted, _ in _imported(nodes):
        meanings[alias].add(dotted if alias != dotted.split(".")[0] else alias)

    def spell(node: ast.AST | None) -> set[str]:
        match node:
            case ast.Name(name):
                return meanings[name] or {each[:-1] + name for each in meanings["*"]}
            case ast.Attribute(owner, name):
                return {f"{each}.{name}" for each in spell(owner) or "?"}
            case ast.Call(ast.Name(how) | ast.Attribute(_, how), [ast.Constant(str(name)), *_]):
                return {name} if how in ("__import__", "import_module") else set()
        return set()

    for node in nodes:
        match node:
            case ast.Assign([ast.Name(alias)], value) | ast.AnnAssign(ast.Name(alias), _, value):
                meanings[alias] |= spell(value)
    return frozenset().union(*map(spell, nodes))


@lru_cache(maxsize=32)
def rebinds(*texts: str) -> bool:
    """Whether it may give a new value to a variable outside a function, or hang one on it."""
    nodes = [node for text in texts for node in _nodes(text)]
    owners = {node.name for node in nodes if isinstance(node, ast.FunctionDef | ast.ClassDef)}
    owners |= {alias for alias, _, _ in _imported(nodes)} | {"cls"}
    for node in nodes:
        match node:
            case ast.Global() | ast.Nonlocal() | ast.Name("setattr" | "globals" | "vars"):
                return True
            case ast.Attribute(_, "__dict__") | ast.Attribute(ast.Call(), _, ast.Store()):
                return True
            case ast.Attribute(ast.Name(owner), _, ast.Store()) if owner in owners:
                return True
    return False


def _nodes(text: str) -> list[ast.AST]:
    try:
        return list(ast.walk(ast.parse(text)))
    except (SyntaxError, ValueError):  # Running the file will say so, with the line.
        return []


def _imported(nodes: list[ast.AST]) -> Iterator[tuple[str, str, int]]:
    """The name that each import binds, what it imports, and its number of leading dots."""
    for node in nodes:
        if isinstance(node, ast.Import):
            yield from ((a.asname or a.name.split(".")[0], a.name, 0) for a in node.names)
        elif isinstance(node, ast.ImportFrom):
            prefix = f"{node.module}." if node.module else ""
            yield from ((a.asname or a.name, prefix + a.name, node.level) for a in node.names)
