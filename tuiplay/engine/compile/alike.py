"""What a user's file gets in place of NumPy's SIMD routines, which round in their own way.

These use the C library, as compiled code does.
"""

import math
from collections.abc import Callable
from functools import wraps
from types import ModuleType
from typing import Any

import numpy as np


def power(a: Any, b: Any) -> Any:
    """a ** b"""
    if not any(isinstance(each, np.integer | np.bool_) for each in (a, b)):
        return a**b
    if isinstance(a, float) or isinstance(b, float):
        return np.float64(a) ** np.float64(b)
    if not all(isinstance(each, int | np.integer) for each in (a, b)):
        return a**b
    exact = int(a) ** int(b)  # NumPy would refuse n ** -1, and wrap 2 ** 64 round to 0.
    return np.int64(exact) if b >= 0 and abs(exact) < 2**63 else exact


def _by_the_c_library(ufunc: Any, exact: Callable[[float], float]) -> Any:
    def one(x: float) -> Any:
        try:
            return exact(x)
        except (ValueError, OverflowError):
            return ufunc(x)

    each = np.frompyfunc(one, 1, 1)

    @wraps(ufunc)
    def function(x: Any, *more: Any, **options: Any) -> Any:
        kind = x.dtype.type if type(x) is np.ndarray else type(x)
        if more or options or kind not in (int, float, np.int64, np.float64):
            return ufunc(x, *more, **options)
        return np.asarray(each(x), float)[()]

    function.__module__ = "numpy"
    return function


def module(library: ModuleType, **replaced: Any) -> ModuleType:
    """A library, but for some of its names."""
    twin = ModuleType(library.__name__)
    vars(twin).update(vars(library), **replaced)
    return twin


exp, log = _by_the_c_library(np.exp, math.exp), _by_the_c_library(np.log, math.log)
NUMPY = module(np, exp=exp, log=log)
