"""Each case runs both ways. The two agree to the bit, or the compiled one gives up."""

import itertools
import math
import operator
import random
import re
import sys
from types import FunctionType, SimpleNamespace

import numba
import numpy as np
import pytest

from tuiplay.engine.compile import alike
from tuiplay.engine.compile.strict import StrictCompiler, reason_for
from tuiplay.rules.sources import code_of

OPTIONS = {"_nrt": True, "error_model": "python", "boundscheck": True, "forceinline": True}
RECORD = np.dtype([("steps", np.int64), ("alpha", np.float64)])
chance = np.random.default_rng(0)
ORDINARY = [
    (chance.random() * 9, int(chance.integers(1, 9)), chance.normal(size=4)) for _ in range(5000)
]
EXTREME = list(
    itertools.product(
        [0.0, -0.0, 0.5, -2.5, 1e-160, 1e300, 2.0**53, math.inf, -math.inf, math.nan],
        [0, -1, 2, -7, 40, 70, 2**20 + 1, 2**32, 2**53 + 1],
        [
            *map(np.array, ([0.0, -0.0], [-0.0, 0.0], [-0.0], [1, math.nan, 2], [math.nan, 1])),
            *(np.zeros(0), np.array([-math.inf, 1.0]), *chance.normal(size=(3, 20))),
        ],
    )
)

# x is a float, n an int, q a NumPy row of floats, v of int64, and u holds Python ints as uint32.
FAST = [
    "x ** 2, x ** int(n), x ** -1, x ** 0.5, 2 ** x, math.pow(x, 3)",
    "x ** 2",
    "q[0] ** 2, float(v[0]) ** 0.7, 0.9 ** agent.steps, (1 + int(v[0])) ** -0.5",
    "v[0] ** 0.7, 0.9 ** (v[0] + 1), max(v[0], 1.0) ** 0.7",
    "2 ** v[0]",
    "np.exp(x), np.log(x), np.log(v[0]), np.exp(q)[0], np.log(v + 1)[0]",
    "2 ** n",
    "n ** 3",
    "n * n * n",
    "1 << n",
    "5 >> n, n & 6, ~n, -n, abs(n)",
    "1 / n, n / 3, n // 3, 7 % n, 1 / v[0]",
    "x // 0.3, x % -0.7, q[0] % 0.3, q[0] // 0.3",
    "n > x, n == x",
    "np.sqrt(x / (v + 1))[0], ([0.0] * 4)[n % 4]",
    "u[1] - u[0], u[0] * n, u[0] < n",
    "math.sqrt(x)",
    "math.log(x), math.log1p(x), math.log(n)",
    "math.exp(x), math.tanh(x)",
    "math.sin(x), math.cos(x)",
    "int(x), round(x), math.floor(x), math.ceil(x)",
    "max(x, q[0]), min(x, 0.0), max(q[0], x, 1.0), abs(x)",
    "max(q), min(q)",
    "q.max(), np.min(q)",
    "np.argmax(q), q.argmin(), (q > 0).any(), np.count_nonzero(q == x)",
    "q.sum(), v.sum(), (q > 0).sum()",
    "q.mean(), np.mean(v)",
    "np.full(4, x)[n % 4], np.zeros(3, np.int64)[0], np.array([x, 1.0])[0]",
    "q += x * q; q[1:] = q[:-1]; q *= 0.5; (q / x - 1)[0]",
    "q[n % 4], q[1:n].size",
    "np.flatnonzero(q == q.max())[0], np.where(q > x)[0].size",
    "best = [a for a in range(len(q)) if q[a] >= q[0]]; best[n % len(best)]",
    "b = [a * x for a in q]; c = [a + 1 for a in b]; c[0]",
    "t = 0.0; for k in range(3): t += [a * k for a in q][0]; t",
    "a = x; b = [a * 2 for a in q]; a, b[0]",
    "t = 0; for k, y in enumerate(q): t += y * (y > 0) + k; t",
    "t = 0.0; for k in range(len(q)): t += 0.9 ** k * q[k]; t",
    "if n > 0: y = x; y",
    "agent.steps += 1; agent.alpha *= x; agent.alpha",
    "y = None if n < 0 else n; 0 if y is None else y + 1",
]
GUARDED = [
    "n ** -1",
    "v[0] ** -1",
    "y = n if n else x; y % 7",
    "u[0] - u[1]",
    "y = 0 if n else x; -y * 1.0",
    "y = n if n else x; y * y * y % 7",
    "for k in range(n % 3): y = k; y",
    "b = [a for a in range(2)]; if n > 2: a = 7; a",
    "if n > 2: a = 7; b = [a for a in range(2)]; a",
    "q[n]",
    "[x, x][n]",
]
REFUSED = [
    "pow(v[0], 0.7)",
    "x **= v[0]; x",
    "n in ('a', 'b')",
    "(q ** 3)[0]",
    "(q[0] > 0) + (q[1] > 0)",
    "~(q[0] > 0)",
    "y = q[0] > 0 if n else 2; y + y",
    "np.tanh(x)",
    "np.dot(q, q)",
    "q @ q",
    "q.std()",
    "-u[0]",
    "~u[0]",
    "round(x, 2)",
    "random.random()",
    "np.random.rand()",
    "print(x); 0",
    "np.empty(3)[0]",
    "np.float32(x)",
    "np.zeros(2, np.uint32)[0]",
    "np.full(2, 0 if n else x)[0] + q[0]",
    "q[v][0]",
    "q[1:] += q[:-1]; 0",
    "v[0] = x; 0",
    "agent.steps = x; 0",
    "try: n = n * n; except Exception: n = 0; n",
]
(FAST if sys.version_info < (3, 12) else REFUSED).append("sum(q), sum([x, 0.1, 0.2])")


