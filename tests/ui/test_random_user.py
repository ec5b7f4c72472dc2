"""A seeded user who presses, clicks and resizes at random, and checks the figures on screen.

RANDOM_DEEDS=20000 runs it long.
"""

import os
import random
import time
from collections import Counter
from dataclasses import replace

import numpy as np
import pytest
from textual import events

import tuiplay
from tests.helpers import fitting
from tests.ui.driving import playground, trained
from tests.ui.figures import Auditor
from tuiplay import worlds
from tuiplay.engine.compile import kernels
from tuiplay.engine.core.algorithm import built_ins
from tuiplay.engine.solver.approximation import Approximation
from tuiplay.engine.solver.judging import totals_within
from tuiplay.experiments import jobs, statistics
from tuiplay.render import equation, live_charts, views, words
from tuiplay.render.grid import values as grid_values
from tuiplay.render.readout import control
from tuiplay.simulation import answers, greedy_curve, truth
from tuiplay.simulation.curve import Curve
from tuiplay.simulation.frame import Frame
from tuiplay.ui import setup_controls
from tuiplay.ui.screens import live, sweep
from tuiplay.ui.state import bench

DEEDS = int(os.environ.get("RANDOM_DEEDS", "120"))
KEYS = [
    *"saAvVrnebBwidutzyyySocpRmxUZZY12345+-,.?f0[",
    "tab",
    "backspace",
    *["space", "escape", "enter", "up", "down", "left", "right"] * 4,
]
SIZES = [(1, 1), (30, 5), (72, 20), (80, 24), (81, 25), (100, 30), (130, 38), (160, 48), (250, 21)]
CONTINUOUS = ["mountain-car", "cart-pole"]
FEATURED = [*CONTINUOUS, *CONTINUOUS, "cliff", "random-walk", "blackjack", "bandit"]
CHOICES = [
    *(("features", kind) for kind in ("table", "groups", "tiles", "fourier", "polynomial")),
    *[("alpha", 1.5), ("tilings", 3), ("tiles", 1), ("order", 1), ("alpha_schedule", "visits")],
    *[("groups", 3), ("lam", 0.5), ("n", 3), ("policy", "random"), ("gamma", 0.9)],
]
SHORT = {"max_steps": 40}
WORLDS = [*worlds.NAMES, "gym:Taxi-v4", "gym:Blackjack-v1", "gym:Acrobot-v1"]


@pytest.fixture(autouse=True)
def interpreted(monkeypatch):
    if DEEDS < 1000:  # Compiling for whatever it stumbles on would outlast the test.
        monkeypatch.setattr(kernels, "_compile", lambda *_: None)
        monkeypatch.setattr(kernels, "_kernels", {})


@pytest.fixture
def leisurely_sweeps(monkeypatch):
    """Points still come in one by one for as long as the user goes on, but with little work."""
    if DEEDS < 1000:
        do_piece = jobs.do_piece
        monkeypatch.setattr(bench, "_usual_runs", lambda world: 2)
        monkeypatch.setattr(jobs, "do_piece", lambda *given: time.sleep(0.2) or do_piece(*given))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("names", [worlds.NAMES, FEATURED], ids=["all", "features"])
async def test_nothing_crashes(names, seed, monkeypatch, leisurely_sweeps):
    chance = random.Random(seed)
    async with playground(
        tuiplay.Simulation("cliff" if names is worlds.NAMES else CONTINUOUS[seed % 2]), playing=True
    ) as user:
        monkeypatch.setattr(user.app, "action_quit", lambda: None)
        for deed in range(DEEDS):
            width, height = user.app.size
            points = [(chance.randrange(width), chance.randrange(height)) for _ in range(3)]
            if deed % 40 == 39:
                algo = chance.choice(fitting(world := chance.choice(names)))
                user.session.open("", tuiplay.Simulation(world, algo))
                await user.press("escape", "escape", "1", "s")
            elif deed % 40 == 19:  # By the picker, the learners of every screen are carried along.
                await user.press("escape", "escape", chance.choice("12"), "w")
                await user.type(chance.choice(names))
            elif deed % 10 == 5 and names is FEATURED:
                await user.press("escape", "escape", chance.choice("1123"))
                name, value = chance.choice(CHOICES)
                if name in [each.name for each in user.app.page.controls.controls]:
                    with user.app.reporting():
                        user.apply(name, value)
            elif (kind := chance.random()) < 0.7:
                await user.press(chance.choice(KEYS))
            elif kind < 0.9:
                await user.drag(
                    *points[: chance.choice([1, 1, 3])], button=chance.choice([1, 1, 3])
                )
            elif kind < 0.96:
                moves = [events.MouseMove, events.MouseScrollUp, events.MouseScrollDown]
                await user.mouse(chance.choice(moves), *points[0], 0)
            else:
                await user.resize(*chance.choice(SIZES))
            if DEEDS < 1000 and user.session.setup.approximating:  # Interpreted, these take hours.
                for part in filter(user.session.has, ("bench", "race")):
                    getattr(user.session, part).halt()
            if deed % 10 == 9:
                await Auditor(user).check()
            assert user.app.is_running and user.app._exception is None
            # Only a refusal of the user's input may be reported; NumPy's complaints are faults.
            assert not any(
                word in user.messages for word in ("array", "shape", "encountered", "empty")
            )


