"""Every claim in a lesson, over many seeds or by the solver, on the lesson's own set-up.

Figures that the lessons quote from the solver or from Example 6.6 and Figure 6.5 are held by
test_solver.py and test_reference.py.
"""

import numpy as np
import pytest
from pytest import approx

import tuiplay
from tests.helpers import assert_above, assert_mean, chain, routes
from tuiplay.engine.compile import kernels
from tuiplay.engine.core.loop import advance
from tuiplay.experiments.planning import values_of
from tuiplay.lessons.reading import load_lesson
from tuiplay.simulation.simulation import Simulation
from tuiplay.simulation.timeline import NO_TABLES


def runs_of(name, part=0, runs=200, **changes):
    stage = load_lesson(name).stages[part]
    options = {"episodes": stage.episodes, "runs": runs} | changes
    return [tuiplay.run(stage.world, **learner | options) for learner in stage.learners]


def assert_nearly_always(holds):
    """On 95 of every 100 seeds."""
    assert len(holds) >= 100 and np.mean(holds) >= 0.95, np.mean(holds)


def arrives(result):
    return np.array(["steps" in each for each in routes(result)])


def late(result):
    return result.returns[:, -100:].mean(axis=1)


def swept(name, part, values, runs=None):
    """For each of these values of the lesson's sweep, each learner's returns."""
    sweep = load_lesson(name).stages[part].sweep
    setting, size = sweep["setting"], {"runs": runs or sweep["runs"], "compiled": True}
    assert set(values) <= set(values_of(setting, sweep["values"].split()))
    return [
        [each.returns for each in runs_of(name, part, **size, **{setting: value})]
        for value in values
    ]


def carried_on(part):
    """The episodes before the mark are a batch, and each of its tables goes on by itself."""
    stage, lanes = load_lesson("which-one").stages[part], [[], []]
    for lane, early, change in zip(lanes, runs_of("which-one", part, 100), stage.then, strict=True):
        for k, q in enumerate(early.q):
            sim = Simulation.of(early.setup.but(seed=k + 1, **change))
            kernels.compiled(advance, sim.learner.run, sim.setup.algorithm)
            sim.q, sim.learner.timeline.table_stride = q, NO_TABLES
            after = sim.run_episodes(stage.more_episodes)[-100:].mean()
            shortest = sim.route().words == "13 steps"
            lane.append((early.returns[k].mean(), after, shortest, sim.curve.total("falls")))
    return [np.array(lane).T for lane in lanes]


def test_one_update():
    sim = tuiplay.Simulation(chain(-1, 0))
    sim.q = [[-10], [-7], [0]]
    assert [(u.target, u.after) for u in sim.step().updates] == [(-8, -9)]
    assert_nearly_always(routes(*runs_of("one-update")) == "loops")


def test_two_policies():
    sarsa, q_learning = runs_of("two-policies")
    assert_mean(late(sarsa), -27, 0.5), assert_mean(late(q_learning), -50, 0.5)
    assert set(routes(q_learning)) == {"13 steps"} and "13 steps" not in routes(sarsa)
    assert_nearly_always(late(sarsa) > late(q_learning))
    assert_mean(routes(sarsa) == "loops", 1 / 6)
    assert sarsa.truncated_episodes < 0.0001 * sarsa.returns.size


def test_exploring_costs():
    (q_learning,), (expected,) = runs_of("exploring-costs"), runs_of("exploring-costs", 1)
    assert q_learning.q[:, 36].max(axis=1) == approx(-13)
    assert_mean(late(q_learning), -50.8, 0.05)
    assert 0.1 < (abs(late(q_learning) + 50.8) > 10).mean() < 0.5
    assert_mean(late(expected), -21, 0.5)
    assert_nearly_always(abs(late(expected) + 21) < 5)
    assert 0.9 * expected.q[:, 36].max(axis=1) + 0.1 * expected.q[:, 36].mean(axis=1) == approx(
        tuiplay.solve(epsilon=0.1).start_value, abs=0.5
    )


