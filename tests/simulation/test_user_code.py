import warnings
from pathlib import Path

import numpy as np
import pytest

import tuiplay
from tests.helpers import ON_GRIDS, everything
from tuiplay.engine.compile.kernels import Notice
from tuiplay.rules.starter import write_starter

HEAD = "def learn(agent, S, A, R, S2, terminated, truncated):\n"
Q_LEARNING = "    agent.Q[S, A] += 0.5 * (R + agent.Q[S2].max() - agent.Q[S, A])\n"
SMALL = {"episodes": 10, "runs": 2, "max_steps": 100}


def mine(source):
    Path("mine.py").write_text(source)
    return "mine.py"


@pytest.mark.parametrize("world", ["frozen-lake", "max-bias"])
@pytest.mark.parametrize("origin", ON_GRIDS)
def test_a_starter_file_is_its_origin(origin, world):
    write_starter("mine.py", origin)
    own, built_in = (
        tuiplay.run(world, algo, compiled=False, **SMALL) for algo in ("mine.py", origin)
    )
    assert np.array_equal(own.q, built_in.q) and np.array_equal(own.lengths, built_in.lengths)
    assert np.array_equal(own.v, built_in.v)


def test_numpy_code_compiles_an_edit_takes_effect_and_a_bad_index_names_its_line():
    with warnings.catch_warnings(action="error", category=Notice):
        own = tuiplay.run("cliff", mine(HEAD + Q_LEARNING), compiled=True, **SMALL)
        assert np.array_equal(own.q, tuiplay.run("cliff", "q-learning", **SMALL).q)
        mine(HEAD + Q_LEARNING + "    if agent.steps == 150:\n        agent.Q[S + 48, A] = 0.0\n")
        with pytest.raises(ValueError, match=r"mine.py, line 4: IndexError.*S \+ 48"):
            tuiplay.run("cliff", "mine.py", compiled=True, **SMALL)


def test_ordinary_python_runs_interpreted_with_one_notice_and_variables_of_its_own():
    mine(
        "seen = {}\n"
        + HEAD
        + "    seen[S, A] = seen.get((S, A), 0) - 1\n    agent.Q[S, A] = seen[S, A]\n"
    )
    with pytest.warns(Notice, match="runs interpreted") as notices:
        result = tuiplay.run("cliff", "mine.py", compiled=True, **SMALL | {"runs": 40})
    assert len(notices) == 1
    assert np.array_equal(-result.q.sum(axis=(1, 2)), result.lengths.sum(axis=1))
    sim = tuiplay.Simulation("cliff", "mine.py")
    sim.run_steps(50)
    sim.rewind(20)
    assert np.array_equal(-sim.q, sim.visits)


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("def learn(:\n", "line 1: SyntaxError"),
        ("import nothing_at_all\n", "line 1: ModuleNotFoundError"),
        ("x = 1\n", "must define learn"),
        ("def learn(agent): pass\n", "must define learn"),
        (HEAD + "    1 / 0\n", "line 2: ZeroDivisionError"),
        (HEAD + "    raise SystemExit\n", "line 2: SystemExit"),
        (HEAD + "    return 4\n", "returned an action that the next state does not offer"),
        (HEAD + "    return agent.Q[S, A]\n", "returned a value, where an action"),
        (
            "from tuiplay.engine.toolkit import update\n" + HEAD + "    update(agent, 99, A, R)\n",
            "line 3: IndexError",
        ),
    ],
)
def test_errors_point_into_the_file(source, words):
    with pytest.raises(ValueError, match=words):
        tuiplay.run("cliff", mine(source), **SMALL)
    with pytest.raises(ValueError, match=words):
        sim = tuiplay.Simulation("cliff", "mine.py")
        sim.step(), sim.step()


def test_after_an_error_the_learner_stands_before_the_failed_step():
    sim = tuiplay.Simulation("cliff", mine(HEAD + Q_LEARNING + "    assert agent.steps < 30\n"))
    with pytest.raises(ValueError, match="line 3"):
        sim.run_steps(100)
    sound = tuiplay.Simulation("cliff", "mine.py")
    sound.run_steps(29)
    assert everything(sim) == everything(sound)
    sim.change(algo=mine(HEAD + Q_LEARNING))
    sim.run_steps(71)
    assert sim.steps == 100


def test_opening_a_file_never_runs_its_algorithm():
    sim = tuiplay.Simulation("cliff", mine("open('ran', 'w').close()\n" + HEAD + Q_LEARNING))
    sim.run_steps(50)
    sim.save("a.tuiplay")
    Path("ran").unlink()
    with pytest.raises(ValueError, match="never runs code"):
        tuiplay.Simulation.load("a.tuiplay")
    marked = tuiplay.Simulation.load("a.tuiplay", algo="sarsa")
    marked.seek(0)
    assert np.array_equal(marked.q, sim.q) and not Path("ran").exists()
    named = tuiplay.Simulation.load("a.tuiplay", algo="mine.py")
    assert [named.step() for _ in range(9)] == [sim.step() for _ in range(9)]


def test_unseeded_randomness_gets_a_notice():
    with pytest.warns(Notice, match="seed does not govern"):
        tuiplay.Simulation(
            "cliff", mine("import random\n" + HEAD + "    return random.randrange(4)\n")
        )
