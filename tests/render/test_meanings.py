"""A mark, a name or a figure can be taken in only one way, and that is the true one."""

import numpy as np
import pytest

import tuiplay
from tests.helpers import grid_world
from tests.ui.driving import trained
from tests.ui.test_true_labels import readout
from tuiplay.render.board import draw_board
from tuiplay.render.canvas import Canvas
from tuiplay.render.equation import draw_equation
from tuiplay.render.glyphs import ARROWS, to_ascii
from tuiplay.render.guide import board_help
from tuiplay.render.inspector import draw_inspector
from tuiplay.render.live_charts import smooth
from tuiplay.render.palette import DARK
from tuiplay.render.views import layer_of
from tuiplay.simulation.frame import Frame
from tuiplay.simulation.taxi import names_in
from tuiplay.simulation.truth import find_truth


def board(simulation, view="arrows", size=(80, 14)):
    canvas = Canvas.blank(*size, DARK)
    drawn = draw_board(canvas, Frame.of(simulation), None, view, [])
    return str(canvas), drawn


def test_what_a_change_cuts_short_is_no_time_out_and_no_record():
    sim = trained(2, "windy", "sarsa", max_steps=10)
    sim.run_steps(3)
    sim.change(algo="value-iteration")
    sim.run_episodes(1)
    sim.run_steps(2)
    sim.change(algo="sarsa")
    for _ in range(2):
        text = readout(sim)
        assert "2 time-outs" in text and "has earned, last 100 −10.0" in text
        assert sim.curve.recent_mean("steps") == 10
        assert smooth(sim.curve, "steps", False)[1].tolist() == [10, 10, *[np.inf] * 3]
        sim.rewind(4)
        sim.run_steps(4)


def test_policy_iteration_is_worth_what_its_arrows_are():
    sim = trained(3, "small-grid", "policy-iteration")
    random = tuiplay.solve("small-grid", policy="random").start_value
    assert f"policy π is worth {random:.1f}".replace("-", "−") in readout(sim)
    sim.run_episodes(25)
    frame = Frame.of(sim)
    for view in ("arrows", "visits", "error"):
        layer = layer_of(view, frame, find_truth(frame))
        assert layer.route_name == "π" and layer.q is frame.policy


def test_returns_at_another_discount_are_not_set_beside_the_values():
    sim = trained(2, "windy", "sarsa", max_steps=10)
    sim.run_steps(3)
    sim.change(gamma=0.5)
    sim.run_episodes(1)
    assert Frame.of(sim).earned is None
    sim.run_episodes(1)
    assert Frame.of(sim).earned == pytest.approx(-2 * (1 - 0.5**10))


def test_with_no_one_epsilon_the_yardstick_is_the_optimal_policy():
    text = readout(trained(1, "cliff", "sarsa", exploration="softmax", max_steps=20))
    assert "best value −13.0" in text and "at ε" not in text


def test_the_inspector_names_its_yardstick_and_its_span():
    sim, canvas = trained(2, "small-grid", "policy-iteration"), Canvas.blank(100, 10, DARK)
    draw_inspector(canvas, frame := Frame.of(sim), find_truth(frame), 1)
    assert "best V −1.00" in str(canvas) and "behaviour" not in str(canvas)
    sim = trained(20, "bandit", "gradient-bandit")
    sim.change(algo="sample-average")
    sim.run_steps(10)  # Tables are kept at every eighth step.
    draw_inspector(canvas, Frame.of(sim), None, 0)
    assert "Q over 6 steps" in str(canvas)


def test_greedy_actions_are_not_charted_as_the_policy_that_is_evaluated():
    text = board(tuiplay.Simulation("blackjack", "policy-evaluation"), size=(60, 12))[0]
    assert "V soft" in text and "greedy" in text and "π" not in text


@pytest.mark.parametrize(
    ("world", "view", "said", "unsaid"),
    [
        ("cliff", "arrows", ["route", "• its path"], ["row is", "wind", "slip", "diagonal"]),
        ("windy-king", "arrows", ["◣ down-left", "blows up"], ["blows down", "stay"]),
        ("bandit", "arrows", ["bar"], ["cell", "rrow", "route", "@"]),
        ("blackjack", "arrows", ["dealer"], ["rrow", "route", "path"]),
        ("blackjack", "Q-values", ["Each row"], ["dealer", "cell", "rrow", "route"]),
        ("gambler,goal=8", "arrows", ["stake", "backed up"], ["cell", "rrow", "route", "agent"]),
        ("max-bias", "arrows", ["Each row"], ["cell", "rrow", "route"]),
        ("mountain-car", "arrows", ["cost-to-go"], ["cell", "rrow", "route"]),
    ],
)
def test_the_help_describes_what_is_drawn(world, view, said, unsaid):
    sim = tuiplay.Simulation(world)
    text = board_help(sim.world, board(sim, view)[1], [sim.setup.algorithm])
    assert [word for word in said + unsaid if word in text] == said


def test_no_two_marks_on_a_map_are_alike_in_ascii():
    marks = "".join(ARROWS.values()) + "▵▿•·+@~░█━┃"
    assert len(set(to_ascii(marks))) == len(marks)


def test_a_slip_is_not_drawn_as_a_users_own_tile():
    marsh = grid_world("S.~", "..G", slip=0.1, tiles={"~": {"reward": -5}})
    text = board(tuiplay.Simulation(marsh))[0]
    assert text.count("~") == 1 and "slip 10%" in text
    assert board(tuiplay.Simulation(grid_world("S..", "..G", slip=0.1)))[0].count("~") == 6


def test_taxis_states_are_told_as_gymnasium_decodes_them():
    env = pytest.importorskip("gymnasium").make("Taxi-v4").unwrapped
    sim = tuiplay.Simulation("gym:Taxi-v4")
    name = names_in(sim.world).state_name
    assert name(env.encode(3, 1, 2, 0)) == "(3,1: Y to R)"
    assert name(env.encode(0, 4, 4, 3)) == "(0,4: taxi to B)"
    assert name(env.encode(0, 4, 1, 1)) == "(0,4: delivered)"
    state, canvas = sim.step().state, Canvas.blank(100, 10, DARK)
    draw_equation(canvas, frame := Frame.of(sim))
    assert name(state) in str(canvas)
    draw_inspector(canvas, frame, None, state)
    assert f"State {state}: {name(state)}" in str(canvas)
    assert name(sim.state) in board(sim, "Q-values")[0]
