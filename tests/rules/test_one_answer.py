"""However a user's rule is run, it gives the same bits, or the same refusal."""

import functools
import pickle
import random
import warnings
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import tuiplay
from tuiplay.engine.compile import kernels, native
from tuiplay.engine.compile.fingerprint import fingerprint
from tuiplay.engine.compile.kernels import Notice
from tuiplay.rules.libraries import Libraries
from tuiplay.rules.loading import from_source
from tuiplay.rules.program import Program
from tuiplay.simulation import saving
from tuiplay.simulation.learner import Learner

IMPORTS = "import random, numpy as np; from tuiplay.engine.toolkit import *\n"
HEAD = "def learn(agent, S, A, R, S2, terminated, truncated):\n"
OWN = HEAD.replace("agent", "agent: Mine")
CLASS = "class Mine(BaseAgent):\n"
UPDATE = "    update(agent, S, A, R + max_q(agent, S2))\n"
SHORT = {"max_steps": 25}

COUNTER = "n = 0\n" + HEAD + "    global n\n    n += 1\n    update(agent, S, A, R / n)\n"
DECLARED = f"""{CLASS}\
    beta, on, how = setting(0.5), setting(True), setting("b", choices=("a", "b"))
    E, K, up, N = table(0.0, per_episode=True), 1, False, 2.0
    def begin_episode(self, finished):
        super().begin_episode(finished)
        self.alpha *= 0.9
        self.epsilon *= 0.9
    def act(self, S):
        self.K += self.visits[S, 0]
        return self.K % 4 if self.steps % 3 == 0 else BaseAgent.act(self, S)
{OWN}\
    agent.up = agent.Q[S, A] < -1
    agent.E[S, A] = np.log(agent.N) / agent.visits[S, A] ** 0.7 + 0.9**agent.K
    bonus = agent.beta if agent.how == "b" and agent.on else 0.0
    agent.Q += agent.alpha * (R + bonus + agent.up) * agent.E
    agent.E *= 0.5
"""
RULES = {
    "declared": DECLARED,
    "global": COUNTER,
    "types": HEAD + UPDATE + "    agent.alpha = np.float32(0.3)\n    agent.Q1 = agent.Q\n"
    "    agent.Q1[S, A] = agent.visits[S, A] ** -1\n",
    "keeps Q": "class Rule:\n    Q = None\n    def learn(self, agent, S, A, R, *_):\n"
    "        self.Q = agent.Q if self.Q is None else self.Q\n        self.Q[S, A] += R\n",
    "method": CLASS + "    k = 0\n    def learn(self, S, A, R, *_):\n        self.k += 1\n"
    "        update(self, S, A, R / self.k)\n",
    "cache": "from functools import cache, lru_cache\n@cache\ndef seen(S): return [0]\n"
    "last = lru_cache(2)(np.zeros)\n" + HEAD + "    seen(S)[0] += 1\n    last(A + 1)[0] += 1\n"
    "    update(agent, S, A, R / seen(S)[0] - last(A + 1)[0])\n",
    "chance": "own = np.random.default_rng()\n" + HEAD + UPDATE
    + "    return random.randrange(2) + own.integers(3)\n",
}  # fmt: skip


def mine(source):
    Path("mine.py").write_text(IMPORTS + source)
    return "mine.py"


@pytest.mark.filterwarnings("ignore:.*random numbers of its own")
@pytest.mark.parametrize("kind", RULES)
def test_a_simulation_is_run_0_when_rewound_copied_and_opened(kind):
    result = tuiplay.run("cliff", mine(RULES[kind]), episodes=4, runs=2, compiled=False, **SHORT)
    sim = tuiplay.Simulation("cliff", "mine.py", **SHORT)
    sim.run_episodes(3)
    assert not sim.learner.was_compiled  # So little work is not worth the wait.
    sim.rewind(30)
    sim.save("a.tuiplay")
    twin = tuiplay.Simulation.of(Learner(sim.learner.timeline.copy()))
    twin.learner.restore(sim.learner.checkpoint())
    opened = tuiplay.Simulation.load("a.tuiplay", "mine.py")
    for each in (opened, twin, sim):
        each.rewind(1)
        each.run_episodes(4 - each.episodes)
        assert np.array_equal(each.q, result.q[0])


def test_what_is_declared_compiles_and_starts_afresh_in_each_run():
    options = {"episodes": 4, "runs": 40, **SHORT}
    slow = tuiplay.run("cliff", mine(DECLARED), compiled=False, jobs=1, **options)
    with warnings.catch_warnings(action="error", category=Notice):
        fast = tuiplay.run("cliff", "mine.py", compiled=True, jobs=2, **options)
        other = tuiplay.run("cliff", "mine.py", compiled=True, how="a", **options)
    assert np.array_equal(slow.q, fast.q) and not np.array_equal(other.q, fast.q)
    assert np.abs(fast.q).sum(axis=(1, 2)).min() > 1


