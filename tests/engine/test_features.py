"""Features: what they are, that a table is one case of them, and that users' rules take them."""

from pathlib import Path

import numpy as np
import pytest

import tuiplay
from tests.helpers import fitting
from tuiplay.engine.core.algorithm import built_in
from tuiplay.engine.features.sets import features_of
from tuiplay.rules.setup import Setup
from tuiplay.rules.starter import write_starter

HEAD = """import numpy as np
from tuiplay.engine.toolkit import *
def learn(agent, S, A, R, S2, terminated, truncated):
"""


def features(world, **settings):
    setup = Setup.of(world, **settings)
    return features_of(setup.world, setup.settings)


def rule(*lines):
    Path("mine.py").write_text(HEAD + "".join(f"    {line}\n" for line in lines))
    return "mine.py"


def on_the_car(algo, **options):
    return tuiplay.run("mountain-car", algo, episodes=2, max_steps=300, **options).w


@pytest.mark.parametrize("world", ["cliff", "max-bias"])
def test_one_group_for_each_state_is_the_table(world):
    states = tuiplay.load_world(world).mdp.states
    for name in (name for name in fitting(world) if built_in(name).takes_features):
        job = {"episodes": 4, "max_steps": 60, "runs": 2, "initial_q": 0.3, "compiled": False}
        table = tuiplay.run(world, name, **job)
        groups = tuiplay.run(world, name, features="groups", groups=states, **job)
        for part in ("q", "v", "returns"):
            assert np.array_equal(getattr(table, part), getattr(groups, part)), (name, part)


def test_the_ends_of_a_walk_belong_to_no_group():
    matrix = features("random-walk,states=1000", features="groups", groups=10).matrix().toarray()
    assert np.array_equal(matrix[1:-1], np.repeat(np.eye(10), 100, axis=0))
    assert not matrix[[0, -1]].any()


def test_tilings_are_shifted_by_one_and_three_eighths():
    points = np.random.default_rng(0).uniform([-1.2, -0.07], [0.5, 0.07], (500, 2))
    across, k = (points - [-1.2, -0.07]) / [1.7, 0.14] * 8, np.arange(8)
    position, velocity = np.floor(across[:, :1] + k / 8), np.floor(across[:, 1:] + 3 * k % 8 / 8)
    assert np.array_equal(features("mountain-car").at(points)[0], k * 81 + position * 9 + velocity)


def test_tiles_lie_over_the_coordinates_that_a_world_gives():
    index, _ = features("car-rental", algo="sarsa", features="tiles", tilings=1, tiles=3).rows
    assert np.array_equal(
        index.reshape(21, 21), np.kron(np.arange(9).reshape(3, 3), np.ones((7, 7)))
    )


def test_td_predicts_how_long_random_pushes_keep_the_pole_up():
    settings = {"alpha": 0.05, "gamma": 1, "initial_q": 0}
    result = tuiplay.run("cart-pole", "td-lambda", episodes=300, compiled=False, **settings)
    upright, _ = features("cart-pole").at([[0, 0, 0, 0]])
    assert result.w[0, upright].sum() == pytest.approx(result.lengths.mean(), rel=0.25)


def test_a_point_outside_the_box_has_the_tiles_of_the_edge():
    index, _ = features("mountain-car").at([[0.5, 0.07], [9, np.inf], [-1.2, -0.07], [-9, -9]])
    assert np.array_equal(index[::2], index[1::2])
    assert index.max() < 648


def test_fourier_and_polynomial_features():
    point, (a, b) = [[-1.2 + 1.7 * 0.25, 0.035]], (0.25, 0.75)
    waves = features("mountain-car", features="fourier", order=1).at(point)[1]
    powers = features("mountain-car", features="polynomial", order=1).at(point)[1]
    assert waves[0] == pytest.approx(np.cos(np.pi * np.array([0, b, a, a + b])))
    assert powers[0] == pytest.approx([1, b, a, a * b])


@pytest.mark.parametrize("kind", ["groups", "tiles", "fourier", "polynomial"])
def test_an_update_is_the_semi_gradient_step(kind):
    sim = tuiplay.Simulation("windy", "sarsa", features=kind, alpha=0.01, initial_q=2, gamma=0.9)
    x = features_of(sim.world, sim.settings).matrix().toarray()
    assert sim.q == pytest.approx(np.full(sim.q.shape, 2.0))
    for _ in range(30):
        w, step = sim.w, sim.step()
        S, A = step.state, step.action
        error = step.reward + 0.9 * x[step.next_state] @ w[:, step.next_action] - x[S] @ w[:, A]
        w[:, A] += 0.01 / (8 if kind == "tiles" else 1) * error * x[S]
        assert sim.w == pytest.approx(w)
        (update,) = step.updates
        assert update.after == pytest.approx(update.before + update.step_size * update.error)


