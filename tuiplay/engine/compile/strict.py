"""Compiles a user's function only if all that it does is known to match the interpreter.

The code then gives the same bits, or raises (see guards.py) so that the interpreter takes over.
"""

import dis
import math
import operator as op
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import FunctionType
from typing import Any

import numba
import numpy as np
from numba.core import ir
from numba.core.compiler import Compiler, DefaultPassBuilder
from numba.core.compiler_machinery import AnalysisPass, register_pass
from numba.core.typed_passes import NativeLowering, NopythonTypeInference
from numba.core.untyped_passes import ReconstructSSA
from numba.extending import overload

from tuiplay.engine.compile import alike, guards
from tuiplay.engine.compile.blocks import has_method
from tuiplay.engine.compile.guards import GuardedLowering, Operation, is_number, operation, plain

CODE = sys._getframe().f_code
types: Any = numba.types  # Its stubs lack most of the names.
KINDS = [types.boolean, types.uint32, types.uint64, types.int64, types.float64]
"""The numbers that may occur. Each can be stored as those after it."""
CONTAINERS = types.BaseTuple, types.List, types.RangeType, types.IteratorType, types.Pair
INERT = types.Record, types.Module, types.Callable, types.NoneType, types.SliceType, guards.UNSET
STATEMENTS = ir.Assign, ir.Branch, ir.Jump, ir.Return, ir.Del, ir.StaticRaise, ir.DynamicRaise
ON_ANYTHING = {bool, len, range, enumerate, zip, slice, op.not_, op.contains, "append", "copy"}
ON_NUMBERS = {
    *(*guards.ARITHMETIC, *guards.COMPARISONS, *guards.FINITE, *guards.ROUNDING, float, max, min),
    *(math.isnan, math.isinf, math.isfinite, math.fabs, np.sqrt, np.abs, np.isfinite),
    *(alike.exp, alike.log),
}
ON_ARRAYS = {op.add, op.sub, op.mul, op.truediv, op.neg, *guards.COMPARISONS}
ON_ONE_ARRAY = {
    *("argmax", "argmin", "any", "all", np.argmax, np.argmin, np.any, np.all, np.abs, np.sqrt),
    *(np.count_nonzero, np.flatnonzero, np.where, np.isfinite, np.copy, *guards.EXTREMES),
    *(alike.exp, alike.log),
}
MAKERS = {np.zeros, np.ones, np.full, np.zeros_like, np.ones_like, np.array}
ADVICE = {np.dot: "(a * b).sum()", np.empty: "np.zeros", np.power: "**", pow: "**", sum: "+="}


overload(alike.exp)(lambda x: (lambda x: np.exp(x)) if _item(x) in KINDS[-2:] else None)
overload(alike.log)(lambda x: (lambda x: np.log(x)) if _item(x) in KINDS[-2:] else None)


class Inexact(Exception):
    """Its message starts with the file and the line."""


def reason_for(error: BaseException, files: Iterable[str]) -> str:
    """Why compiling failed, and where in those files."""
    cause: BaseException | None = error
    while cause is not None and not isinstance(cause, Inexact):
        cause = cause.__cause__ or cause.__context__
    names = "|".join(re.escape(Path(each).name) for each in files)
    found = re.search(rf'\b({names})(?:", line | \()(\d+)', str(error))
    place = f"{found[1]}, line {found[2]}: " if found else ""
    return str(cause or f"{place}Numba cannot compile it")


class StrictCompiler(Compiler):  # type: ignore[misc]
    def compile_extra(self, function: FunctionType) -> Any:
        """From Python 3.12 a comprehension has a handler, which Numba may take for a `try`."""
        code = function.__code__
        if all(each.opname != "PUSH_EXC_INFO" for each in dis.get_instructions(code)):
            function.__code__ = code.replace(co_exceptiontable=b"")
        return super().compile_extra(function)

    def define_pipelines(self) -> list[Any]:
        pipeline = DefaultPassBuilder.define_nopython_pipeline(self.state)
        pipeline.add_pass_after(_NumberChoices, ReconstructSSA)
        pipeline.add_pass_after(_Check, NopythonTypeInference)
        pipeline.passes = [
            (GuardedLowering if step is NativeLowering else step, words)
            for step, words in pipeline.passes
        ]
        pipeline.finalize()
        return [pipeline]


