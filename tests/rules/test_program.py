import random
import sys
from pathlib import Path

import numpy as np
import pytest

from tuiplay.engine.core.algorithm import AlgorithmError
from tuiplay.rules.program import Program
from tuiplay.rules.sources import read_imports

SEVEN = "agent, S, A, R, S2, terminated, truncated"
HEAD = f"def learn({SEVEN}):\n"
METHOD = f"    def learn(self, {SEVEN}):\n"


def load(source, folder=".", **others):
    """In the other files' names, _ stands for /."""
    for name, text in {"mine": source, **others}.items():
        path = Path(folder, name.replace("_", "/").replace("init", "__init__") + ".py")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    name = str(Path(folder, "mine.py"))
    return Program(name, source, read_imports(name, source))


def steps(program, count=3, agent=None):
    with program.blaming():
        return [program.module.learn(agent, 0, 0, 0.0, 0, False, False) for _ in range(count)]


BUMP = "n = [0]\ndef bump():\n    n[0] += 1\n    return n[0]\n"
COUNT = "        self.n += 1\n        return self.n\n"
COUNTERS = {
    "global": f"n = 0\n{HEAD}    global n\n    n += 1\n    return n",
    "new global": f"{HEAD}    global n\n    n = globals().get('n', 0) + 1\n    return n",
    "default": f"def learn({SEVEN}, seen=[]):\n    seen.append(S)\n    return len(seen)",
    "keyword": f"def learn({SEVEN}, *, seen=[]):\n    seen.append(S)\n    return len(seen)",
    "attribute": f"{HEAD}    learn.n = getattr(learn, 'n', 0) + 1\n    return learn.n",
    "closure": "def make(n):\n    def learn(*_):\n        nonlocal n\n        n += 1\n"
    "        return n\n    return learn\nlearn = make(0)",
    "class": f"class Rule:\n    n = 0\n{METHOD}{COUNT}",
    "subclass": f"import abc\nclass B(abc.ABC):\n{METHOD}{COUNT}class Rule(B):\n    n = 0",
    "class attribute": f"class C:\n    n = 0\n{HEAD}    C.n += 1\n    return C.n",
    "callable": f"class C:\n    n = 0\n    def __call__(self, *_):\n{COUNT}learn = C()",
    "bound": f"class C:\n    n = 0\n{METHOD}{COUNT}learn = C().learn",
    "dataclass": "from __future__ import annotations\nfrom dataclasses import dataclass\n"
    "from typing import ClassVar\n@dataclass(slots=True)\nclass Rule:\n"
    f"    shared: ClassVar[list] = []\n    n: int = 0\n{METHOD}{COUNT}",
    "static": "class C:\n    @staticmethod\n    def f(seen=[]):\n        seen.append(0)\n"
    f"        return len(seen)\n{HEAD}    return C.f()",
    "view": "import numpy as np\nt = np.zeros((300, 2))\nrow = t[1]\n"
    f"{HEAD}    row[1] += 1\n    return t[1, 1]",
    "factory": "from collections import defaultdict\nd = defaultdict(lambda: 0)\n"
    f"{HEAD}    d[S] += 1\n    return d[S]",
    "queue": f"import queue\nq = queue.PriorityQueue()\n{HEAD}    q.put(1)\n    return q.qsize()",
    "furniture": "import enum, functools, logging, sys, typing\nfrom numpy import exp, argmax\n"
    "E = enum.Enum('E', 'a b')\nclass P(typing.NamedTuple):\n    x: int\n"
    "kept = E.a, P(1), logging.getLogger('x'), sys.stderr, int | None, typing.Optional[int]\n"
    f"{BUMP}@functools.cache\ndef one(): return 1\n{HEAD}    return bump() * one()",
    "cache": "from functools import cache\n@cache\ndef seen(): return []\n"
    f"{HEAD}    seen().append(S)\n    return len(seen())",
    "cached method": "import functools\nclass Rule:\n    @functools.lru_cache(maxsize=4)\n"
    f"    def seen(self, S): return []\n{METHOD}        self.seen(S).append(A)\n"
    "        return len(self.seen(S))",
    "static cache": "from functools import *\nclass C:\n    @staticmethod\n    @cache\n"
    f"    def seen(): return []\n{HEAD}    C.seen().append(S)\n    return len(C.seen())",
    "cache of a method": "import functools\nclass Rule:\n    n = 0\n"
    "    def __init__(self): self.bump = functools.lru_cache(0)(self.bump)\n"
    f"    def bump(self):\n{COUNT}{METHOD}        return self.bump()",
    "beside": f"import helper\n{HEAD}    return helper.bump()",
    "lazy": f"{HEAD}    from helper import bump\n    return bump()",
    "package": f"{HEAD}    import pack.sub.outer\n    return pack.sub.outer.inner.bump()",
}
OTHERS = {"helper": BUMP, "pack_init": "", "pack_inner": BUMP}
OTHERS["pack_sub_outer"] = "from .. import inner"


