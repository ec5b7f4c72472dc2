"""The arithmetic on screen holds, and is that of the update that was made."""

import re
from itertools import count
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import tuiplay
from tests.helpers import ON_GRIDS, drive, grid_world
from tuiplay.render.canvas import Canvas
from tuiplay.render.equation import draw_equation, explanation
from tuiplay.render.palette import DARK
from tuiplay.rules.starter import write_starter
from tuiplay.simulation.frame import Frame

NUMBER = r"\d+(?:\.\d+)?(?:e[−+]\d+)?"
EQUATION = re.compile(rf"(?<=[←=:] )((?:{NUMBER}|[−+×/()\[\] ])+) = (−?{NUMBER})")
WORLDS = [
    grid_world("S..", ".CG", slip=0.3),
    grid_world("S.", "$G", tiles={"$": {"noise": 1, "reward": 0.001}}, step_reward=0),
]


def rounding(text):
    """The most that a number can differ from the way that it is written."""
    digits, _, power = text.replace("−", "-").partition("e")
    half = 0.5 * 10.0 ** (int(power or 0) - len(digits.partition(".")[2]))
    return min(half, 0.005 * abs(float(text.replace("−", "-"))))


def assert_holds(left, result):
    texts = re.findall(NUMBER, left)
    places = count()
    code = re.sub(NUMBER, lambda _: f"x<{next(places)}>", left)
    formula = eval("lambda x: " + code.translate(str.maketrans("−×[]<>", "-*()[]")))
    numbers = [float(text.replace("−", "-")) for text in texts]

    def nudged(k):
        return formula([*numbers[:k], numbers[k] + rounding(texts[k]), *numbers[k + 1 :]])

    value = formula(numbers)
    slack = sum(abs(nudged(k) - value) for k in range(len(texts))) + rounding(result)
    assert abs(value - float(result.replace("−", "-"))) <= 1.01 * slack + 1e-12, (left, result)


def change(**new):
    def deed(sim):
        if all(name == "algo" or name == "world" or sim.setup.uses(name) for name in new):
            sim.change(**new)

    return deed


def one_of(name, *values):
    return st.sampled_from(values).map(lambda value: change(**{name: value}))


deeds = st.one_of(
    st.integers(1, 30).map(lambda k: lambda sim: (sim.run_steps(k), sim.step())),
    st.integers(0, 3).map(lambda a: lambda sim: drive(sim, a)),
    st.integers(1, 5).map(lambda k: lambda sim: sim.rewind(min(k, sim.steps))),
    one_of("gamma", 0, 0.3, 0.95, 1),
    one_of("alpha", 0.01, 0.37, 1),
    one_of("epsilon", 0, 0.5),
    one_of("n", 1, 3, 9),
    one_of("lam", 0, 0.6),
    one_of("sigma", 0, 0.3, 1),
    one_of("c", 0, 0.7),
    one_of("policy_alpha", 0.3, 2),
    one_of("theta", 0, 0.5),
    one_of("planning_steps", 0, 1),
    one_of("visit", "first"),
    one_of("trace", "accumulating"),
    one_of("exploration", "softmax"),
    one_of("alpha_schedule", "visits"),
    one_of("world", *WORLDS),
    one_of("algo", *ON_GRIDS),
)


@pytest.mark.parametrize("algo", ON_GRIDS)
@settings(max_examples=20)
@given(st.lists(deeds, min_size=4, max_size=12))
def test_every_sum_holds_after_any_changes(algo, history):
    sim = tuiplay.Simulation(WORLDS[0], algo, max_steps=20, initial_q=0.5)
    sim.run_steps(40)
    for deed in [lambda sim: sim.step(), *history]:
        before, shown = sim.explain(), explanation(Frame.of(sim))
        deed(sim)
        frame = Frame.of(sim)
        lines = explanation(frame)
        if frame.last is before and before is not None:
            assert lines == shown
        found = [match for line in lines for match in EQUATION.findall(line)]
        for left, result in found:
            assert_holds(left, result)
        if (record := frame.learning) and record.updates and not frame.waiting:
            # The target is spelled out, and not only given as a bare number.
            signs = sum(left.count("×") + left.count("+") for left, _ in found)
            assert signs >= (2 if record.transition.terminated else 4), lines


def panel(sim, width=80, height=4):
    canvas = Canvas.blank(width, height, DARK)
    draw_equation(canvas, Frame.of(sim))
    return str(canvas)


def test_lowering_gamma_does_not_rewrite_the_last_update():
    sim = tuiplay.Simulation(epsilon=0)
    sim.q = np.tile([-2.0, -8, -4, -6], (48, 1))
    sim.step()
    sim.change(gamma=0)
    assert "Q ← −2.00 + 0.5 × [ −1 + 1 × (−2.00) − (−2.00) ] = −2.50" in panel(sim)


def test_double_q_shows_the_other_table_and_the_cell():
    sim = tuiplay.Simulation("cliff", "double-q")
    sim.run_steps(3000)
    step = sim.step()
    cell = f"{sim.q[step.state, step.action]:.2f}".replace("-", "−")
    assert re.search(rf"Q[₁₂]\(S′, best by Q[₁₂]\) = .* / 2 = {cell}", panel(sim))


def test_a_driven_fall_is_the_step_in_the_title():
    sim = tuiplay.Simulation()
    sim.step(0), sim.step(1), sim.step(2)
    assert "(2,1) down → (3,0)" in panel(sim) and "fell!" in panel(sim) and "waits" in panel(sim)


def test_next_values_are_whole_or_absent():
    sim = tuiplay.Simulation("windy-king")
    sim.step()
    assert "up-left 0.00" in panel(sim, 86, 6) and "…" not in panel(sim, 86, 6)


def test_an_edited_copy_is_not_explained_by_the_sum_that_it_no_longer_makes():
    write_starter("mine.py", "q-learning")
    Path("mine.py").write_text(Path("mine.py").read_text().replace("A, R +", "A, 10 * R +"))
    sim = tuiplay.Simulation("cliff", "mine.py")
    sim.step(0)
    assert "Q ← 0.00 + 0.5 × [ −10.00 − 0.00 ] = −5.00" in panel(sim)
