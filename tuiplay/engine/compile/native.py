"""Compiles the engine's own functions with Numba, and calls the result.

The entry point works on a copy of the state's block on its stack; with every call inlined, LLVM
then keeps the state in registers.
"""

import operator
import os
import pickle
import struct
import sys
import threading
import warnings
from collections.abc import Iterator
from functools import partial, reduce
from operator import attrgetter
from types import FunctionType, MethodType, ModuleType
from typing import Any

import llvmlite
import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, event, serialize, types
from numba.core.compiler import CompileResult
from numba.core.registry import cpu_target
from numba.extending import intrinsic

from tuiplay.engine.compile import blocks, cache, calling, guards, indexing, inlining, strict
from tuiplay.engine.compile.blocks import SLOT, WORD
from tuiplay.engine.compile.fingerprint import fingerprint, is_library, is_namespace, mentioned
from tuiplay.engine.compile.layout import SCALARS, Kernel, Layout, Order
from tuiplay.engine.compile.resting import rest
from tuiplay.engine.core.journal import is_aside
from tuiplay.engine.waiting import interruptibly

FORMATS = {bool: "?7x", int: "q", float: "d", MethodType: "q"}
SWITCHED_OFF = bool(numba.config.DISABLE_JIT)
COMPILER = fingerprint(
    sys._getframe().f_code,
    [each.CODE for each in (blocks, calling, guards, indexing, inlining, strict)],
    sys.version,
    [library.__version__ for library in (numba, llvmlite, np)],
    {k: v for k, v in os.environ.items() if k.startswith("NUMBA_") and k != "NUMBA_CACHE_DIR"},
)


class _Resting(event.Listener):  # type: ignore[misc]
    def on_start(self, _: Any) -> None:
        rest()

    on_end = on_start


event.register("numba:run_pass", _Resting())


def compile_order(order: Order) -> Kernel:
    """`task(state, learn)` as machine code, for any state with that layout."""
    paths, kinds = zip(*_leaves(order.layout), strict=True)
    packing = struct.Struct("=" + "".join(FORMATS.get(kind, "qqq") for kind in kinds))
    read, entry = attrgetter(*paths), _entry(order)

    def call(state: Any) -> None:
        words: list[Any] = []
        owners, values = {}, read(state)
        for path, kind, value in zip(paths, kinds, values, strict=True):
            if kind in SCALARS:
                owners[len(words)] = path
                words.append(value)
            elif kind is MethodType:
                words.append(id(value))
            else:
                words += (
                    np.asarray(value).__array_interface__["data"][0],
                    len(value),
                    value.shape[-1],
                )
        memory = np.frombuffer(bytearray(packing.pack(*words)), np.int64)
        if order.checked and threading.current_thread() is threading.main_thread():
            # A user's loop may never end. The thread keeps the memory that it works on alive.
            interruptibly(lambda: (entry(memory.ctypes.data), values), outlast=False)
        else:
            entry(memory.ctypes.data)
        for position, result in enumerate(packing.unpack(memory.data)):
            if result != words[position]:
                *parts, name = owners[position].split(".")
                setattr(reduce(getattr, parts, state), name, result)

    return call