def test_a_generator_without_a_seed_follows_the_run():
    source = "own = random.Random()\n" + HEAD + "    agent.Q[0, 0] = own.random()\n"
    with pytest.warns(Notice, match="seed does not govern"):
        first = tuiplay.run("cliff", mine(source), episodes=1, runs=3, **SHORT).q[:, 0, 0]
    again = tuiplay.run("cliff", "mine.py", episodes=1, runs=3, **SHORT).q[:, 0, 0]
    assert len(set(first)) == 3 and np.array_equal(first, again)


def test_variables_that_cannot_be_made_again_get_a_notice(monkeypatch):
    sim = tuiplay.Simulation("cliff", mine(COUNTER))
    sim.run_steps(20)
    sim.save("a.tuiplay")
    monkeypatch.setattr(saving, "MOST_REPLAYED", 19)
    with pytest.warns(Notice, match="variables in mine.py start afresh"):
        assert np.array_equal(tuiplay.Simulation.load("a.tuiplay", "mine.py").q, sim.q)


def test_a_refusal_to_compile_is_kept_until_an_edit(monkeypatch, tmp_path):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    attempts, attempt = [], native.compile_order
    monkeypatch.setattr(native, "compile_order", lambda x: attempts.append(x) or attempt(x))
    for helper, count in [("", 1), ("", 1), ("x = 1", 2)]:
        Path("helper.py").write_text(helper)
        from_source.cache_clear()
        with pytest.warns(Notice, match=r"interpreted.*mine.py, line \d"):
            tuiplay.run(
                "cliff", mine("import helper\n" + COUNTER), episodes=1, compiled=True, **SHORT
            )
        assert len(attempts) == count and not kernels.busy()


def test_a_world_may_give_a_rule_its_own_settings():
    Path("w.toml").write_text('map = "S.G"\n[settings]\nZeal = 3\n')
    mine(CLASS + "    Zeal = setting(1)\n    alpha = setting(0.25)\n" + OWN + UPDATE)
    setup = tuiplay.run("w.toml", "mine.py", episodes=1).setup
    settings = pickle.loads(pickle.dumps(setup)).settings
    assert (settings.Zeal, settings.alpha) == (3, 0.25)
    with pytest.raises(ValueError, match=r"alpha must be a number in \(0, 1\]"):
        setup.but(alpha=2)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("visits = table(0.0)", "visits belongs to the agent already"),
        ("target = table(0.0)", r"target is the method target\(self, S, chances\)"),
        ("alpha = 0.1", r"alpha is a setting already.*alpha = setting\("),
        ("runs = setting(1)", "runs is an option of tuiplay"),
        ("seen = []", "seen must be a number, or"),
        ("N = np.zeros(4)", "N must be a number, or"),
        ("N = table", "N needs a call"),
        ("N = table([])", ".*start from one number"),
        ("N = vector(2.5)", ".*size must be a whole number"),
        ("n: int", "n needs a value"),
        ("b = setting(2.0, high=1)", r".*its default must be a number in \[0, 1\]"),
        ("b = setting(1, 0, 5)", r".*write setting\(default, label"),
        ("def __init__(self): pass", "__init__ is never called"),
        ("def behavior(self, S, chances): pass", "behavior is spelled behaviour"),
        ("def behaviour(self, S, chances): chances[:] = 0.1", "behaviour must .* sum of 1"),
        ("def behaviour(self, S, chances): return [0.25] * 4", "behaviour must write"),
        ("def value(self, S): return uniform(self.chance)", "value must change and draw nothing"),
        ("def value(self, S): return random.random()", "value must change and draw nothing"),
        ("def act(self, S): return 4", "act must return an action from 0 to 3, not 4"),
        ("def step_size(self, S, A): self.count = 1", ".*count = 0.0"),
        ("def step_size(self, S, A): return self.lam", ".*derive your class from Agent"),
        ("def step_size(self, S, A): self.k += 0.5\n    k = 0", ".*k must be declared as a float"),
    ],
)
@pytest.mark.filterwarnings("ignore:.*random numbers of its own")
def test_a_mistake_gets_its_line_and_what_to_write(body, words):
    with pytest.raises(ValueError, match=f"^mine.py, line 3: {words}"):
        tuiplay.Simulation("cliff", mine(f"{CLASS}    {body}\n{OWN}{UPDATE}")).step()


def test_probabilities_are_checked_at_every_choice():
    hook = "    def behaviour(self, S, chances): chances[:] = 0.25 if self.steps < 5 else 0.2\n"
    with pytest.raises(ValueError, match="must sum to 1"):
        tuiplay.run("cliff", mine(CLASS + hook + OWN + UPDATE), compiled=False)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
