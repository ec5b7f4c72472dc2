"""Compiles the engine's own functions with Numba. The only file that knows Numba.

A state dataclass crosses into compiled code as one block of 8-byte slots, which Numba sees as a
record with the same attribute names. Fixed fields are constants of the record's type, so features
that are off drop out. The entry point works on a copy of the block on its stack; with every call
inlined, LLVM then keeps the state in registers.
"""

import hashlib
import os
import pickle
import struct
import sys
import warnings
from collections.abc import Callable
from dataclasses import is_dataclass
from functools import reduce
from operator import attrgetter
from types import FunctionType, SimpleNamespace
from typing import Any

import llvmlite
import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, serialize, types
from numba.core.caching import NullCache
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler, CompileResult
from numba.core.datamodel.models import RecordModel
from numba.extending import intrinsic, lower_getattr_generic, register_model
from numba.np.arrayobj import populate_array, record_getattr

from tuiplay.engine import cache
from tuiplay.engine.algorithm import Algorithm
from tuiplay.engine.fingerprint import fingerprint, mentioned
from tuiplay.engine.journal import is_aside
from tuiplay.engine.storage import is_fixed, leaves, stored_fields

SLOT = 8
WORD = ir.IntType(64)
SCALARS = {bool: (types.boolean, "?7x"), int: (types.int64, "q"), float: (types.float64, "d")}
SWITCHED_OFF = bool(numba.config.DISABLE_JIT)
COMPILER = fingerprint(
    sys._getframe().f_code,  # This file, as it was imported.
    sys.version,
    [library.__version__ for library in (numba, llvmlite, np)],
    {k: v for k, v in os.environ.items() if k.startswith("NUMBA_") and k != "NUMBA_CACHE_DIR"},
)


def compile_task(
    task: Callable[..., None], state: Any, algorithm: Algorithm
) -> Callable[[Any], None]:
    """`task(state, algorithm.learn)` as machine code, for states with the same Fixed fields."""
    paths = [path for path, _, _ in leaves(state)]
    read = attrgetter(*paths)
    kinds = [type(value) for value in read(state)]
    layout = struct.Struct("=" + "".join(SCALARS[k][1] if k in SCALARS else "qq" for k in kinds))
    entry = _entry(task, algorithm, _block_type(state))

    def call(state: Any) -> None:
        words: list[Any] = []
        owners = {}
        for path, kind, value in zip(paths, kinds, read(state), strict=True):
            if kind in SCALARS:
                owners[len(words)] = path
                words.append(value)
            else:
                words += np.asarray(value).ctypes.data, len(value)
        memory = np.frombuffer(bytearray(layout.pack(*words)), np.int64)
        entry(memory.ctypes.data)
        for position, result in enumerate(layout.unpack(memory.data)):
            if result != words[position]:
                *parts, name = owners[position].split(".")
                setattr(reduce(getattr, parts, state), name, result)

    return call


class _Block(types.Record):
    """A record that may hold arrays (as address and length) and constants."""

    def __init__(self, members: Any, size: int, constants: dict[str, Any]) -> None:
        self.constants = constants  # The value of a Fixed field; the row shape of an array.
        super().__init__(members, size, aligned=True)
        digest = hashlib.sha256(f"{self.name}{constants}".encode()).hexdigest()
        self.name = f"State_{digest[:20]}"

    @property
    def key(self) -> str:
        return str(self.name)

    @property
    def mangling_args(self) -> Any:
        return self.name, ()

    @property
    def dtype(self) -> Any:
        return np.dtype((np.void, self.size))

    def can_convert_to(self, context: Any, other: Any) -> None:
        """Never: code compiled for one set of constants is wrong for another."""


def _read_attribute(context: Any, builder: Any, block: Any, pointer: Any, name: str) -> Any:
    kind = block.typeof(name)
    if not isinstance(kind, types.Array):
        if name in block.constants:
            return context.get_constant(kind, block.constants[name])
        return record_getattr(context, builder, block, pointer, name)

    def member(offset: int, of: Any) -> Any:
        return builder.load(cgutils.get_record_member(builder, pointer, offset, of))

    values, offset = context.make_array(kind)(context, builder), block.offset(name)
    row, item = block.constants[name], np.dtype(str(kind.dtype)).itemsize
    populate_array(
        values,
        data=member(offset, values.data.type),
        shape=[member(offset + SLOT, WORD), *map(WORD, row)],
        strides=[WORD(item * width) for width in (*row, 1)],
        itemsize=item,
        meminfo=None,
    )
    return values._getvalue()


register_model(_Block)(RecordModel)
lower_getattr_generic(_Block)(_read_attribute)


