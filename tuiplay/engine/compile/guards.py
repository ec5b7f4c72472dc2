"""Makes compiled code raise wherever its numbers could part from the interpreter's."""

import math
import operator as op
import sys
from typing import Any, NamedTuple

import numba
import numpy as np
from llvmlite.ir import DoubleType, FunctionType, IntType
from numba.core import cgutils, ir
from numba.core.compiler_machinery import register_pass
from numba.core.lowering import Lower
from numba.core.typed_passes import NativeLowering

CODE = sys._getframe().f_code
types: Any = numba.types  # Its stubs lack most of the names.
FLOAT, WORD, BIT = DoubleType(), IntType(64), IntType(1)
EXACT = 2**53
"""Up to here every integer is a float too, and sums of two cannot overflow."""

POWERS = {op.pow, pow, math.pow}
ARITHMETIC = {
    *(op.add, op.sub, op.mul, op.truediv, op.floordiv, op.mod, op.neg, op.pos, op.invert, abs),
    *(op.and_, op.or_, op.xor, op.lshift, op.rshift, op.pow),
}
COMPARISONS = {op.lt, op.le, op.eq, op.ne, op.ge, op.gt}
FINITE = {math.sqrt, math.exp, math.log, math.log1p, math.sin, math.cos, math.tanh, math.pow}
"""Python raises where these would give NaN or infinity."""
ROUNDING = {int, round, math.floor, math.ceil}
EXTREMES = {"max", "min", np.max, np.min}
TOTALS = {"sum", "mean", np.sum, np.mean}
UNSET = types.UndefVar
"""From Python 3.12, what a comprehension's variable is before it and after it."""


class Operation(NamedTuple):
    key: Any
    """The function or operator, or the name of a method, whose object is the first operand."""
    operands: list[Any]
    in_place: bool = False
    trusted: bool = False
    """Whether it is compiled from a source of its own, or is one of the engine's intrinsics."""

    @property
    def name(self) -> str:
        return str(getattr(self.key, "__name__", self.key))


def operation(value: Any, typemap: Any) -> Operation | None:
    how = getattr(value, "op", None)
    if how == "unary":
        return Operation(value.fn, [value.value])
    if how in ("binop", "inplace_binop"):
        key = value.fn if how == "binop" else value.immutable_fn
        return Operation(key, [value.lhs, value.rhs], how != "binop")
    if how != "call":
        return None
    callee, operands = typemap[value.func.name], [*value.args, *dict(value.kws).values()]
    key = getattr(callee, "typing_key", callee)
    if isinstance(callee, types.BoundFunction):
        name = key[1] if isinstance(key, tuple) else str(key).rpartition(".")[2]
        return Operation(
            name, [value.func, *operands], False, isinstance(callee.this, types.Record)
        )
    ours = str(getattr(key, "__module__", "")).startswith("tuiplay.")
    trusted = ours or isinstance(callee, types.Dispatcher | types.NamedTupleClass)
    return Operation("a call with *" if value.vararg else key, operands, False, trusted)


def plain(kind: Any) -> Any:
    """The type of the value itself, be it a constant, perhaps None, or bound to a method."""
    if isinstance(kind, types.Omitted):
        return types.none
    if isinstance(kind, types.BoundFunction):
        return kind.this
    return types.unliteral(kind.type if isinstance(kind, types.Optional) else kind)


def is_number(kind: Any) -> bool:
    return isinstance(kind, types.Number | types.Boolean)