def test_a_leap_of_v_is_not_put_down_to_alpha():
    head = "def learn(agent: PredictingAgent, S, A, R, S2, terminated, truncated):"
    text = f"from tuiplay.engine.toolkit import *\n{head}\n    update_v(agent, S, float('inf'))\n"
    with pytest.warns(Notice, match="leapt to inf"):
        tuiplay.run("cliff", mine(text), episodes=1, max_steps=5, compiled=False)


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize(
    ("target", "words"),
    [
        ("R + agent.Q[S2].mean()", "does not offer, and that got into a sum"),
        ("R / agent.Q[S, A]", "division by 0"),
        ("1 + 1e9 * abs(agent.Q[S, A])", "smaller alpha"),
    ],
)
def test_an_overflow_is_put_down_to_its_cause(target, words):
    mine(HEAD + f"    update(agent, S, A, {target})\n")
    with pytest.warns(Notice, match=words):
        tuiplay.run("max-bias", "mine.py", episodes=200, compiled=False)


DRAWS = {
    "random": "random.random() + random.gauss(0, 1)",
    "numpy": "np.random.rand() + np.random.randn() + np.random.ranf()",
    "named": "shake(1)",
    "scipy": "stats.norm.rvs() + die.rvs() + die.rvs(random_state=np.random)",
    "on import": "drawn",
}
DICE = """from numpy.random import exponential as shake
from scipy import stats
die, drawn = stats.randint(1, 7), random.random()
"""


@pytest.mark.filterwarnings("ignore:.*random numbers of its own")
@pytest.mark.parametrize("kind", DRAWS)
def test_each_learner_has_generators_of_its_own(kind):
    mine(DICE + HEAD + f"    update(agent, S, A, R + {DRAWS[kind]})\n")
    shared = pickle.dumps((random.getstate(), np.random.get_state()))
    alone = tuiplay.run("cliff", "mine.py", steps=40).q[0]
    sims = [tuiplay.Simulation("cliff", "mine.py") for _ in range(4)]
    with ThreadPoolExecutor(2) as threads:
        list(threads.map(lambda sim: [sim.step() for _ in range(40)], sims[2:]))
    assert pickle.dumps((random.getstate(), np.random.get_state())) == shared
    for sim in sims[:2] * 30:
        sim.step()
        random.random(), np.random.rand()
    sims[0].rewind(7)
    sims[1].run_steps(10)
    sims[0].run_steps(17)
    assert all(np.array_equal(sim.q, alone) for sim in sims)


def test_a_cache_keeps_what_the_standard_one_does():
    seen = []
    for library in (functools, Libraries().modules["functools"]):
        calls = []
        for decorate in (library.cache, library.lru_cache, library.lru_cache(2, typed=True)):
            f = decorate(lambda *x, calls=calls, **y: calls.append((x, y)))
            for x in (1, 1.0, 2, 1.0, 3, 1.0, 2, (1, 2)):
                f(0, x), f(0, y=x) if x == 3 else None
            calls += f.cache_info(), f.cache_parameters(), f.cache_clear(), f.cache_info()
        seen.append(repr(calls))
    assert seen[0] == seen[1]


def test_a_hook_may_fill_a_cache():
    hook = "    def value(self, S): return double(S)\n"
    source = "import functools\n@functools.cache\ndef double(S): return 2.0 * S\n"
    assert tuiplay.Simulation("cliff", mine(source + CLASS + hook + OWN + UPDATE)).v[36] == 72


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("TARGET_POLICY = 'Greedy'", 'TARGET_POLICY must be "behaviour" or "greedy"'),
        ("NEEDS = 5", "NEEDS must list words"),
        ("NEEDS = [['table']]", "NEEDS must list words"),
        ("BY_WORLD = {'alpha': 0.3}", "BY_WORLD must map settings to functions"),
        ("BY_WORLD = {'alhpa': lambda world: 0.3}", "BY_WORLD names 'alhpa'"),
        ("BY_WORLD = {'alpha': lambda world: 1 / 0}", "ZeroDivisionError"),
    ],
)
def test_what_a_file_says_of_its_rule_is_checked(line, words):
    with pytest.raises(ValueError, match=f"line 2: {words}"):
        tuiplay.Simulation("cliff", mine(f"{line}\n{HEAD}{UPDATE}"))


def test_code_that_names_an_agent_class_is_known_again_and_so_cached():
    named = DECLARED.replace(
        "BaseAgent.act(self, S)", "BaseAgent.act(self, S) * Mine.K * self.beta"
    )
    digests = [
        fingerprint(Program("mine.py", IMPORTS + text, {}).agent.act)
        for text in (named, named, named.replace(", 1, False", ", 2, False"))
    ]
    assert digests[0] == digests[1] != digests[2]