@register_pass(mutates_CFG=False, analysis_only=False)
class _NumberChoices(AnalysisPass):  # type: ignore[misc]
    """In `agent.trace == "dutch"`, puts the word's place in the list of choices for the word."""

    _name = "number_choices"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        choices = {k: v for each in state.args for k, v in getattr(each, "choices", {}).items()}
        made = [s for block in state.func_ir.blocks.values() for s in block.find_insts(ir.Assign)]
        values = {each.target.name: each.value for each in made}
        for test in values.values():
            if (
                getattr(test, "op", "") == "binop"
                and test.fn in (op.eq, op.ne)
                and test.rhs.is_temp
            ):
                words = choices.get(_attribute(values[test.lhs.name]), ())
                if isinstance(word := values[test.rhs.name], ir.Const) and word.value in words:
                    word.value = words.index(word.value)
        return True


@register_pass(mutates_CFG=False, analysis_only=True)
class _Check(AnalysisPass):  # type: ignore[misc]
    _name = "strict_check"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: Any) -> bool:
        function = _Function(state)
        for statement in function.statements:
            for what in function.doubts(statement):
                place = f"{statement.loc.filename}, line {statement.loc.line}"
                raise Inexact(f"{place}: {what} may give another answer when compiled")
        state.metadata["merged"] = {name for name in function.values if function.op(name) == "phi"}
        state.metadata["whole"] = function.whole
        return False