@pytest.mark.parametrize("kind", COUNTERS)
def test_state_is_private_and_is_rewound(kind):
    program = load(COUNTERS[kind], "rules", **OTHERS)
    start = program.remember()
    assert steps(program) == [1, 2, 3]
    later = program.remember()
    twin = program.copy()
    assert steps(twin) == [1, 2, 3]
    for state, following in [(later, 4), (start, 1), (later, 4), (later, 4), (start, 1)]:
        program.recall(state)
        assert steps(program, 2) == [following, following + 1]
    if kind not in ("lazy", "package"):
        twin.recall(later)
        assert steps(twin, 2) == [4, 5] and steps(program, 1) == [3]


def test_code_and_what_belongs_to_others_keep_their_identity():
    program = load(f"class C: pass\n{HEAD}    global kept\n    kept = agent")
    learn, kind = program.module.learn, program.module.C
    table, other = np.asarray(np.zeros(2).data), bytearray(1)
    steps(program, agent=(table, other))
    program.recall(program.remember(table, other), table, other)
    assert program.module.learn is learn and program.module.C is kind
    assert program.module.kept[0] is table and program.module.kept[1] is other


def test_generators_of_chance_are_rewound_only_for_a_program_that_uses_them():
    program = load(
        "from random import random\nfrom numpy.random import rand, default_rng\n"
        f"own = default_rng()\n{HEAD}    return random(), rand(), own.random()"
    )
    state, drawn = program.remember(), steps(program)
    program.recall(state)
    assert steps(program) == drawn
    program = load(HEAD + "    pass")
    state, drawn = program.remember(), random.random()
    program.recall(state)
    assert random.random() != drawn


@pytest.mark.parametrize(
    ("source", "name"),
    [
        (f"ticks = (k for k in [1])\n{HEAD}    pass", "ticks"),
        ("learn = (lambda ticks: lambda *_: ticks)(k for k in [1])", "ticks"),
        ("def learn(*_, t=(k for k in [1])): pass", "a default argument of learn"),
    ],
)
def test_what_cannot_be_rewound_is_named(source, name):
    with pytest.raises(AlgorithmError, match=f"^mine.py: {name} cannot be rewound: .*generator"):
        load(source).remember()


def test_imports_come_from_the_disk_as_it_is_or_from_the_texts_given():
    source = f"import tuiplay\n{HEAD}    import first\n    return first.x"
    before = sys.modules["tuiplay"], list(sys.path)
    old = load(source, first="from second import x", second="import mine\nx = 1", tuiplay="1 / 0")
    assert set(old.imports) == {"first.py", "second.py"}
    Path("second.py").write_text("import mine\nx = 2")
    assert steps(load(source), 1) == [2]
    for name in ("mine.py", *old.imports):
        Path(name).unlink()
    assert steps(old, 1) == steps(old.copy(), 1) == [1]
    assert (sys.modules["tuiplay"], sys.path) == before
    # By name, since a compiler that another test left running may be importing too.
    assert not {"mine", "first", "second"} & {name.rpartition(".")[2] for name in [*sys.modules]}


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("def learn(:", "mine.py, line 1: SyntaxError"),
        ("import nothing_at_all", "mine.py, line 1: ModuleNotFoundError"),
        ("import helper.nothing", "mine.py, line 1: ModuleNotFoundError"),
        ("from . import helper", "mine.py, line 1: ImportError"),
        ("import broken", "broken.py, line 2: SyntaxError"),
        ("x = 1", "mine.py must define learn"),
        ("learn = 1", "mine.py must define learn"),
        ("def learn(agent): pass", "mine.py must define learn"),
        (f"class A:\n{METHOD}{COUNT}class B:\n{METHOD}{COUNT}", "mine.py must .* one class"),
        (HEAD + "    raise SystemExit", "mine.py, line 2: SystemExit"),
        (HEAD + "    input('?')", "mine.py, line 2: .*cannot wait for input"),
        (f"import helper\n{HEAD}    helper.f()", "helper.py, line 2: ZeroDiv.* in `1 / 0`"),
    ],
)
def test_errors_point_to_the_innermost_line(source, words):
    with pytest.raises(AlgorithmError, match=f"^{words}"):
        steps(load(source, helper="def f():\n    1 / 0", broken="\n("))


DRAWING = [
    "import random as r; r.choice",
    "from random import *; shuffle",
    "import numpy as np; np.random.rand",
    "import numpy; xp = numpy; xp.random",
    "from numpy import random as r; r",
    "from numpy.random import default_rng as make; make",
    "import secrets; secrets.randbelow",
    "from os import urandom as u; u",
    "from scipy import stats; stats.norm(0, 1).rvs()",
    "__import__('random').random()",
    "import dice",
    "from helper import np; np.random.rand",
]
INNOCENT = [
    "random = 0.5; random + 1",
    "agent.random; random_action = 'random'",
    "import numpy as np, os; np.zeros; os.path",
    "from helper import random; random()",
    "from tuiplay.engine.toolkit import uniform as random; random(agent.chance)",
]


@pytest.mark.parametrize("line", DRAWING + INNOCENT)
def test_unseeded_chance_is_seen_under_any_name(line):
    source = f"{line}\n{HEAD}    pass" if "*" in line else f"{HEAD}    {line}"
    helper = "import numpy as np\ndef random(): return 4"
    program = load(source, dice="import random\nrandom.random()", helper=helper)
    assert program.draws_at_random == (line in DRAWING)
