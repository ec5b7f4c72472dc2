"""Traces on features, against the book's pseudocode with whole vectors."""

from pathlib import Path

import numpy as np
import pytest
from pytest import approx

import tuiplay
from tests.helpers import chain, everything, grid_world
from tests.simulation.test_explanations import EQUATION, assert_holds
from tuiplay.engine.features.sets import features_of
from tuiplay.render.equation import explanation
from tuiplay.rules.starter import write_starter
from tuiplay.simulation.frame import Frame

WORLD = grid_world("S...", "....", ".C.G", slip=0.2)
RULES = [
    *({"algo": "sarsa-lambda", "trace": k} for k in ("replacing", "accumulating", "clearing")),
    *({"algo": "td-lambda", "trace": k} for k in ("replacing", "accumulating", "clearing")),
    *({"algo": k} for k in ("q-lambda", "true-online-td", "true-online-sarsa")),
]
each_rule = pytest.mark.parametrize("rule", RULES, ids=lambda rule: " ".join(rule.values()))
TILES = {"features": "tiles", "tilings": 3, "tiles": 2, "alpha": 0.2}
FOURIER = {"features": "fourier", "order": 2, "alpha": 0.01}


def by_the_book(steps, X, alpha, gamma, lam, algo, trace="replacing"):
    predicts = "td" in algo
    w = np.zeros((X.shape[1], 1 if predicts else 4))
    z, old = 0 * w, 0.0
    for t in steps:
        x, A = 0 * w, 0 if predicts else t.action
        x[:, A] = X[t.state]
        Q, following = (w * x).sum(), X[t.next_state] @ w * (not t.terminated)
        Q2 = following.max() if predicts or algo == "q-lambda" else following[t.next_action or 0]
        delta = t.reward + gamma * Q2 - Q
        z *= gamma * lam * (algo != "q-lambda" or (X[t.state] @ w).max() - Q < 1e-13)
        if algo.startswith("true"):
            z += (1 - alpha * (z * x).sum()) * x
            w += alpha * (delta + Q - old) * z - alpha * (Q - old) * x
        else:
            z[X[t.state] != 0] *= trace != "clearing"
            z = z + x if trace == "accumulating" else np.where(x != 0, x, z)
            w += alpha * delta * z
        z, old = (0 * w, 0.0) if t.terminated or t.truncated else (z, Q2)
    return w[:, 0] if predicts else w


@each_rule
@pytest.mark.parametrize("features", [TILES, FOURIER], ids=["tiles", "fourier"])
def test_the_weights_are_the_books_and_the_sums_on_screen_hold(rule, features):
    sim = tuiplay.Simulation(WORLD, **rule, **features, gamma=0.95, lam=0.6, max_steps=60)
    steps = []
    for _ in range(150):
        steps.append(sim.step())
        lines = explanation(Frame.of(sim))
        sums = [match for line in lines for match in EQUATION.findall(line)]
        assert len(sums) == 2
        for left, result in sums:
            assert_holds(left, result)
    made = features_of(WORLD, sim.setup.settings)
    X, alpha = made.matrix().toarray(), features["alpha"] * made.scale
    assert sim.w == approx(by_the_book(steps, X, alpha, 0.95, 0.6, **rule), abs=1e-6)


@each_rule
@pytest.mark.parametrize("schedule", ["constant", "visits"])
def test_one_group_for_each_state_is_the_table(rule, schedule):
    settings = dict(rule, alpha=0.1, lam=0.5, alpha_schedule=schedule)
    table = tuiplay.Simulation(WORLD, **settings)
    groups = tuiplay.Simulation(WORLD, **settings, features="groups", groups=12)
    table.run_steps(400), groups.run_steps(400)
    assert table.v.any() and np.array_equal(table.v, groups.v)


def test_true_online_sarsa_on_paper_and_as_sarsa():
    sim = tuiplay.Simulation(chain(0, 0, 1), "true-online-sarsa", alpha=0.1, gamma=0.9, lam=0.8)
    sim.run_episodes(1)
    assert sim.q[:3, 0] == approx([0.05184, 0.072, 0.1])
    sarsa = tuiplay.Simulation("mountain-car", "sarsa")
    online = tuiplay.Simulation("mountain-car", "true-online-sarsa", lam=0)
    sarsa.run_steps(300), online.run_steps(300)
    assert online.w == approx(sarsa.w)


@pytest.mark.parametrize("algo", ["sarsa-lambda", "true-online-sarsa"])
@pytest.mark.parametrize(("world", "features"), [(WORLD, TILES), ("mountain-car", {})])
def test_traces_rewind(algo, world, features):
    sim = tuiplay.Simulation(world, algo, **features, lam=0.7)
    sim.run_steps(700)
    then = everything(sim)
    sim.rewind(130)
    sim.run_steps(130)
    assert everything(sim) == then


def test_traces_are_saved_and_checked():
    sim = tuiplay.Simulation(WORLD, "sarsa-lambda", **TILES, trace="accumulating")
    sim.run_steps(9)
    sim.save("a.tuiplay")
    copy = tuiplay.Simulation.load("a.tuiplay")
    sim.run_steps(50), copy.run_steps(50)
    assert np.array_equal(copy.w, sim.w)
    traces, context = sim.learner.run.agent.traces, sim.learner.context
    assert traces.length and traces.is_sound(context)
    for column in traces.feature, traces.action, traces.state:
        kept, column[0] = column[0], 999
        assert not traces.is_sound(context)
        column[0] = kept


def test_a_file_that_asks_for_a_states_trace_is_refused_features():
    write_starter("mine.py", "td-lambda")
    text = Path("mine.py").read_text().replace("setting, spread_v", "setting, spread_v, trace_of")
    own = "z, k = agent.traces.z, trace_of(agent, S); z[k] += 1.0"
    Path("mine.py").write_text(text.replace("mark(agent, S, 0)", own))
    mine, theirs = (tuiplay.Simulation(WORLD, algo) for algo in ("mine.py", "td-lambda"))
    mine.run_steps(50), theirs.run_steps(50)
    assert np.array_equal(mine.v, theirs.v)
    with pytest.raises(ValueError, match="no state has a trace of its own"):
        tuiplay.Simulation(WORLD, "mine.py", **TILES).step()