class _Function:
    def __init__(self, state: Any) -> None:
        self.typemap, self.python = state.typemap, state.func_id.func
        self.statements = [each for block in state.func_ir.blocks.values() for each in block.body]
        self.values = {s.target.name: s.value for s in self.statements if isinstance(s, ir.Assign)}
        self.whole = self._find_whole()

    def kind(self, name: str) -> Any:
        return plain(self.typemap[name])

    def op(self, name: str) -> str:
        return str(getattr(self.values[name], "op", ""))

    def sources(self, name: str, through: Any) -> set[str]:
        """Where a value comes from, looking back through copies and the given operations."""
        found, due = set(), [name]
        for each in due:
            value = self.values[each]
            done = operation(value, self.typemap)
            if isinstance(value, ir.Var):
                parts = [value]
            elif self.op(each) in ("phi", "getiter", "iternext", "pair_first"):
                parts = value.list_vars()
            elif done and done.key in through:
                parts = done.operands
            else:
                found.add(each)
                continue
            due += {part.name for part in parts}.difference(due)
        return found

    def _find_whole(self) -> set[str]:
        """What may be an int to Python. `0 if done else 0.5` is always a float only to Numba."""
        whole = {name for name in self.values if isinstance(self.kind(name), types.Integer)}
        while True:
            before = len(whole)
            for name in self.values.keys() - whole:
                done = operation(self.values[name], self.typemap)
                closed = done and done.key in guards.ARITHMETIC - {op.truediv}
                inherited = done and closed and whole >= {each.name for each in done.operands}
                if inherited or whole & self.sources(name, {max, min}):
                    whole.add(name)
            if len(whole) == before:
                return whole

    def doubts(self, statement: Any) -> Iterator[str]:
        if isinstance(statement, ir.SetAttr):
            owner, name = self.kind(statement.target.name), statement.attr
            fixed = not isinstance(owner, types.Record) or name in getattr(owner, "constants", ())
            value = self.values[statement.value.name]
            if isinstance(kind := self.kind(statement.value.name), types.Array):
                in_place = self.op(statement.value.name) == "inplace_binop"
                origins = self.sources(value.lhs.name, ()) if in_place else ()
                if {_attribute(self.values[each]) for each in origins} != {name}:
                    yield f"replacing {name} (unlike {name}[:] = …)"
            elif fixed or not _fits(kind, owner.typeof(name)):
                yield f"storing this value in {name}"
        elif isinstance(statement, ir.SetItem | ir.StaticSetItem):
            value, target = (self.kind(v.name) for v in (statement.value, statement.target))
            if not _fits(
                _item(value), types.float64 if has_method(target, "put") else _item(target)
            ):
                yield "storing a number of another type"
            if isinstance(statement, ir.StaticSetItem) and has_method(target, "put"):
                yield "a constant index, with features,"
            yield from self._index(getattr(statement, "index_var", statement.index))
        elif not isinstance(statement, (*STATEMENTS, ir.PopBlock)):
            yield "print" if isinstance(statement, ir.Print) else "this statement"
        elif isinstance(statement, ir.Assign):
            yield from self._assignment(statement.target.name, statement.value)

    def _index(self, index: Any) -> Iterator[str]:
        kind = self.kind(index.name) if index else types.int64
        parts = kind if isinstance(kind, types.BaseTuple) else [kind]
        if not all(isinstance(part, types.Integer | types.SliceType) for part in parts):
            yield "an index that is not an integer or a slice"

    def _assignment(self, name: str, value: Any) -> Iterator[str]:
        kind, how = self.kind(name), self.op(name)
        if isinstance(value, ir.Arg):
            defaults = self.python.__defaults__ or ()
            if not all(each is None or isinstance(each, int | float | tuple) for each in defaults):
                yield "a default argument that can change"
        elif isinstance(kind, types.Dispatcher):
            if kind.dispatcher.py_func.__code__ in self.python.__code__.co_consts:
                yield "handing on an inner function"
        elif not _is_known(kind) or isinstance(value, ir.Yield):
            yield f"a value of type {kind}"
        if how == "phi" and isinstance(kind, types.Number):
            if types.boolean in {self.kind(each) for each in self.sources(name, ())}:
                yield "a variable that is now a bool and now a number"
        elif how in ("getitem", "static_getitem"):
            if how != "getitem" and has_method(self.kind(value.value.name), "get"):
                yield "a constant index, with features,"
            yield from self._index(value.index if how == "getitem" else value.index_var)
        elif (done := operation(value, self.typemap)) and not self._is_same(done, name):
            advice = f" (unlike {ADVICE[done.key]})" if done.key in ADVICE else ""
            yield done.name + advice if how == "call" else "this operator"

    def _is_same(self, done: Operation, result: str) -> bool:
        key, names = done.key, [each.name for each in done.operands]
        kinds, made = [self.kind(name) for name in names], self.kind(result)
        if key in (op.eq, op.ne, op.contains) and "unicode" in str(kinds):
            return False
        if done.trusted or key in ON_ANYTHING:
            return key != "append" or _fits(kinds[1], kinds[0].dtype)
        if key in (op.is_, op.is_not):
            return types.none in kinds
        if key in MAKERS:
            unsure = any(self.kind(n) == types.float64 and n in self.whole for n in names)
            return not (unsure or (isinstance(made.dtype, types.Integer) and not made.dtype.signed))
        if all(map(is_number, kinds)):
            if key in guards.POWERS and made == types.float64:  # See `alike.power`.
                ours = self.op(result) == "call" and key is not pow
                wholes = (self.values[n] for n in self.whole.intersection(names))
                return ours or all(isinstance(each, ir.Const) for each in wholes)
            if key in (op.neg, op.invert) and kinds[0] in (types.uint32, types.uint64):
                return False
            if set(kinds) == {types.boolean}:  # NumPy's True + True is True.
                return key in (op.and_, op.or_, op.xor, int, float, *guards.COMPARISONS)
            return key in ON_NUMBERS and (
                (key is not math.log and key is not round) or len(kinds) == 1
            )
        if len(kinds) == 1:
            first, item = kinds[0], _item(kinds[0])
            if key is sum:  # From 3.12 it compensates for rounding.
                return item == types.boolean or (
                    item == types.float64 and sys.version_info < (3, 12)
                )
            if key in (max, min):
                return is_number(item)
            if isinstance(first, types.Array) and (key in ON_ONE_ARRAY or key in guards.TOTALS):
                return key not in guards.TOTALS or first.ndim == 1
        if key is op.mul and isinstance(made, types.List):
            return True
        arrays = {_item(kind) for kind in kinds if isinstance(kind, types.Array)}
        # Numba does not see when the two sides of += overlap, so the right one must be new.
        if done.in_place and not (is_number(kinds[1]) or self.op(names[1]) == "binop"):
            return False
        wide = {types.float64} if done.in_place else {types.float64, types.int64}
        return key in ON_ARRAYS and set() < arrays <= wide and types.uint64 not in kinds


def _attribute(value: Any) -> str | None:
    return value.attr if getattr(value, "op", "") == "getattr" else None


def _item(kind: Any) -> Any:
    return plain(getattr(kind, "dtype", kind))


def _fits(kind: Any, slot: Any) -> bool:
    return kind in KINDS and slot in KINDS and KINDS.index(kind) <= KINDS.index(slot)


def _is_known(kind: Any) -> bool:
    if isinstance(kind, types.Number | types.Boolean | types.Array):
        return _item(kind) in KINDS
    return isinstance(kind, (*CONTAINERS, *INERT, types.UnicodeType))
