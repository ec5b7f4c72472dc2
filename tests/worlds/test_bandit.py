"""The bandit: each run's own arms, and everything that is said about them."""

import pickle

import numpy as np
import pytest
from pytest import approx
from scipy import stats

import tuiplay
from tests.helpers import assert_mean, everything, fitting
from tuiplay.engine.core.chance import Chance, reseed
from tuiplay.engine.envs import ziggurat
from tuiplay.experiments import planning
from tuiplay.simulation.frame import Frame
from tuiplay.simulation.truth import find_truth

DRIFTING = "bandit,arms=4,drift=0.3"
MEASURES = ["optimal", "regret", "reward", "error"]


def run(world=DRIFTING, algo="sample-average", **options):
    return tuiplay.run(world, algo, **{"compiled": False, "episodes": 30} | options)


def test_the_ziggurat_is_normal_in_its_middle_and_its_tail():
    reseed(chance := Chance(), 0, 0)
    widths = ziggurat.layer_widths()
    areas = np.array(widths[1:-1]) * np.diff([ziggurat.bell(x) for x in widths[1:]])
    assert areas == approx(widths[0] * ziggurat.bell(ziggurat.TAIL), rel=1e-9)
    draws = [ziggurat.quick_normal(chance, widths) for _ in range(200_000)]
    assert stats.kstest(draws, "norm").pvalue > 1e-4
    assert_mean(np.abs(draws) > ziggurat.TAIL, 2 * stats.norm.sf(ziggurat.TAIL))
    tail = [ziggurat._in_the_tail(chance) for _ in range(5000)]
    assert stats.kstest(tail, stats.truncnorm(ziggurat.TAIL, np.inf).cdf).pvalue > 1e-4


def test_arms_are_drawn_as_the_options_say_and_drift_at_every_pull():
    start = run("bandit,mean=4,spread=2", episodes=1, runs=400).true_values.ravel()
    assert_mean(start, 4)
    assert_mean((start - 4) ** 2, 4)
    walked = run("bandit,spread=0,drift=0.5", episodes=8, runs=400).true_values.ravel()
    assert_mean(walked**2, 8 * 0.5**2)


def test_a_pull_pays_the_true_value_and_unit_noise():
    sim = tuiplay.Simulation("bandit")
    noise = np.array([sim.step(k % 10).reward - sim.true_values[k % 10] for k in range(1000)])
    assert_mean(noise, 0)
    assert_mean(noise**2, 1)


def test_a_run_s_arms_depend_on_nothing_but_the_seed_and_its_number():
    arms = run(runs=40, jobs=1).true_values
    assert len(np.unique(arms)) == arms.size
    for algo in fitting("bandit"):
        assert np.array_equal(run(algo=algo, runs=3, jobs=2).true_values, arms[:3])
    assert not np.isin(run(seed=1).true_values, arms).any()


def test_every_figure_is_of_the_arms_at_that_moment():
    sim, due = tuiplay.Simulation(DRIFTING), {name: [] for name in MEASURES}
    greedy = []
    for _ in range(30):
        before, step, arms, q = sim.true_values, sim.step(), sim.true_values, sim.q[0]
        due["optimal"].append(int(step.action == before.argmax()))
        due["regret"].append(before.max() - before[step.action])
        due["reward"].append(step.reward)
        due["error"].append(abs(0.9 * (q.max() - arms.max()) + 0.1 * (q.mean() - arms.mean())))
        greedy.append(arms[q == q.max()].mean())
        truth = find_truth(Frame.of(sim))
        assert truth.fixed_point.q[0] == approx(arms) and truth.optimum.value == approx(arms.max())
        assert truth.greedy[:, 2] == approx(greedy[-1])
    due["regret"] = np.cumsum(due["regret"])
    result = run(measures=MEASURES, evaluate_every=10, runs=2)
    for name in MEASURES:
        assert result.measure(name).values[0] == approx(due[name])
        assert sim.measure(name).values == approx(due[name])
    assert result.greedy_returns[0] == approx(greedy[9::10])


