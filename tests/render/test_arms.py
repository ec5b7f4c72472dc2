import numpy as np
import pytest

import tuiplay
from tests.render.test_boards import board
from tuiplay.render import words
from tuiplay.render.canvas import Canvas
from tuiplay.render.palette import DARK
from tuiplay.render.preview import draw_preview
from tuiplay.render.readout.bandit import bandit_rows
from tuiplay.render.views import VIEWS
from tuiplay.simulation.frame import Frame
from tuiplay.simulation.truth import find_truth


def pulled(world, algo, steps=60):
    sim = tuiplay.Simulation(world, algo)
    sim.run_steps(steps)
    return sim


def rows(sim):
    lines = str(board(Frame.of(sim), None, "arrows", (120, 24))[0]).splitlines()
    cells = (line.strip("│").split() for line in lines[-6:-1])
    return {name: rest for name, *rest in cells if rest}, lines[-1]


def test_it_gives_each_arm_s_numbers_and_the_latest_pull():
    sim = pulled("bandit,arms=4,drift=0.1", "ucb")
    (shown, legend), step = rows(sim), sim.explain()
    assert shown["N"] == [str(each) for each in sim.visits[0]]
    assert shown["Q"] == [words.number(each, 2) for each in sim.q[0]]
    assert shown["true"] == [words.number(each, 2) for each in sim.true_values]
    assert f"arm {step.action} paid {words.number(step.reward, 2)}" in legend


def test_preferences_come_with_their_probabilities():
    sim = pulled("bandit,arms=4", "gradient-bandit")
    shown, weights = rows(sim)[0], np.exp(sim.q[0])
    assert shown["H"] == [words.number(each, 2) for each in sim.q[0]]
    assert shown["π"] == [words.percent(each) for each in weights / weights.sum()]


def test_a_better_arm_s_line_is_higher():
    sim = pulled("bandit", "sample-average", 0)
    canvas = board(Frame.of(sim), None, "arrows", (120, 40))[0]
    y, x = np.nonzero((canvas.ink == DARK.good) & (canvas.glyph > 0x2800))
    heights = [-y[(y < 39) & ((x - 7) // 11 == arm)].mean() for arm in range(10)]
    assert (np.diff(np.array(heights)[sim.true_values.argsort()]) >= 0).all() and np.ptp(
        heights
    ) > 9


@pytest.mark.parametrize("options", ["arms=2", "arms=15,spread=0", "arms=500", "mean=-1e6"])
@pytest.mark.parametrize("algo", ["sample-average", "gradient-bandit", "actor-critic", "td"])
def test_any_bandit_is_drawn_at_any_size(options, algo):
    for steps in (0, 30):
        frame = Frame.of(pulled(f"bandit,{options}", algo, steps))
        truth = find_truth(frame)
        for view in VIEWS:
            for size in ((16, 5), (40, 7), (50, 11), (120, 24)):
                assert "nan" not in str(board(frame, truth, view, size)[0])


def test_counts_that_would_run_together_become_bars():
    few, many = (Frame.of(pulled("bandit", "ucb", steps)) for steps in (60, 400))
    assert ["log N" in str(board(f, None, "arrows", (40, 10))[0]) for f in (few, many)] == [0, 1]


def test_a_preview_shows_the_first_run_s_arms():
    draw_preview(canvas := Canvas.blank(80, 20, DARK), "bandit")
    assert words.number(tuiplay.Simulation("bandit").true_values.max(), 2) in str(canvas)


def test_the_readout_agrees_with_the_measures():
    sim = pulled("bandit", "sample-average")
    shown = {labels[0]: text for labels, text in bandit_rows(Frame.of(sim))}
    assert shown["regret so far"] == words.value(sim.measure("regret").values[-1])
    assert shown["pulls of the best arm"] == words.percent(sim.measure("optimal").values.mean())
    assert shown["its greedy arm is worth"] == words.value(sim.true_values[sim.q.argmax()])