def _block_type(state: Any) -> Any:
    members, constants, offset = [], {}, 0
    for field in stored_fields(state):
        value = getattr(state, field.name)
        if is_dataclass(value):
            kind = _block_type(value)
            size = kind.size
        elif type(value) in SCALARS:
            kind, size = SCALARS[type(value)][0], SLOT
            if is_fixed(field):
                constants[field.name] = value
        else:
            kind = types.Array(numba.from_dtype(np.asarray(value).dtype), value.ndim, "C")
            size, constants[field.name] = 2 * SLOT, value.shape[1:]
        members.append((field.name, {"type": kind, "offset": offset}))
        offset += size
    return _Block(members, offset, constants)


def _copy(builder: Any, block: Any, source: Any, target: Any) -> None:
    cgutils.raw_memcpy(builder, target, source, WORD(block.size), 1)


def _entry(task: Any, algorithm: Algorithm, block: Any) -> Any:
    checked = algorithm.source is not None

    def to_stack(context: Any, address: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            local = cgutils.alloca_once(builder, ir.ArrayType(WORD, block.size // SLOT))
            _copy(builder, block, builder.inttoptr(arguments[0], local.type), local)
            return builder.bitcast(local, context.get_value_type(block))

        return block(types.int64), generate

    def from_stack(context: Any, address: Any, state: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            _copy(builder, block, arguments[1], builder.inttoptr(arguments[0], WORD.as_pointer()))

        return types.void(types.int64, block), generate

    load, store = intrinsic(to_stack), intrinsic(from_stack)
    scope = {"load": load, "store": store, "__name__": __name__}
    scope |= {"task": _jitted(task, checked), "learn": _jitted(algorithm.learn, checked)}
    function = FunctionType(_template.__code__, scope)
    key = fingerprint(COMPILER, task, algorithm.learn, block.name, checked)
    function.__qualname__ = f"entry_{key}"  # Symbols loaded from disk must not clash.
    entry = _jit(function, nogil=True)
    if not checked:
        entry._cache = _DiskCache(key)
    with warnings.catch_warnings(action="ignore", category=numba.NumbaWarning):
        entry.compile("void(int64)")
    entry.disable_compile()
    return entry


class _DiskCache(NullCache):  # type: ignore[misc]
    """Numba's own watches one source file, trusts what it reads, and never deletes."""

    def __init__(self, key: str) -> None:
        self.key = key

    def _on(self, context: Any) -> str:
        return fingerprint(self.key, context.codegen().magic_tuple())  # The system and the CPU.

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh()
        data = cache.load(self._on(context))
        return data and CompileResult._rebuild(context, *pickle.loads(data))

    def save_overload(self, signature: Any, result: Any) -> None:
        if not result.library.has_dynamic_globals:  # Addresses hold in this process only.
            cache.save(self._on(result.target_context), serialize.dumps(result._reduce()))


def _template(address: int) -> None:
    state = load(address)  # type: ignore[name-defined]  # noqa: F821
    task(state, learn)  # type: ignore[name-defined]  # noqa: F821
    store(address, state)  # type: ignore[name-defined]  # noqa: F821


def _jit(function: FunctionType, **options: Any) -> Any:
    # `_nrt` is a private option. Without it, counting references to arrays takes most of the time.
    usual = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
    return numba.njit(**usual | options)(function)


class _InlineOnly(JITCodeLibrary):  # type: ignore[misc]
    """Code that is only ever inlined. Optimizing and assembling it alone would double the wait."""

    @property
    def codegen(self) -> Any:
        return SimpleNamespace(set_env=lambda *_: None)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        return 0


class _InlineOnlyCompiler(Compiler):  # type: ignore[misc]
    def compile_extra(self, function: FunctionType) -> Any:
        self.state.library = _InlineOnly(self.state.targetctx.codegen(), function.__name__)
        return super().compile_extra(function)


@intrinsic  # type: ignore[untyped-decorator]
def _left_out(context: Any, *arguments: Any) -> Any:
    signature = types.void(types.StarArgTuple.from_types(arguments))  # type: ignore[attr-defined]
    return signature, lambda context, *_: context.get_dummy_value()


_copies: dict[tuple[FunctionType, str, bool], Any] = {}


def _jitted(function: Any, checked: bool) -> Any:
    """A compiled copy of a function, in which the functions that it calls are compiled too."""
    if is_aside(function):
        return _left_out
    key = function, fingerprint(function), checked  # A copy freezes its globals, which may change.
    if key not in _copies:
        scope = dict(function.__globals__)
        code, defaults, closure = function.__code__, function.__defaults__, function.__closure__
        copy = FunctionType(code, scope, None, defaults, closure)
        options: dict[str, Any] = {
            "forceinline": True,
            "no_cpython_wrapper": True,
            "boundscheck": checked,
        }
        if checked and not function.__module__.startswith("tuiplay.engine."):
            options |= {"_nrt": True, "error_model": "python"}  # It may allocate, or divide by 0.
        else:
            options["pipeline_class"] = _InlineOnlyCompiler
        _copies[key] = _jit(copy, **options)
        for name in mentioned(code):
            if isinstance(scope.get(name), FunctionType):
                scope[name] = _jitted(scope[name], checked)
    return _copies[key]