def test_the_default_step_size_does_not_make_dense_features_diverge():
    result = tuiplay.run("mountain-car", features="fourier", episodes=1, max_steps=1500)
    assert np.abs(result.q).max() < 1500


@pytest.mark.parametrize(
    ("world", "algo", "settings", "words"),
    [
        ("cliff", "dyna-q", {"features": "tiles"}, "dyna-q needs a table of values"),
        ("mountain-car", "ucb", {}, "ucb needs a table of values"),
        ("mountain-car", "sarsa", {"features": "table"}, "is continuous"),
        ("mountain-car", "sarsa", {"alpha_schedule": "visits"}, "cannot count visits"),
        ("mountain-car", "sarsa", {"tiles": 10**5}, r"240,004,800,024 weights \(1,920.0 GB\)"),
        ("cart-pole", "sarsa", {"features": "fourier", "order": 10**6}, r"about 10\^24 weights"),
        ("mountain-car", "sarsa", {"alpha": 2.5}, "up to 2 with tiles"),
        ("cliff", "sarsa", {"alpha": 1.5}, r"alpha must be a number in \(0, 1\]"),
        ("cliff", "sarsa", {"features": "given"}, "no features of its own"),
        ("cliff", "sarsa", {"tilings": 4}, "it needs features tiles"),
    ],
)
def test_what_does_not_fit_is_refused(world, algo, settings, words):
    with pytest.raises(ValueError, match=words):
        tuiplay.run(world, algo, episodes=1, **settings)


def test_a_copy_of_sarsa_learns_the_car_as_sarsa_does():
    write_starter("mine.py", "sarsa")
    assert np.array_equal(on_the_car("mine.py", compiled=False), on_the_car("sarsa", compiled=True))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("compiled", [False, True])
def test_a_rule_that_writes_q_itself_takes_the_semi_gradient_step(compiled):
    mine = rule(
        "onward = 0.0 if terminated else agent.Q[S2].max()",
        "agent.Q[S, A] += agent.alpha * (R + agent.gamma * onward - agent.Q[S][A])",
    )
    expected = on_the_car("q-learning", compiled=False)
    assert np.array_equal(on_the_car(mine, compiled=compiled), expected)


def test_a_rule_that_writes_through_a_row_reaches_the_weights():
    mine = rule(
        "row, onward = agent.Q[S], 0.0 if terminated else np.max(agent.Q[S2, :])",
        "row[A] += agent.alpha * (R + agent.gamma * onward - row[A])",
        "assert row[A] == agent.Q[S, A]",
    )
    with pytest.warns(UserWarning, match="runs interpreted"):
        weights = on_the_car(mine, compiled=True)
    assert np.array_equal(weights, on_the_car("q-learning", compiled=False))


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("agent.Q[S, A] += 1 / (1 + agent.visits[S, A])", "needs a table"),
        ("observe(agent, S, A, R, S2, terminated)", "needs a table"),
        ("agent.Q *= 0.5", "one at a time"),
        ("agent.Q[S] = 0", "one at a time"),
        ("agent.Q[S, :] = 0", "one at a time"),
    ],
)
def test_a_rule_that_needs_a_table_is_told_so(line, words):
    with pytest.raises(ValueError, match=f"mine.py, line 4: .*{words}"):
        on_the_car(rule(line), compiled=False)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--algo sarsa --algo dyna-q --features tiles", "Dyna-Q, features table"),
        ("--world short-corridor --algo sarsa --algo double-q", "Q-learning, features table"),
        ("--world baird --algo td --algo td-lambda", "TD(λ), behaviour follow"),
        ("--world baird --algo q-learning", "w is from"),
        ("--world baird --algo expected-td --algo tdc", "its true"),
    ],
)
def test_a_report_says_which_rule_went_without_a_setting(cli, options, words):
    status, out, _ = cli(f"run {options} --episodes 2 --max-steps 20")
    assert status == 0 and words in " ".join(out.replace("=", " ").split())


def test_huge_values_have_a_finite_error():
    result = tuiplay.run("baird", "td", alpha=0.5, episodes=330, measures=["weighted_error"])
    scale = np.abs(result.v).max()
    assert 1e160 < scale < np.inf
    expected = np.sqrt(np.mean((result.v / scale) ** 2)) * scale
    assert result.measure("weighted_error").mean[-1] == pytest.approx(expected)


@pytest.mark.parametrize("alpha", [0.1, 0.003, 0.02])  # A table's default, theirs, and neither.
def test_the_unusual_settings_repeat_a_setup_with_dense_features(alpha):
    setup = Setup.of("cliff", "td", features="fourier", alpha=alpha)
    assert Setup.of("cliff", "td", **setup.unusual).settings == setup.settings


