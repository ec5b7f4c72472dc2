"""A rule that is defined in a notebook or at a prompt does what the same text does as a file."""

import linecache
import pickle
import sys
from pathlib import Path

import numpy as np
import pytest

import tuiplay
from tuiplay.engine.compile.kernels import Notice
from tuiplay.rules.loading import load_algorithm
from tuiplay.rules.setup import Setup

HEAD = "from tuiplay.engine.toolkit import *\nimport numpy as np\n"
ARGUMENTS = "S, A, R, S2, terminated, truncated"
PLAIN = f"""
BONUS = 0.25

def onward(agent, S2):
    return agent.gamma * np.max(agent.Q[S2]) + BONUS

def learn(agent, {ARGUMENTS}):
    '''Hopeful.'''
    update(agent, S, A, R + (0.0 if terminated else onward(agent, S2)))
"""
WITH_CLASS = f"""
class Base(BaseAgent):
    beta = setting(1.0, "β", high=10)
    total: float = 0

class Curious(Base):
    novelty = table(1.0)
    seen = per_state(0)
    last = vector(2, 0.0)

    def begin_episode(self, finished):
        super().begin_episode(finished)
        self.alpha *= 0.9

    def bonus(self):
        return self.beta * scale(self)

def scale(agent: Curious):
    return 1 / (1 + agent.total) ** 0.5

def learn(agent: Curious, {ARGUMENTS}):
    agent.total += 0.5
    agent.novelty[S, A] /= 2
    update(agent, S, A, R + agent.bonus() * agent.novelty[S, A] + max_q(agent, S2))
"""
RULES = {
    "plain": PLAIN,
    "with a class": WITH_CLASS,
    "a method": f"""
class Mine(BaseAgent):
    def learn(self, {ARGUMENTS}):
        update(self, S, A, R + 0.5 * max_q(self, S2))
""",
    "made by a function": f"""
def make(share):
    def rule(agent, {ARGUMENTS}, weights=np.array([share, 2.0])):
        update(agent, S, A, R * weights[0] + share * max_q(agent, S2))
    return rule
learn = make(0.5)
""",
    "random": f"""
import random
from numpy.random import rand
def learn(agent, {ARGUMENTS}):
    update(agent, S, A, R + random.random() + rand() + np.random.normal())
""",
    "helpers of many kinds": f"""
import collections, dataclasses, enum, functools, typing
class Kind(enum.Enum):
    LOW, HIGH = 1, 2
class Pair(typing.NamedTuple):
    S: int
    A: int = 0
    @property
    def total(self):
        return self.S + self.A
@dataclasses.dataclass
class Tally:
    counts: dict = dataclasses.field(default_factory=lambda: collections.defaultdict(int))
    @staticmethod
    def half(x):
        return x / 2
@functools.lru_cache
def weight(n):
    return 1 if n < 2 else weight(n - 1) / 2
tally, shift = Tally(), lambda x: x + Kind.HIGH.value
def learn(agent, {ARGUMENTS}):
    tally.counts[Pair(S, A)] += 1
    update(agent, S, A, shift(R) + weight(tally.counts[Pair(S, A)]) + Tally.half(Pair(S).total))
""",
}
RULES["generic"] = f"""
import typing
{"type State = int" if sys.version_info >= (3, 12) else "State = typing.NewType('State', int)"}
X, Row = typing.TypeVar("X"), typing.NewType("Row", int)
class Stack(typing.Generic[X]):
    def __init__(self):
        self.items: list[X] = []
stack = Stack[State]()
def learn(agent, S: State, A, R, S2, terminated, truncated):
    stack.items.append(Row(S))
    update(agent, S, A, R + len(stack.items))
"""
if sys.version_info >= (3, 14):
    RULES["annotations that name nothing"] = """
class Counting(BaseAgent):
    total: float = 0
    last: State = 0
    def begin_episode(self, finished: Count):
        self.total = 0.0
def learn(agent: Counting, S: State, A, R, S2, terminated, truncated):
    agent.total += 0.5
    update(agent, S, A, R + agent.total)
"""
SIZES = {"episodes": 3, "runs": 2, "max_steps": 30}
pytestmark = pytest.mark.filterwarnings("ignore:.*random numbers of its own")


@pytest.fixture(params=["cell", "prompt"])
def enter(request, monkeypatch):
    """Runs text as a notebook does, which keeps it, or as a plain prompt, which does not."""
    scope = {"__name__": "__main__"}

    def run(text):
        file = f"<cell-{hash(text)}>" if request.param == "cell" else "<stdin>"
        if request.param == "cell":
            monkeypatch.setitem(linecache.cache, file, (0, None, text.splitlines(True), file))
        exec(compile(text, file, "exec"), scope)
        return scope.get("learn") or scope.get("Mine")

    run(HEAD)
    return run


def as_file(text, **options):
    Path("mine.py").write_text(HEAD + text, "utf-8")
    return tuiplay.run("cliff", "mine.py", **SIZES, compiled=False, **options).q