class _Guarded(Lower):  # type: ignore[misc]
    def pre_lower(self) -> None:
        super().pre_lower()
        merged = (name for name in self.metadata["merged"] if not self._is_unset(name))
        self.is_set = {name: cgutils.alloca_once(self.builder, BIT) for name in merged}

    def lower_inst(self, inst: Any) -> None:
        """Where branches meet, a variable may not have been set. Numba would read it as 0."""
        flags, build = self.is_set, self.builder
        if isinstance(inst, ir.Assign) and inst.target.name in flags:
            copied = isinstance(inst.value, ir.Var) and not self._is_unset(inst.value.name)
            source = flags.get(inst.value.name) if copied else None
            known = build.load(source) if source else BIT(copied)
            build.store(known, flags[inst.target.name])
        elif not isinstance(inst, ir.Del):
            for name in sorted(flags.keys() & {each.name for each in inst.list_vars()}):
                self._require(build.load(flags[name]))
        if not (
            isinstance(inst, ir.SetAttr) and isinstance(self.typeof(inst.value.name), types.Array)
        ):
            super().lower_inst(inst)  # An array was changed in place, as by `agent.Q *= x`.

    def _is_unset(self, name: str) -> bool:
        return isinstance(self.typeof(name), UNSET)

    def lower_expr(self, kind: Any, expr: Any) -> Any:
        done, build = operation(expr, self.fndesc.typemap), self.builder
        if not done or done.trusted or not done.operands:
            return super().lower_expr(kind, expr)
        key, names = done.key, [each.name for each in done.operands]
        kinds = [plain(self.typeof(name)) for name in names]
        if all(map(is_number, kinds)):
            return self._on_numbers(key, names, kinds, kind, expr)
        result = super().lower_expr(kind, expr)
        if key in TOTALS | EXTREMES:
            values = self.loadvar(names[0])
            size = self.context.make_array(kinds[0])(self.context, build, values).nitems
            if key in TOTALS and kind == types.float64:  # NumPy adds longer rows pairwise.
                self._require(build.icmp_signed("<", size, WORD(8)))
            elif kind == types.float64:
                with build.if_then(build.fcmp_ordered("==", result, FLOAT(0))):
                    signature = types.void(kinds[0])
                    self.context.compile_internal(build, _no_minus_zero, signature, [values])
        return result

    def _on_numbers(self, key: Any, names: Any, kinds: Any, kind: Any, expr: Any) -> Any:
        build, mixed = self.builder, len(set(kinds)) > 1
        integers = [n for n, k in zip(names, kinds, strict=True) if isinstance(k, types.Integer)]
        if key in ARITHMETIC or key in ROUNDING or mixed:
            for name in integers:
                limit = WORD(EXACT * (1 + plain(self.typeof(name)).signed))
                value = build.add(self._read(name), WORD(EXACT * plain(self.typeof(name)).signed))
                self._require(build.icmp_unsigned("<=", value, limit))
        if key in ROUNDING and not integers:
            self._require(self._within(self._read(names[0], types.float64), EXACT))
        if key in POWERS:
            power = self._power(*(self._read(name, types.float64) for name in names))
            if kind == types.float64:
                result = power
            else:
                self._require(build.icmp_signed(">=", self._read(names[1]), WORD(0)))
                self._require(self._within(power, EXACT))
        elif key in (op.lshift, op.rshift):
            value, shift = map(self._read, names)
            self._require(
                build.icmp_unsigned("<", shift, WORD(32 if kinds[0] == types.uint32 else 63))
            )
            if key is op.lshift:
                self._multiply(value, build.shl(WORD(1), shift))
        elif key is op.mul and kind != types.float64:
            self._multiply(*map(self._read, names))
        if key not in POWERS or kind != types.float64:
            result = super().lower_expr(kind, expr)
        if kind == types.uint64 and key in ARITHMETIC:
            self._require(build.icmp_signed(">=", result, WORD(0)))
        elif kind == types.float64 and (key in FINITE or key in POWERS):
            self._require(self._within(result, np.finfo(float).max))
        if kind == types.float64 and key in ARITHMETIC and self.metadata["whole"] >= set(names):
            # Python may be working in integers, which are exact and have no −0.
            for value in (result, *(self._read(name, kind) for name in names)):
                self._require(self._within(value, EXACT - 1))
            self._require(build.icmp_signed("!=", build.bitcast(result, WORD), WORD(-(2**63))))
        return result

    def _power(self, base: Any, exponent: Any) -> Any:
        """The C library's pow, which Python calls, and which LLVM must not rewrite as x × x."""
        build = self.builder
        function = cgutils.get_or_insert_function(
            build.module, FunctionType(FLOAT, [FLOAT] * 2), "pow"
        )
        call = build.call(function, [base, exponent])
        set.add(call.attributes, "nobuiltin")  # llvmlite's own `add` does not know this one.
        return call

    def _multiply(self, a: Any, b: Any) -> None:
        overflow = self.builder.extract_value(self.builder.smul_with_overflow(a, b), 1)
        self._require(self.builder.not_(overflow))

    def _read(self, name: str, kind: Any = types.int64) -> Any:
        return self.context.cast(self.builder, self.loadvar(name), self.typeof(name), kind)

    def _within(self, value: Any, limit: float) -> Any:
        size = self.builder.call(self.module.declare_intrinsic("llvm.fabs", [FLOAT]), [value])
        return self.builder.fcmp_ordered("<=", size, FLOAT(float(limit)))

    def _require(self, condition: Any) -> None:
        with self.builder.if_then(self.builder.not_(condition), likely=False):
            self.return_exception(ArithmeticError, ("only the interpreter can take this step",))


def _no_minus_zero(values: Any) -> None:
    """Which of 0.0 and −0.0 NumPy takes for the larger depends on the processor."""
    for value in values.flat:
        if value == 0 and math.copysign(1.0, value) < 0:
            raise ArithmeticError


@register_pass(mutates_CFG=True, analysis_only=False)
class GuardedLowering(NativeLowering):  # type: ignore[misc]
    _name = "guarded_lowering"
    lowering_class = _Guarded
