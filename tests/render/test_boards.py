import re
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tuiplay
from tuiplay.experiments.result_charts import chart_of
from tuiplay.render import words
from tuiplay.render.board import draw_board
from tuiplay.render.canvas import Canvas
from tuiplay.render.inspector import draw_inspector
from tuiplay.render.palette import DARK, LIGHT, TERMINAL
from tuiplay.render.report.charts import chart_picture
from tuiplay.render.report.worlds import world_picture
from tuiplay.render.views import VIEWS, exact_layer, layer_of
from tuiplay.simulation.frame import Frame
from tuiplay.simulation.truth import find_truth

WORLDS = (
    "cliff",
    "windy",
    "windy-king",
    "frozen-lake",
    "maze",
    "max-bias",
    "trader",
    "gym:Taxi-v4",
)
SIZES = ((50, 11), (160, 30))


@cache
def learner(world, algo="sarsa-lambda", steps=1500):
    sim = tuiplay.Simulation(world, algo)
    sim.run_steps(steps)
    sim.step()
    frame = Frame.of(sim)
    return frame, find_truth(frame)


def board(frame, truth, view, size, palette=DARK, cursor=None):
    canvas = Canvas.blank(*size, palette)
    return canvas, draw_board(canvas, frame, truth, view, [("title", palette.text)], cursor)


@cache
def luminance(rgb):
    linear = [c / 3294.6 if c <= 10 else ((c / 255 + 0.055) / 1.055) ** 2.4 for c in rgb]
    return np.dot(linear, [0.2126, 0.7152, 0.0722])


def least_contrast(canvas):
    """Of the text as it is sent to a terminal, whose own colours are black and white."""
    found = []
    for text, style, _ in {each for y in range(canvas.height) for each in canvas.row(y)}:
        if re.search(r"[^ ─-▟⠀-⣿]", text):
            for own_ink, own_paper in ((0, 1), (1, 0)):
                ink = luminance(style.color.triplet) if style.color else own_ink
                paper = luminance(style.bgcolor.triplet) if style.bgcolor else own_paper
                found.append((max(ink, paper) + 0.05) / (min(ink, paper) + 0.05))
    return min(found)


@pytest.mark.parametrize("world", WORLDS)
@pytest.mark.parametrize("palette", [DARK, LIGHT], ids=["dark", "light"])
def test_text_stands_out_in_every_view(world, palette):
    frame, truth = learner(world)
    updated = max(frame.credit, key=frame.credit.get)
    fall = (36, 1) if world == "cliff" else (updated, 0) if not frame.phase.grid else None
    for view in VIEWS:
        for size in SIZES:
            canvas, _ = board(replace(frame, fall=fall), truth, view, size, palette, updated)
            assert least_contrast(canvas) >= 4.5, (view, size)


@pytest.mark.parametrize("world", ["cliff", "frozen-lake", "trader"])
def test_text_stands_out_on_the_command_line(world):
    solution = tuiplay.solve(world)
    layer = exact_layer(solution, solution.world.mdp.reachable, "", "best")
    assert least_contrast(world_picture(solution.world, layer, "title", 100)) >= 4.5
    chart = chart_of(tuiplay.sweep(world, ["sarsa", "q-learning"], episodes=5, runs=2).results)
    assert least_contrast(chart_picture(chart, 100)) >= 4.5


@given(st.integers(0, 0xFFFFFF), st.integers(0, 0xFFFFFF), st.booleans())
def test_any_ink_stands_out_on_any_paper(ink, paper, unknown):
    canvas = Canvas.blank(3, 1, TERMINAL)
    canvas.write(0, 0, "−13", ink, None if unknown else paper)
    assert least_contrast(canvas) >= 4.5


@pytest.mark.parametrize("palette", [DARK, LIGHT], ids=["dark", "light"])
def test_heat_reads_without_hue(palette):
    tints = [luminance(tuple(tint.to_bytes(3))) for tint in palette.tints(12)]
    assert len(set(np.sign(np.diff(tints)))) == 1


@pytest.mark.parametrize("world", ["cliff", "windy", "maze"])
@pytest.mark.parametrize("view", ["state values", "visits", "error"])
def test_every_number_in_a_grid_is_its_own_cell_s_and_stands_clear(world, view):
    frame, truth = learner(world)
    layer = layer_of(view, frame, truth)
    for size in ((38, 9), (50, 11), (62, 9), (75, 18)):
        canvas, cells = board(frame, truth, view, size, cursor=frame.path[0])
        lines = [line[1:-1] for line in str(canvas).split("\n")[1:-1]]
        found = [
            (y, n) for y, line in enumerate(lines) for n in re.finditer(r"[−≈]?[.\d]+k?", line)
        ]
        assert len(found) > 20
        for y, number in found:
            amount = layer.numbers[cells.state_at(number.start(), y)]
            if not np.isnan(amount):
                usual = layer.text(amount, min(7, cells.width - 1))
                assert number[0] == (layer.text(amount, cells.width) if usual == "−…" else usual)
                assert (" " + lines[y])[number.start()] not in "━┏┗•·"