def q(rule, compiled=False, **options):
    return tuiplay.run("cliff", rule, **SIZES, compiled=compiled, **options).q


@pytest.mark.parametrize("text", RULES.values(), ids=list(RULES))
def test_it_learns_as_the_file_does(enter, text):
    rule, expected = enter(text), as_file(text)
    assert np.array_equal(q(rule), expected)
    (sim := tuiplay.Simulation("cliff", rule, max_steps=30)).run_episodes(3)
    sim.rewind(20)
    sim.run_steps(20)
    assert np.array_equal(sim.q, expected[0])


@pytest.mark.filterwarnings("error::tuiplay.engine.compile.kernels.Notice")
def test_it_compiles(enter, request):
    text = WITH_CLASS if "cell" in request.node.name else PLAIN
    assert np.array_equal(q(enter(text), compiled=True), as_file(text))


def test_defining_anything_again_takes_effect(enter):
    first = enter(PLAIN)
    assert np.array_equal(q(enter("BONUS = 2.0")), as_file(PLAIN.replace("0.25", "2.0")))
    other = PLAIN.replace("np.max", "np.min")
    assert np.array_equal(q(enter(other[: other.index("def learn")])), as_file(other))
    other = other.replace("R + (", "R - (")
    second = enter(other)
    both = tuiplay.sweep("cliff", [first, second], **SIZES, keep="runs", compiled=False)
    assert [each.settings["algo"] for each in both] == ["learn", "learn-2"]
    assert np.array_equal(both.find(algo=second).q, as_file(other))

    enter(WITH_CLASS)
    other = WITH_CLASS.replace("0.9", "0.5")
    assert np.array_equal(
        q(enter(other[: other.index("def learn")]), beta=3), as_file(other, beta=3)
    )


def test_a_rule_may_call_another_named_learn(enter):
    enter(PLAIN)
    rule = enter(f"def twice(agent, {ARGUMENTS}):\n  learn(agent, S, A, 2 * R, S2, terminated, 0)")
    assert np.array_equal(
        q(rule.__globals__["twice"]), as_file(PLAIN.replace("R + (", "2 * R + ("))
    )


def test_its_extras_and_its_saved_learner(enter):
    rule = enter(PLAIN + "TARGET_POLICY = 'greedy'")
    algorithm = load_algorithm(rule)
    assert (algorithm.greedy_target, algorithm.summary) == (True, "Hopeful.")
    assert pickle.loads(pickle.dumps(Setup.of("cliff", rule))).algorithm is algorithm
    (sim := tuiplay.Simulation("cliff", rule)).run_steps(30)
    sim.save("mine.tuiplay")
    again = tuiplay.Simulation.load(
        "mine.tuiplay", enter("\n\n" + PLAIN + "TARGET_POLICY = 'greedy'")
    )
    assert (again.rewind(10), again.steps, again.history()) == (sim.rewind(10), 20, sim.history())


def test_its_needs_and_its_defaults_by_world(enter):
    rule = enter(PLAIN + "NEEDS = 'endings'\nBY_WORLD = {'alpha': lambda w: 1 / w.mdp.actions}")
    assert Setup.of("cliff", rule).settings.alpha == 0.25
    with pytest.raises(ValueError, match="needs episodes that end"):
        tuiplay.Simulation("gridworld", rule)


def test_what_goes_wrong_is_said(enter):
    with pytest.raises(ValueError, match=r"^learn: ZeroDivisionError"):
        q(enter(f"def learn(agent, {ARGUMENTS}):\n  1 / 0"))
    with pytest.raises(ValueError, match=r"learn must define learn\(agent"):
        q(enter("def learn(agent): pass"))
    with pytest.raises(ValueError, match="learn uses numbers, which cannot be copied"):
        q(enter(f"numbers = (k for k in [1])\ndef learn(agent, {ARGUMENTS}):\n  next(numbers)"))
    with pytest.warns(Notice, match="works on a copy of log"):
        q(enter(f"log = []\ndef learn(agent, {ARGUMENTS}):\n  log.append(R)"))


def test_text_that_no_longer_matches_the_function_is_not_used(monkeypatch):
    scope = {"__name__": "__main__"}
    exec(compile(HEAD + PLAIN, "<edited>", "exec"), scope)
    edited = (HEAD + PLAIN).replace("R + (", "R - (").splitlines(True)
    monkeypatch.setitem(linecache.cache, "<edited>", (0, None, edited, "<edited>"))
    assert np.array_equal(q(scope["learn"]), as_file(PLAIN))


def test_a_rule_that_declares_nothing_opens_again_in_a_continuous_world(enter):
    sim = tuiplay.Simulation("mountain-car", rule := enter(PLAIN))
    sim.run_steps(9)
    sim.save("car.tuiplay")
    assert np.array_equal(tuiplay.Simulation.load("car.tuiplay", rule).w, sim.w)