KEEPERS = {
    "a list": ("kept = []", "kept.append(S)", "kept[k]"),
    "a default": ("def f(kept=[]): return kept", "f().append(S)", "f()[k]"),
    "a global": ("kept = ()", "global kept; kept += (S,)", "kept[k]"),
    "a global in an if": ("kept = ()", "if 1: global kept; kept += (S,)", "kept[k]"),
    "an attribute": ("", "learn.kept = (*getattr(learn, 'kept', ()), S)", "learn.kept[k]"),
    "a vector": (
        "class Mine(BaseAgent):\n    kept: Vector[int] = vector(2000, 0)",
        "agent.kept[agent.steps - 1] = S",
        "int(agent.kept[k])",
    ),
}


@pytest.mark.parametrize("max_steps", [30, 1000])
@pytest.mark.parametrize("keeper", KEEPERS)
def test_a_state_that_a_rule_keeps_still_names_its_point(keeper, max_steps):
    """It waits 700 steps, and then raises the value of each state that it came by."""
    room, keep, recall = KEEPERS[keeper]
    Path("mine.py").write_text(
        f"from tuiplay.engine.toolkit import *\n{room}\n"
        f"def learn(agent: {'Mine' if 'Mine' in room else 'BaseAgent'}, S, A, R, S2, end, cut):\n"
        f"    {keep}\n"
        "    for k in range(700 if agent.steps == 700 else 0):\n"
        f"        agent.Q[{recall}, 0] += 1\n"
    )
    sim = tuiplay.Simulation("mountain-car", "mine.py", max_steps=max_steps)
    steps = [sim.step() for _ in range(690)]
    sim.save("a.tuiplay")
    opened = tuiplay.Simulation.load("a.tuiplay", "mine.py")
    steps += [sim.step() for _ in range(10)]
    opened.run_steps(10)
    index, _ = features("mountain-car").at(np.array([step.point for step in steps]))
    expected = np.bincount(index.ravel(), minlength=len(sim.w)) / 8
    job = tuiplay.run("mountain-car", "mine.py", steps=700, max_steps=max_steps, compiled=False)
    for weights in (sim.w, opened.w, job.w[0]):
        assert np.array_equal(weights[:, 0], expected)


REPLAY = """from tuiplay.engine.toolkit import *
class Mine(BaseAgent):
    kept: Vector[int] = vector({0}, 0)
def learn(agent: Mine, S, A, R, S2, terminated, truncated):
    agent.kept[(agent.steps - 1) % {0}] = S
    agent.Q[agent.kept[agent.steps % {0} if agent.steps >= {0} else 0], 0] += 1
"""


def test_a_state_that_is_kept_too_long_is_an_error_and_never_another_point(monkeypatch):
    monkeypatch.setattr("tuiplay.engine.features.path.LASTING", 600)
    Path("fits.py").write_text(REPLAY.format(595))
    Path("long.py").write_text(REPLAY.format(610))
    sim = tuiplay.Simulation("mountain-car", "fits.py")
    points = [sim.step().point for _ in range(2000)]
    index, _ = features("mountain-car").at(np.array(points[:1] * 594 + points[: 2000 - 594]))
    assert np.array_equal(sim.w[:, 0], np.bincount(index.ravel(), minlength=len(sim.w)) / 8)
    assert np.isfinite(np.array(sim.learner.run.agent.Q)).all()

    sim = tuiplay.Simulation("mountain-car", "long.py")
    sim.run_steps(590)
    sim.save("a.tuiplay")
    for each in (sim, tuiplay.Simulation.load("a.tuiplay", "long.py")):
        with pytest.raises(ValueError, match=r"line 6.* names its point for 600 steps"):
            each.run_steps(25)


ONE_STATE = """from tuiplay.engine.toolkit import *
class Mine(NStepAgent):
    kept = 0
def learn(agent: Mine, S, A, R, S2, terminated, truncated):
    agent.kept = S if agent.steps == 5 else agent.kept
    remember(agent.window, S, A, R)
    if agent.steps == {}:
        update(agent, agent.kept, 0, 8.0)
        assert agent.Q[[agent.kept, S]][0, 0] == agent.Q[agent.kept][0] == 4
"""


@pytest.mark.parametrize("step", [560, 800, 1300, 2000])
def test_a_state_that_lies_unread_is_right_or_an_error(step, monkeypatch):
    monkeypatch.setattr("tuiplay.engine.features.path.LASTING", 600)
    Path("mine.py").write_text(ONE_STATE.format(step))
    sim = tuiplay.Simulation("mountain-car", "mine.py", max_steps=50)
    point = [sim.step() for _ in range(5)][-1].point
    sim.run_steps(step - 6)
    sim.save("a.tuiplay")
    for each in (sim, tuiplay.Simulation.load("a.tuiplay", "mine.py")):
        if step > 600:
            with pytest.raises(ValueError, match="names its point for 600 steps"):
                each.step()
        else:
            (record,) = each.step().learned
            assert each.q_at(point)[0] == 4
            assert tuple(record.world.point(record.updates[0].state)) == point