def test_the_legend_begins_at_the_least_value():
    frame, truth = learner("cliff")
    for least in (frame.q.max(axis=1).min() - 0.5, -5000):
        altered = replace(frame)
        vars(altered)["q"] = np.vstack([np.full(4, least), frame.q[1:]])
        canvas, _ = board(altered, truth, "arrows", (160, 30))
        assert f"max Q {words.value(least, 6)} █" in str(canvas)


def test_the_error_view_says_what_it_shows():
    grid, table = (str(board(*learner(w), "error", SIZES[0])[0]) for w in ("cliff", "trader"))
    assert "V − true V, tint by size" in grid and "rms" in grid
    assert re.search("V − true V +Q − true Q by action", table) and "tint by size" in table


def test_a_table_keeps_its_names_whole():
    text = str(board(*learner("max-bias"), "Q-values", SIZES[0])[0])
    assert re.findall(r"bet (\d+)", text) == [str(k) for k in range(1, 11)] and "left" in text


def test_a_windy_route_is_one_unbroken_line_among_arrows():
    frame, truth = learner("windy", "q-learning", 12000)
    canvas, cells = board(replace(frame, path=(0,)), truth, "arrows", (120, 37))
    assert not re.search(r"\d", str(canvas.part(0, 1, 120, 35)))
    drawn = (canvas.ink & 0xFFFFFF == DARK.route)[1:-1, 1:-1]
    (x, y), goal = (cells.middle(frame.route.states[k]) for k in (0, -1))
    reached = [(x, y)]
    for x, y in reached:
        near = ((x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1))
        reached += [p for p in near if (drawn[p[::-1]] or p == goal) and p not in reached]
    assert goal in reached and frame.route.end == "arrives"


@pytest.mark.parametrize("state", [36, 40])
def test_the_inspector_says_how_to_close_it(state):
    draw_inspector(canvas := Canvas.blank(80, 8, DARK), *learner("cliff"), state)
    assert "esc closes" in str(canvas)


@pytest.mark.parametrize("size", [(40, 10), (40, 6)])
def test_narrow_cells_show_values_below_minus_ten(size):
    frame, truth = learner("cliff", "q-learning", 20_000)
    canvas, cells = board(frame, truth, "state values", size)
    row = str(canvas).splitlines()[1 + cells.middle(24)[1] + (cells.height > 1)]
    assert cells.width == 3 and "−12−11−10" in row and " −8 −7 −6 −5 −4 −3 −2 −1" in row


def test_a_tie_neither_reads_as_a_sum_nor_loses_a_number_under_the_agent():
    simulation = tuiplay.Simulation("maze", "value-iteration")
    simulation.run_steps(2)  # Far from the goal, every action is worth 0.
    simulation.step()
    text = str(board(Frame.of(simulation), None, "Q-values", (80, 20))[0])
    assert "0.00@0.00" in text and "0.00 0.00" in text and "0+0" not in text


@pytest.mark.parametrize(
    ("world", "height", "cursor", "hints"),
    [("trader", 20, 0, ""), ("trader", 6, 0, "▾"), ("trader", 6, 11, "▴"), ("bandit", 4, 0, "▾")],
)
def test_a_table_says_where_it_goes_on(world, height, cursor, hints):
    frame = Frame.of(tuiplay.Simulation(world))
    cursor = np.flatnonzero(frame.phase.mdp.reachable)[cursor]
    canvas, _ = board(frame, None, "Q-values", (50, height), cursor=cursor)
    assert "".join(map(chr, canvas.glyph[1:-1, -1])).replace("│", "") == hints


def test_what_rounding_leaves_is_not_tinted_as_an_error():
    simulation = tuiplay.Simulation("small-grid", "policy-evaluation")
    simulation.run_episodes(430)
    frame = Frame.of(simulation)
    assert (truth := find_truth(frame)).rms_error(frame) > 0
    assert layer_of("error", frame, truth).scale == (0, 0, 0)


def test_tints_have_their_scale_however_long_their_caption():
    frame, truth = learner("access-control", "differential-sarsa")
    assert "█" in str(board(frame, truth, "true values", (50, 10))[0]).splitlines()[-1]
