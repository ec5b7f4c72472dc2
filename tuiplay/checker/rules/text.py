"""A rule's text: the ε that it fixes, and the line that wrote a value."""

import ast
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from types import FrameType
from typing import Any

from tuiplay.checker.code import Code, Line
from tuiplay.checker.rules.trials import Trial
from tuiplay.checker.verdict import Difference
from tuiplay.engine.core.algorithm import Algorithm


class Text(Code):
    def __init__(self, own: Algorithm) -> None:
        super().__init__(own.name, {own.name: own.source or "", **own.imports})

    def fixed_epsilon(self) -> float | None:
        """A number that is named as ε and never changed, or that a draw is compared with."""
        stored, found = 0, []
        for _, node in self.nodes:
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
                if frame.f_code.co_filename not in self.texts:
                    return None
                if (now := getattr(agent, wrong.table)[wrong.pair]) != value and active:
                    value, wrote[:] = now, self.feeding(active[-1], ran)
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


def _is_epsilon(node: ast.AST) -> bool:
    name = getattr(node, "id", getattr(node, "attr", ""))
    return name.lower() in ("eps", "epsilon", "ε")
