"""Telling a rule file from a training script by its text, so that neither is run as the other."""

import ast

PARAMETERS = 7
"""Of `learn(agent, S, A, R, S2, terminated, truncated)`."""


def is_rule_file(tree: ast.Module) -> bool:
    """A rule waits for us to call its `learn`. A script steps a world, or calls its own."""
    nodes = list(ast.walk(tree))
    defined, steps = any(map(_could_be_learn, nodes)), any(map(_steps_a_world, nodes))
    if any(map(_imports_toolkit, nodes)):
        return defined or not steps
    return defined and not steps and not _calls_learn(tree)


def _could_be_learn(node: ast.AST) -> bool:
    match node:
        case ast.FunctionDef("learn", given):
            names = [each.arg for each in given.posonlyargs + given.args if each.arg != "self"]
            fits = len(names) - len(given.defaults) <= PARAMETERS <= len(names)
            return fits or bool(given.vararg) or names[:1] == ["agent"]
        case ast.Name("learn", ast.Store()) | ast.alias("learn", None) | ast.alias(_, "learn"):
            return True
    return False


def _steps_a_world(node: ast.AST) -> bool:
    match node:
        case ast.Call(ast.Attribute(owner, "step")):
            return getattr(owner, "id", "") != "self"
    return False


def _imports_toolkit(node: ast.AST) -> bool:
    return isinstance(node, ast.Import | ast.ImportFrom) and "tuiplay.engine" in ast.unparse(node)


def _calls_learn(node: ast.AST) -> bool:
    match node:
        case ast.FunctionDef("learn"):  # It may hand on to another of that name.
            return False
        case ast.Call(ast.Name("learn") | ast.Attribute(_, "learn")):
            return True
    return any(map(_calls_learn, ast.iter_child_nodes(node)))