def test_expected_sarsa():
    (learned,) = runs_of("expected-sarsa")
    assert np.ptp(learned.q[:, 36], axis=1) == approx(100, abs=10)
    earned = np.mean(swept("expected-sarsa", 1, [0.5, 1], runs=100), axis=-1)
    (sarsa, expected), (sarsa_at_1, expected_at_1) = earned
    assert_above(sarsa, sarsa_at_1 + 20)
    assert_above(expected_at_1, expected)
    assert_nearly_always(sarsa > sarsa_at_1), assert_nearly_always(expected_at_1 > expected)
    slippery = [
        tuiplay.run(
            "cliff-slippery", "expected-sarsa", alpha=a, runs=100, episodes=60, max_steps=300
        )
        for a in (0.3, 1)
    ]
    assert_nearly_always(np.greater(*(each.returns[:, 30:].mean(axis=1) for each in slippery)))
    greedy_target, q_learning = runs_of("expected-sarsa", 2)
    assert np.array_equal(greedy_target.q, q_learning.q)
    assert_nearly_always(
        routes(tuiplay.run(algo="expected-sarsa", target_epsilon=0.1, runs=100)) != "13 steps"
    )


def test_greedy_q_learning():
    sarsa, q_learning = runs_of("greedy-q-learning", runs=300)
    assert {*routes(sarsa), *routes(q_learning)} == {"13 steps"}
    assert (sarsa.lengths != q_learning.lengths).any(axis=1).all()
    for seed in range(20):  # They agree until just after a step that stays put.
        a, b = map(Simulation.of, load_lesson("greedy-q-learning").stages[0].setups(seed))
        while (step := a.step()).state != step.next_state:
            assert b.step().action == step.action and np.array_equal(a.q, b.q)
    a, b = map(Simulation.of, load_lesson("greedy-q-learning").stages[0].setups())
    steps = [(a.step(), b.step()) for _ in range(10)]
    assert [x.action == y.action for x, y in steps] == [True] * 9 + [False]
    steps += [(a.step(), b.step()) for _ in range(4)]
    assert [x.next_state == y.next_state for x, y in steps] == [True] * 13 + [False]
    assert (steps[8][0].fell, steps[8][0].state, steps[8][0].next_state) == (True, 36, 36)


def test_decay():
    for result in runs_of("decay", runs=100):
        assert (routes(result) == "13 steps").mean() < 0.05
        assert np.median(result.q[:, 24, 1]) < 2 * tuiplay.solve().q[24, 1] == -24
    sarsa, expected = runs_of("decay", 1, runs=100)
    assert_mean(routes(sarsa) == "13 steps", 0.1)
    assert set(routes(expected)) == {"13 steps"}
    too_low = [(tuiplay.solve().q - each.q)[:, 24:35, 1].max(axis=1) for each in (sarsa, expected)]
    assert np.median(too_low[0]) > 10 and too_low[1].max() < 1
    constant, shrinking = runs_of("decay", 2, runs=100)
    assert constant.q[:, 36, 0].std() > 2 and shrinking.q[:, 36, 0].std() < 0.3
    assert (shrinking.q[:, 36, 0] > tuiplay.solve(epsilon=0.1).q[36, 0] + 2).all()


def first_targets(n, q):
    """n-step targets for going up from the start, by an agent that keeps to the best route."""
    best = tuiplay.solve(epsilon=0.1)
    sim = tuiplay.Simulation("cliff", "n-step-sarsa", n=n, alpha=1e-15)
    sim.q = q + 1e-9 * best.q
    updates = (update for _ in range(8000) for update in sim.step().updates)
    return np.array([each.target for each in updates if (each.state, each.action) == (36, 0)])


def test_n_steps():
    job = {"runs": 100, "compiled": True}
    results = [*runs_of("n-steps", **job), runs_of("n-steps", 1, **job)[1]]
    assert {*routes(results[0]), *routes(results[1])} == {"undecided"}
    assert_nearly_always(routes(results[2]) == "loops")
    one, eight, whole = ((each.q != 0).sum(axis=(1, 2)) for each in results)
    assert (one == 1).all() and (eight <= 8).all() and np.median(whole) > 50
    assert len({each.lengths.tobytes() for each in results}) == 1
    (short,), (middling,), (long,) = np.mean(swept("n-steps", 2, [1, 3, 16], runs=100), axis=-1)
    assert_above(middling, short), assert_above(middling, long)
    assert_nearly_always((middling > short) & (middling > long))
    true = tuiplay.solve(epsilon=0.1).q
    (short_bias, long_bias), (short_noise, long_noise) = (
        [measure(first_targets(n, q)) for n in (1, 16)]
        for q, measure in ((0 * true, lambda G: abs(G.mean() - true[36, 0])), (true, np.std))
    )
    assert short_bias > 2 * long_bias and long_noise > 2 * short_noise
    sarsa, traces = runs_of("n-steps", 3, **job)
    assert set(routes(sarsa)) == {"undecided"} and arrives(traces).all()
    assert_nearly_always(sarsa.lengths.sum(axis=1) > traces.lengths.sum(axis=1))