def test_later_runs_are_judged_by_their_own_arms():
    result = run("bandit", runs=40, measures=["regret"], epsilon=0, initial_q=-9)
    arms, pulled = result.true_values, result.q[:, 0].argmax(axis=1)
    earned = arms[np.arange(40), pulled]
    assert result.judged("greedy_return") == approx(earned)
    assert result.measure("regret").values[:, -1] == approx(30 * (arms.max(axis=1) - earned))


def test_a_prediction_is_held_to_its_policy_s_value_on_those_arms():
    result = run(algo="td", runs=3, measures=["error"])
    errors = np.abs(result.v[:, 0] - result.true_values.mean(axis=1))
    assert result.measure("error").values[:, -1] == approx(errors)
    with pytest.raises(ValueError, match="its own arms"):
        run(algo="td", policy="optimal")


def test_steps_are_episodes():
    by_steps, by_episodes = run(episodes=None, steps=30, runs=3), run(runs=3)
    assert np.array_equal(by_steps.returns, by_episodes.returns)
    assert by_steps.summary() == by_episodes.summary()


def test_statistics_are_those_of_any_world_across_pieces(monkeypatch):
    monkeypatch.setattr(planning, "PULLS", 100)
    alone = run(runs=20)
    among = tuiplay.sweep([DRIFTING, "cliff"], "sarsa", steps=30, runs=20, keep="runs")[0]
    assert alone.plan.block == 3 and np.array_equal(alone.true_values, among.true_values)
    assert np.array_equal(alone.lengths, among.lengths) and alone.steps == 600
    wider = tuiplay.sweep([DRIFTING, "bandit,arms=30"], episodes=30, runs=20, keep="runs")
    assert np.array_equal(wider[0].returns, alone.returns)
    assert alone.mean_returns == approx(alone.returns.mean(axis=0))
    assert (alone.mean_lengths == 1).all() and not alone.measure("length").margin.any()
    assert (alone.estimate("steps"), alone.estimate("falls")) == ((1, 0), (0, 0))


def test_rewinding_and_saving_bring_back_the_arms():
    sim = tuiplay.Simulation(DRIFTING, "gradient-bandit")
    sim.run_steps(20)
    then = sim.true_values
    sim.run_steps(30)
    sim.save("a.tuiplay")
    opened = tuiplay.Simulation.load("a.tuiplay")
    assert [sim.step() for _ in range(9)] == [opened.step() for _ in range(9)]
    now = everything(sim)
    opened.rewind(39)
    assert np.array_equal(opened.true_values, then)
    opened.run_steps(39)
    assert everything(opened) == now


def test_as_a_gymnasium_environment():
    env, sim = tuiplay.to_gymnasium(DRIFTING), tuiplay.Simulation(DRIFTING, seed=3)
    env.reset(seed=3)
    for arm in range(4):
        assert env.step(arm)[1:3] == (sim.step(arm).reward, True)
        env = pickle.loads(pickle.dumps(env))
        env.reset()
    assert [env.P[0][arm][0][2] for arm in range(4)] == sim.true_values.tolist()


@pytest.mark.parametrize(
    ("deed", "words"),
    [
        (lambda: tuiplay.solve("bandit"), "its own arms"),
        (lambda: tuiplay.Simulation("bandit").change(world="bandit,mean=1"), "at the start"),
        (lambda: tuiplay.Simulation().true_values, "only a bandit"),
        (lambda: run("bandit,arms=1"), "arms must be"),
        (lambda: run("bandit,drift=-1"), "drift must be"),
        (lambda: run({"bandit": {"arm": 3}}), "did you mean arms"),
        (lambda: run("cliff"), "episodes of one step"),
    ],
)
def test_refusals(deed, words):
    with pytest.raises(ValueError, match=words):
        deed()