def both_ways(case, more=""):
    *lines, last = case.split("; ")
    source = "\n    ".join([f"def f(agent, x, n, q, v, u{more}):", *lines, f"return {last}"])
    scope = {"math": math, "np": alike.NUMPY, "random": random, "__name__": __name__}
    exec(code_of(source, "mine.py"), scope := scope | {"_pow": alike.power})
    f = scope["f"]
    twin = FunctionType(f.__code__, scope | {"_pow": operator.pow}, None, f.__defaults__)
    return f, numba.njit(pipeline_class=StrictCompiler, **OPTIONS)(twin)


def outcome(function, x, n, q):
    """What it returns and leaves in q, exactly; None if it raises."""
    agent, u = SimpleNamespace(steps=3, alpha=0.5), np.array([2, 5], np.uint32)
    if hasattr(function, "py_func"):
        agent = np.array([(3, 0.5)], RECORD)[0]
    else:
        u = u.data
    try:
        with np.errstate(all="ignore"):
            result = function(agent, x, n, q := q.copy(), np.array([n, 3]), u)
    except (ArithmeticError, ValueError, IndexError, NameError, StopIteration):
        assert getattr(function, "signatures", True), "it was not compiled"
        return None
    values = [*(result if isinstance(result, tuple) else [result]), *q]
    return [int(y) if y and float(y).is_integer() else float(y).hex() for y in values]


@pytest.mark.filterwarnings("ignore:Mean of empty slice")
@pytest.mark.parametrize("case", FAST + GUARDED)
def test_compiled_code_agrees_or_raises(case):
    interpreted, compiled = both_ways(case)
    for index, inputs in enumerate(ORDINARY[: 5000 if "**" in case else 200] + EXTREME):
        answer = outcome(compiled, *inputs)
        if answer is not None or (case in FAST and index < 200):
            assert answer == outcome(interpreted, *inputs) is not None, inputs


@pytest.mark.parametrize(
    ("case", "more"), [*((case, "") for case in REFUSED), ("z[0]", ", z=np.zeros(1)")]
)
def test_the_rest_is_refused_with_its_line(case, more):
    with pytest.raises(Exception, match=r"mine\.py") as caught:
        outcome(both_ways(case, more)[1], *ORDINARY[0])
    line = re.match(r"mine.py, line (\d): .* another answer", reason_for(caught.value, []))[1]
    assert 1 <= int(line) <= 2 + case.count(";")


def test_a_refusal_is_found_in_a_function_that_is_called():
    inner = both_ways("x += 1; np.empty(2)[0]")[1]
    with pytest.raises(Exception, match="empty") as caught:
        numba.njit(lambda x: inner(x, x, x, x, x, x))(1.0)
    assert reason_for(caught.value, []).startswith("mine.py, line 3: empty (unlike np.zeros) may")
