"""Compiled code's one way back into Python: `operator.call` of a stepped environment.

Such code keeps the interpreter's lock. Taking it for each step would wait on every other thread.
"""

import sys
from typing import Any

from numba.core import cgutils, types
from numba.core.types.containers import Tuple
from numba.extending import intrinsic

CODE = sys._getframe().f_code
ANSWER = Tuple((types.int64, types.float64, types.boolean, types.boolean, types.boolean))


@intrinsic  # type: ignore[untyped-decorator]
def call(context: Any, address: Any, number: Any) -> Any:
    """The callable at that address must give exactly the types of ANSWER, or raise."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        python = context.get_python_api(builder)
        boxed = python.long_from_longlong(arguments[1])
        function = builder.inttoptr(arguments[0], python.pyobj)
        answer = python.call_function_objargs(function, [boxed])
        python.decref(boxed)
        with cgutils.if_unlikely(builder, cgutils.is_null(builder, answer)):
            context.call_conv.return_exc(builder)
        S, R, *flags = (python.tuple_getitem(answer, k) for k in range(len(ANSWER)))
        values = [python.long_as_longlong(S), python.float_as_double(R)]
        values += (cgutils.is_not_null(builder, python.object_istrue(each)) for each in flags)
        python.decref(answer)
        return context.make_tuple(builder, ANSWER, values)

    return ANSWER(types.int64, types.int64), generate