def _leaves(layout: Layout, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, kind, *_ in layout.members:
        if isinstance(kind, Layout):
            yield from _leaves(kind, f"{prefix}{name}.")
        else:
            yield prefix + name, kind


def _entry(order: Order) -> Any:
    """From our own cache if it is there: Numba's watches one file, and trusts what it reads."""
    context, source = cpu_target.target_context, fingerprint(order)
    key = f"{source}-{fingerprint(COMPILER, context.codegen().magic_tuple())}"  # With the CPU.
    if data := cache.load(key):
        if order.checked:  # A user's code may call into all of Numba, which is slow to load.
            context.refresh()
        result = CompileResult._rebuild(context, *pickle.loads(data))
    else:
        result = _compile(order, f"entry_{source}")  # Symbols loaded from disk must not clash.
        if not result.library.has_dynamic_globals:  # Addresses hold in this process only.
            cache.save(key, serialize.dumps(result._reduce()))
    return lambda address: result.entry_point(address)


def _compile(order: Order, name: str) -> Any:
    cpu_target.target_context.refresh()
    jitted = partial(_jitted, checked=order.checked)
    block = blocks.block_type(order.layout, jitted, order.checked)

    def copy(builder: Any, source: Any, target: Any) -> None:
        cgutils.raw_memcpy(builder, target, source, WORD(block.size), 1)

    def to_stack(context: Any, address: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            local = cgutils.alloca_once(builder, ir.ArrayType(WORD, block.size // SLOT))
            copy(builder, builder.inttoptr(arguments[0], local.type), local)
            return builder.bitcast(local, context.get_value_type(block))

        return block(types.int64), generate

    def from_stack(context: Any, address: Any, state: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            copy(builder, arguments[1], builder.inttoptr(arguments[0], WORD.as_pointer()))

        return types.void(types.int64, block), generate

    scope = {"load": intrinsic(to_stack), "store": intrinsic(from_stack), "__name__": __name__}
    scope |= {"task": jitted(order.task), "learn": jitted(order.learn)}
    function = FunctionType(_template.__code__, scope)
    function.__qualname__ = name
    entry = _jit(function, nogil=all(kind is not MethodType for _, kind in _leaves(order.layout)))
    with warnings.catch_warnings(action="ignore", category=numba.NumbaWarning):
        entry.compile("void(int64)")
    return next(iter(entry.overloads.values()))


def _template(address: int) -> None:
    state = load(address)  # type: ignore[name-defined]  # noqa: F821
    task(state, learn)  # type: ignore[name-defined]  # noqa: F821
    store(address, state)  # type: ignore[name-defined]  # noqa: F821


def _jit(function: FunctionType, **options: Any) -> Any:
    # `_nrt` is a private option. Without it, counting references to arrays takes most of the time.
    usual = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
    return numba.njit(**usual | options)(function)


@intrinsic  # type: ignore[untyped-decorator]
def _left_out(context: Any, *arguments: Any) -> Any:
    signature = types.void(types.StarArgTuple.from_types(arguments))  # type: ignore[attr-defined]
    return signature, lambda context, *_: context.get_dummy_value()


_copies: dict[tuple[FunctionType, str, bool], Any] = {}


def _jitted(function: Any, checked: bool) -> Any:
    """A compiled copy of a function, in which the functions that it calls are compiled too."""
    if is_aside(function):
        return _left_out
    if not isinstance(function, FunctionType):
        raise TypeError("only a plain function can be compiled")
    own = not function.__module__.startswith("tuiplay.")
    # A copy freezes its globals, and a user's may differ from one program to the next.
    key = function, fingerprint(function) if own else "", checked
    if key not in _copies:
        scope = function.__globals__ | {"_pow": operator.pow}
        code, defaults, closure = function.__code__, function.__defaults__, function.__closure__
        options = {"forceinline": True, "no_cpython_wrapper": True, "boundscheck": checked}
        ours = {"pipeline_class": inlining.InlineOnlyCompiler}
        # A user's code may allocate, or divide by 0.
        theirs = {"pipeline_class": strict.StrictCompiler, "_nrt": True, "error_model": "python"}
        copy = FunctionType(code, scope, None, defaults, closure)
        _copies[key] = _jit(copy, **options, **(theirs if own else ours))
        _jit_within(scope, mentioned(code), checked)
    return _copies[key]


def _jit_within(scope: dict[str, Any], names: set[str], checked: bool) -> None:
    for name in names & scope.keys():
        value = scope[name]
        if isinstance(value, FunctionType) and not is_library(str(value.__module__)):
            scope[name] = _jitted(value, checked)
        elif value is operator.call and scope["__name__"].startswith("tuiplay."):
            scope[name] = calling.call
        elif is_namespace(value):  # toolkit.update, or BaseAgent.act
            scope[name] = ModuleType(f"{value.__name__}_{id(scope)}_{name}")
            vars(scope[name]).update({k: getattr(value, k) for k in names.intersection(dir(value))})
            _jit_within(vars(scope[name]), names - {name}, checked)