def test_max_bias():
    q_learning, double = runs_of("max-bias", runs=2000, compiled=True)
    assert (q_learning.mean_lengths - 1).max() > 0.9
    by_tens = (q_learning.lengths - 1).reshape(-1, 10, 10).mean(axis=2)
    assert_nearly_always(by_tens.max(axis=1) >= 0.9)
    assert 15 < q_learning.mean_lengths.argmax() + 1 < 30
    assert_above(q_learning.lengths.mean(axis=1), double.lengths.mean(axis=1) + 0.3)
    assert tuiplay.solve("max-bias", epsilon=0.1).policy[0, 0] == approx(0.05)


def test_replay():
    plain, replaying = runs_of("replay", runs=100, compiled=True)
    assert np.median(replaying.lengths[:, 2]) < 20 and np.median(plain.lengths[:, 7]) > 100
    assert_nearly_always(arrives(runs_of("replay", runs=100, episodes=3)[1]) & ~arrives(plain))
    sarsa, dyna = runs_of("replay", 1, runs=100, compiled=True)
    assert set(routes(dyna)) == {"13 steps"} and "13 steps" not in routes(sarsa)
    assert (sarsa.q[:, 36].max(axis=1) < -500).all()
    mdp, P, R = sarsa.setup.world.mdp, np.zeros((48, 48)), np.zeros(48)
    for S, A in np.argwhere(mdp.available & mdp.reachable[:, None]):
        (k,) = mdp.outcomes(S, A)
        P[S, mdp.next_state[k]] += (not mdp.terminated[k]) / 4
        R[S] += mdp.reward[k] / 4
    assert np.linalg.solve(np.eye(48) - P, R)[36] == approx(-65375, abs=0.5)


def test_fine_tuning_and_deploying():
    (_, _, shortest, falls), (_, _, always_shortest, more_falls) = carried_on(0)
    assert not shortest.any() and always_shortest.all()
    assert_nearly_always(more_falls > falls)
    sarsa, q_learning = carried_on(1)
    assert_nearly_always(sarsa[0] > q_learning[0]), assert_nearly_always(q_learning[1] > sarsa[1])


@pytest.mark.parametrize("part", [2, 3, 4])
def test_sarsa_falls_less_in_the_costly_worlds(part):
    stage = load_lesson("which-one").stages[part]
    shared = {name: value for name, value in stage.learners[0].items() if name != "algo"}
    algos = [each["algo"] for each in stage.learners]
    sweep = tuiplay.sweep(
        stage.world, algos, episodes=stage.episodes, runs=100, keep="runs", **shared
    )
    gap, margin = sweep.difference(sweep[1], sweep[0], "falls")
    assert gap > 2 * margin
    by_seed = {"episodes": stage.episodes, "seed": range(100), "keep": "summary", "compiled": True}
    falls = [
        [each.estimate("falls").mean for each in tuiplay.sweep(stage.world, **learner | by_seed)]
        for learner in stage.learners
    ]
    assert_nearly_always(np.less(*falls))
    if stage.world == "trader":
        assert_mean(late(sweep[0]), 10, 0.5)
        assert_mean(late(sweep[1]), 6, 0.5)
        names = sweep[0].setup.world.state_names
        halves = [names.index(f"{day} half") for day in ("Tue", "Wed", "Thu")]
        assert (sweep[0].q[:, halves].argmax(axis=2) == 0).mean() > 0.9
        assert (sweep[1].q[:, halves].argmax(axis=2) == 1).mean() > 0.9
        for action, result in enumerate(sweep):
            assert_nearly_always((result.q[:, halves].argmax(axis=2) == action).sum(axis=1) >= 2)
