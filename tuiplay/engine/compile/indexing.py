"""`Q[S, A]`, `Q[S]` and `V[S]` in compiled code, where those are sums of features."""

import operator
import sys
from typing import Any

import numba
import numpy as np
from numba.core.imputils import impl_ret_borrowed
from numba.extending import intrinsic, overload

from tuiplay.engine.compile.blocks import has_method

CODE = sys._getframe().f_code
types: Any = numba.types  # Its stubs lack most of the names.


def _is_whole_key(block: Any, key: Any) -> bool:
    """Whether it picks out one value."""
    parts = key if isinstance(key, types.BaseTuple) else [key]
    whole = has_method(block, "get") and all(isinstance(each, types.Integer) for each in parts)
    return whole and len(parts) == block.constants["dimensions"]


# Numba compares these signatures with those of what they return, annotations included.
def _get(block, key):  # type: ignore[no-untyped-def]
    return (lambda block, key: block.get(key)) if _is_whole_key(block, key) else None


def _put(block, key, value):  # type: ignore[no-untyped-def]
    return (lambda block, key, value: block.put(key, value)) if _is_whole_key(block, key) else None


def _get_row(block, key):  # type: ignore[no-untyped-def]
    def row(block, key):  # type: ignore[no-untyped-def]
        values = np.empty(block.columns)
        block.write_row(key, values)
        return read_only(values)

    return row if _is_whole_key(block, types.Tuple([key, types.int64])) else None


@intrinsic  # type: ignore[untyped-decorator]
def read_only(context: Any, values: Any) -> Any:
    """So that `Q[S][A] = …`, which would change only a copy, is left to the interpreter."""
    return values.copy(readonly=True)(
        values
    ), lambda context, builder, signature, arguments: impl_ret_borrowed(
        context, builder, signature.return_type, arguments[0]
    )


for operation, how in ((operator.getitem, _get), (operator.setitem, _put)):
    overload(operation, jit_options={"_nrt": False, "forceinline": True})(how)
overload(operator.getitem, jit_options={"_nrt": True})(_get_row)