async def test_every_world_and_rule_shows_true_figures():
    """It goes on to the next view and measure all the while. A long run takes more rounds."""
    chance, used, seen, measures = random.Random(0), Counter(), set(), set()
    async with playground(size=(80, 24)) as user:
        auditor, page, suited = Auditor(user), user.app.page, {w: fitting(w) for w in WORLDS}
        visits = [(world, None) for world in WORLDS] * (1 + DEEDS // 200)
        chance.shuffle(visits)
        visits += [(None, rule.name) for rule in built_ins()]
        for k, (world, algo) in enumerate(visits):
            if used[algo]:
                continue
            world = world or next(each for each in WORLDS if algo in suited[each])
            algo = algo or min(suited[world], key=lambda each: (used[each], chance.random()))
            used[algo] += 1
            sim = tuiplay.Simulation(world, algo, seed=k, **{} if DEEDS > 999 else SHORT)
            sim.run_steps(chance.randrange(20, 120 if DEEDS < 1000 else 1500))
            sim.step()
            user.session.open("", sim)
            if k % 8 == 4:
                await user.resize(*[(160, 48), (80, 24)][k // 8 % 2])
            page.view = page.VIEWS[k % len(page.VIEWS)]  # By its key, each would cost a frame.
            page._measure = live_charts.MEASURES[k % len(live_charts.MEASURES)]
            await auditor.check()
            seen.add(page.view), measures.add(page.measure)
    assert len(used) == len(built_ins()) and seen == set(page.VIEWS)
    assert measures == set(live_charts.MEASURES)
    kinds = "step episode time-outs setting sum predicts earns worth regret RMS optimal greedy ε"
    assert all(kind in " ".join(auditor.seen) for kind in kinds.split()), auditor.seen


@pytest.mark.parametrize(
    ("world", "algo", "size"),
    [
        ("cliff", "q-learning", (160, 48)),
        ("frozen-lake", "expected-sarsa", (80, 24)),
        ("windy-king", "sarsa", (200, 60)),
        ("small-grid", "td", (80, 24)),
        ("gridworld", "value-iteration", (160, 48)),
    ],
)
async def test_the_cells_of_a_map_are_true_in_every_view(world, algo, size):
    async with playground(trained(8, world, algo, max_steps=60), size) as user:
        auditor = Auditor(user)
        for view in user.app.page.VIEWS:
            user.app.page.view = view
            await auditor.check()
    assert {f"cell of {view}" for view in views.VIEWS[1:]} <= {*auditor.seen}


def with_groups():
    return trained(9, "random-walk,states=19,left=-1", "td", features="groups", groups=4)


@pytest.mark.parametrize(
    "learner",
    [
        with_groups,
        lambda: trained(9, "baird"),
        lambda: trained(9, "small-grid", "mc-prediction", features="fourier", order=1, gamma=0.9),
    ],
)
async def test_the_errors_of_features_are_true(learner):
    async with playground(learner(), (160, 48)) as user:
        await (auditor := Auditor(user)).check()
    assert all(kind in " ".join(auditor.seen) for kind in ("√VE", "best fit", "fixed point"))


async def swept(user, measure="return"):
    vars(user.session.bench).update(runs=3, episodes=6, values="0.2 0.9", measure=measure)
    await user.press("3", "space")
    await user.until("done")


@pytest.mark.parametrize("measure", ["return", "steps", "greedy_return"])
async def test_every_point_of_a_sweep_is_true(measure):
    async with playground(tuiplay.Simulation(epsilon=0.3, max_steps=300)) as user:
        await swept(user, measure)
        auditor = Auditor(user)
        for _ in range(6):
            await auditor.check()
            await user.press("tab")
    assert auditor.seen["point"] == auditor.seen["interval"] == 6 and auditor.seen["height"]


def off(function, change=lambda result: result * 1.05):
    return lambda *given, **named: change(function(*given, **named))


def misprinted(lines):
    return [lines[0].replace("+ 0.5 ×", "+ 0.9 ×"), *lines[1:]]


@pytest.mark.parametrize(
    ("kind", "owner", "name", "wrong"),
    [
        ("step", words, "tally", lambda count, width=13: f"{count + 1:,}"),
        ("predicts", Frame, "values", off(Frame.values)),
        ("earns", Curve, "recent_mean", off(Curve.recent_mean)),
        (
            "greedy return",
            greedy_curve,
            "totals_within",
            off(totals_within, lambda t: t._replace(reward=t[1] - 1)),
        ),
        ("worth", live, "find_truth", off(truth.find_truth, lambda t: replace(t, worth=-99.0))),
        ("at ε", control, "_best_words", lambda known: words.value(known.optimum.value)),
        ("sum", equation, "explanation", off(equation.explanation, misprinted)),
        ("setting", setup_controls, "_shown", lambda setting, value: str(setting.default)),
    ],
)
async def test_a_false_figure_is_caught(kind, owner, name, wrong, monkeypatch):
    monkeypatch.setattr(owner, name, wrong)
    async with playground(trained(5, epsilon=0.2, max_steps=60)) as user:
        await user.press("s")
        with pytest.raises(AssertionError, match=f"^.*{kind}.* shows "):
            await Auditor(user).check()


@pytest.mark.parametrize(
    ("kind", "view", "owner", "name", "wrong"),
    [
        (
            "cell of Q-values",
            "Q-values",
            grid_values,
            "_texts",
            off(grid_values._texts, lambda texts: texts[::-1]),
        ),
        (
            "cell of visits",
            "visits",
            views,
            "_visits",
            off(views._visits, lambda it: replace(it, numbers=it.numbers + 1)),
        ),
        ("cell of error", "error", truth.Truth, "errors", off(truth.Truth.errors, abs)),
        (
            "cell of true values",
            "true values",
            views,
            "exact_layer",
            off(views.exact_layer, lambda layer: replace(layer, numbers=layer.heat - 1)),
        ),
    ],
)
async def test_a_false_cell_is_caught(kind, view, owner, name, wrong, monkeypatch):
    monkeypatch.setattr(owner, name, wrong)
    async with playground(trained(5, "cliff", "q-learning", max_steps=200, initial_q=-10)) as user:
        user.app.page.view = view
        with pytest.raises(AssertionError, match=f"^{kind} shows "):
            await Auditor(user).check()


async def test_a_false_weighted_error_is_caught(monkeypatch):
    def unweighted(exact, v):
        return float(np.sqrt(np.mean((v - exact.true.v)[exact.mu > 0] ** 2)))

    monkeypatch.setattr(Approximation, "error", unweighted)
    async with playground(with_groups()) as user:
        with pytest.raises(AssertionError, match=r"^its .*√VE shows "):
            await Auditor(user).check()
    answers._approximation.cache_clear()  # It holds the false errors.


@pytest.mark.parametrize(
    ("kind", "owner", "name", "wrong"),
    [
        ("point", sweep, "label_of", off(sweep.label_of, lambda text: text.replace("0.2", "0.9"))),
        ("interval", statistics, "student_t", lambda runs: 1.96),
        (
            "height",
            sweep.SweepScreen,
            "_where",
            off(sweep.SweepScreen._where, lambda at: (at[0], at[1] / 2)),
        ),
    ],
)
async def test_a_false_point_of_a_sweep_is_caught(kind, owner, name, wrong, monkeypatch):
    monkeypatch.setattr(owner, name, wrong)
    async with playground(tuiplay.Simulation(epsilon=0.3, max_steps=300)) as user:
        await swept(user)
        with pytest.raises(AssertionError, match=f"^{kind} shows "):
            await Auditor(user).check()
