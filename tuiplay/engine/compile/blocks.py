"""State as Numba sees it: one block of 8-byte slots, with the dataclass's attributes and methods.

Fixed fields are constants of the block's type, so what they switch off drops out of the code.
"""

import sys
from collections.abc import Callable
from types import MethodType
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.datamodel.models import RecordModel, handle_bound_function
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import lower_getattr_generic, register_model
from numba.np.arrayobj import populate_array, record_getattr

from tuiplay.engine.compile.fingerprint import fingerprint
from tuiplay.engine.compile.layout import Layout

CODE = sys._getframe().f_code
SLOT = 8
WORD = ir.IntType(64)
NUMBERS = {bool: types.boolean, int: types.int64, float: types.float64, MethodType: types.int64}


class Block(types.Record):
    """A record that may hold arrays (as address, length and width) and constants."""

    def __init__(self, members: Any, size: int, layout: Layout, name: str) -> None:
        self.constants = {m.name: m.constant for m in layout.members if m.constant is not None}
        self.choices = {m.name: m.choices for m in layout.members}
        super().__init__(members, size, aligned=True)
        self.name = name

    @property
    def key(self) -> str:
        return str(self.name)

    @property
    def mangling_args(self) -> Any:
        return self.name, ()

    @property
    def dtype(self) -> Any:
        return np.dtype((np.void, self.size))

    def __repr__(self) -> str:
        return self.key

    def __bool__(self) -> bool:
        return True  # Numba takes a record with no members for no type at all.

    def can_convert_to(self, context: Any, other: Any) -> None:
        """Never: code compiled for one set of constants is wrong for another."""


_methods: dict[str, tuple[dict[str, Any], Callable[[Any], Any]]] = {}


def block_type(layout: Layout, jitted: Callable[[Any], Any], checked: bool) -> Any:
    """Rules whose agents are laid out alike share a type, and so the code compiled for it."""
    members, offset = [], 0
    for name, kind, *_ in layout.members:
        if isinstance(kind, Layout):
            kind = block_type(kind, jitted, checked)
            size = kind.size
        elif kind in NUMBERS:
            kind, size = NUMBERS[kind], SLOT
        else:
            kind, size = types.Array(numba.from_dtype(np.dtype(kind[0])), kind[1], "C"), 3 * SLOT
        members.append((name, {"type": kind, "offset": offset}))
        offset += size
    name = f"State_{fingerprint(layout, checked)[:20]}"
    _methods[name] = dict(layout.methods), jitted
    return Block(members, offset, layout, name)


class _Method(types.BoundFunction):
    function: Any

    def __init__(self, function: Any, block: Block) -> None:
        vars(self).update(function=function, this=block, typing_key=function, template=None)
        types.Opaque.__init__(self, f"Method({function} of {block})")

    def get_call_type(self, context: Any, arguments: Any, keywords: Any) -> Any:
        return self.function.get_call_type(context, (self.this, *arguments), keywords).as_method()

    def get_impl_key(self, signature: Any) -> Any:
        return self.function.get_impl_key(signature.as_function())


@infer_getattr
class _Methods(AttributeTemplate):  # type: ignore[misc]
    key = Block

    def generic_resolve(self, block: Block, name: str) -> Any:
        methods, jitted = _methods[block.name]
        return _Method(numba.typeof(jitted(methods[name])), block) if name in methods else None


def has_method(block: Any, name: str) -> bool:
    return isinstance(block, Block) and name in _methods[block.name][0]


def _read_attribute(context: Any, builder: Any, block: Any, pointer: Any, name: str) -> Any:
    kind = block.typeof(name)
    if not isinstance(kind, types.Array):
        if name in block.constants:
            return context.get_constant(kind, block.constants[name])
        return record_getattr(context, builder, block, pointer, name)

    def slot(number: int, of: Any = WORD) -> Any:
        offset = block.offset(name) + number * SLOT
        return builder.load(cgutils.get_record_member(builder, pointer, offset, of))

    values, item = context.make_array(kind)(context, builder), np.dtype(str(kind.dtype)).itemsize
    row = [WORD(block.constants[name]) if name in block.constants else slot(2)] * (kind.ndim - 1)
    populate_array(
        values,
        data=slot(0, values.data.type),
        shape=[slot(1), *row],
        strides=[builder.mul(WORD(item), width) for width in (*row, WORD(1))],
        itemsize=item,
        meminfo=None,
    )
    return values._getvalue()


register_model(Block)(RecordModel)
register_model(_Method)(handle_bound_function)
lower_getattr_generic(Block)(_read_attribute)
