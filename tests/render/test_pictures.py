import itertools
import re
from dataclasses import replace

import gymnasium
import numpy as np
import pytest

import tuiplay
from tests.render.test_boards import board, learner, least_contrast
from tuiplay.render.palette import DARK, LIGHT
from tuiplay.render.pictures import arm, picture_of
from tuiplay.render.report.worlds import routes, world_picture
from tuiplay.render.subject import Drawn
from tuiplay.render.views import VIEWS, exact_layer
from tuiplay.simulation.frame import Frame
from tuiplay.simulation.truth import find_truth
from tuiplay.watching.places import listed_world
from tuiplay.worlds.building import build_world
from tuiplay.worlds.loading import load_world

SMALL, LARGE = (50, 10), (120, 27)
PAIRS = [
    ("arm", "sarsa"),
    ("gym:Taxi-v4", "q-learning"),
    ("blackjack", "monte-carlo-es"),
    ("gambler", "q-learning"),
    ("random-walk", "td"),
    ("bandit", "ucb"),
    ("bandit,arms=200", "gradient-bandit"),
    ("gym:Taxi-v4", "td"),
    ("blackjack", "td"),
    ("blackjack", "actor-critic"),
    ("gambler", "policy-evaluation"),
    ("gambler", "policy-iteration"),
    ("blackjack", "value-iteration"),
    ("gym:Taxi-v4", "policy-iteration"),
    ("gambler,goal=2", "td"),
    ("random-walk,states=1", "sarsa"),
    ("random-walk,states=1000,left=-1,jump=3", "td"),
]
PICTURES = ["arm", "arms", "blackjack", "gambler", "lots", "plane", "taxi", "walk"]


def printed(world, width=100, **settings):
    solution = tuiplay.solve(world, **settings)
    layer = exact_layer(solution, solution.world.mdp.reachable, "", "best")
    return world_picture(solution.world, layer, "title", width)


@pytest.mark.parametrize("world, algo", PAIRS)
def test_every_view_is_a_legible_picture_in_which_the_cursor_can_be_found(world, algo):
    frame, truth = learner(world, algo)
    cursor = frame.phase.mdp.usual_start
    for view in set(VIEWS) - {"Q-values"}:
        for size, palette in ((SMALL, DARK), (LARGE, LIGHT)):
            canvas, drawn = board(frame, truth, view, size, palette, cursor)
            assert isinstance(drawn, Drawn) and cursor in drawn.states, (view, size)
            assert least_contrast(canvas) >= 4.5, (view, size)


@pytest.mark.parametrize("drawn", [*PICTURES, "no such", "__init__", "..board"])
def test_a_picture_that_does_not_fit_gives_way_to_the_table(drawn):
    world = build_world({**load_world("trader").spec, "drawn": drawn}, "mine")
    shown = [
        str(board(Frame.of(tuiplay.Simulation(each)), None, "arrows", LARGE)[0])
        for each in (world, "trader")
    ]
    assert shown[0] == shown[1]


def test_each_of_the_arm_s_actions_turns_the_joint_that_it_names():
    world = load_world("arm")
    _, elbow, hand = arm.joints(world.grid).T
    lift, reach, mdp = np.angle(elbow), np.abs(hand), world.mdp
    turned = {}
    for action, name in enumerate(world.action_names[0]):
        after = mdp.next_state[mdp.outcomes(13, action)[0]]
        turned[name] = tuple(np.sign(np.round(each[after] - each[13], 9)) for each in (lift, reach))
    assert turned == {
        "shoulder up": (1, 0),
        "shoulder down": (-1, 0),
        "elbow out": (0, 1),
        "elbow in": (0, -1),
    }


def test_the_hand_covers_the_goal_when_the_agent_is_there():
    frame, truth = learner("arm", "sarsa")
    away, there = (board(replace(frame, path=(s,)), truth, "arrows", LARGE)[0] for s in (0, 35))
    (y,), (x,) = np.nonzero(away.glyph[:, 75:] == ord("G"))
    assert chr(there.glyph[y, 75 + x]) == "@"


@pytest.mark.parametrize("world, algo", PAIRS[:5])
def test_a_picture_of_any_size_keeps_within_its_border(world, algo):
    frame, truth = learner(world, algo)
    for width, height in itertools.product((4, 19, 27, 39, 61, 200), (2, 4, 7, 9, 15, 44)):
        for view in ("arrows", "true values"):
            canvas, _ = board(frame, truth, view, (width, height), cursor=frame.path[0])
            assert set(canvas.glyph[1:-1, [0, -1]].flat) <= {*map(ord, "│◂▸▴▾")}


def test_taxi_s_walls_stands_and_errand_are_gymnasium_s():
    env = gymnasium.make("Taxi-v4").unwrapped
    frame, truth = learner("gym:Taxi-v4", "q-learning")
    canvas, drawn = board(replace(frame, path=(env.encode(3, 1, 2, 3),)), truth, "arrows", SMALL)
    lines = [line[1:-1] for line in str(canvas).splitlines()[1:-1]]
    assert "fetch passenger ● from Y, for destination ◆ B" in lines[0]
    assert re.search("R .* G ", lines[1]) and re.search("Y ● .* B ◆", lines[7])
    for row, column in itertools.product(range(5), repeat=2):
        (y, *_), xs = np.nonzero(drawn.places == env.encode(row, column, 2, 3))
        walled = env.desc[1 + row, 2 * column + 2] == b"|"
        assert (lines[y][xs[-1] + (column == 4)] == "█") == walled
        assert ("@" in lines[y][xs[0] : xs[-1]]) == ((row, column) == (3, 1))
    assert drawn.neighbour(env.encode(3, 4, 2, 1), 0, 1) == env.encode(3, 0, 2, 3)


def test_taxi_s_values_count_down_from_the_fare():
    lines = str(printed("gym:Taxi-v4")).splitlines()
    assert re.search("fetch .* from R.* then carry .* G", lines[1])
    assert re.search("pick .*━drop", "\n".join(lines))
    # From R it is a pick-up and eight moves round the wall to G, where dropping off pays 20.
    assert re.findall(r"[\d.]+", next(line for line in lines if "11.0" in line)) == [
        *("11.0", "10.0", "5.00", "4.00", "3.00"),
        *("12.0", "13.0", "18.0", "19.0", "20.0"),
    ]


def test_blackjack_s_exact_charts_are_figure_5_2():
    frame, truth = learner("blackjack", "monte-carlo-es")
    canvas, drawn = board(frame, truth, "arrows", (120, 28), cursor=209)
    lines = [line[1:-1] for line in str(canvas).splitlines()[1:-1]]
    sticks_from = [19, *[18] * 7, 19, 19], [17, 13, 13, 12, 12, 12, 17, 17, 17, 17]
    assert re.search("exact usable ace +exact no usable ace", lines[0])
    for y, total in enumerate(range(21, 11, -1), 2):
        assert lines[y].split()[0] == str(total)
        letters = list(re.finditer("[SH]", lines[y]))[-20:]
        assert [each[0] for each in letters] == [
            "SH"[int(total < k)] for k in np.ravel(sticks_from)
        ]
        states = [drawn.state_at(each.start(), y) for each in letters]
        assert [*map(frame.setup.world.state_name, states)] == [
            f"{hand} {total} v {card}" for hand in ("soft", "hard") for card in ["A", *range(2, 11)]
        ]


@pytest.mark.parametrize("palette", [DARK, LIGHT], ids=["dark", "light"])
def test_halved_cells_show_the_same_policy_without_colour(palette):
    frame, truth = learner("blackjack", "monte-carlo-es")
    canvas, _ = board(frame, truth, "arrows", SMALL, palette)
    hard = [line[-12:-2] for line in str(canvas).splitlines()[4:8]]
    assert hard == ["          ", "▄     ▄▄▄▄", "█     ████", "█▄▄   ████"]


def test_blackjack_counts_the_hands_in_which_it_agrees_and_names_the_terms():
    frame, truth = learner("blackjack", "sarsa")
    altered = replace(frame)
    vars(altered)["q"], vars(altered)["visits"] = truth.best.q.copy(), frame.visits + 1
    altered.q[:3] = altered.q[:3, ::-1]
    text = str(board(altered, truth, "arrows", (120, 28))[0])
    assert "exact at ε 0.1  197 of 200 agree" in text


@pytest.mark.parametrize("hands, fits", [((14, 6), True), ((6, 14), False), ((2, 5), False)])
def test_a_script_s_hands_are_charted_only_if_they_are_gymnasium_s(hands, fits):
    world = listed_world([(5, 8, 0), (*hands, 0), (25, 3, 0)], ["stick", "hit"])
    assert bool(picture_of(world)) == fits


def test_the_lots_have_the_first_up_the_side_as_in_figure_4_2():
    lines = str(printed("car-rental", 120)).splitlines()
    top, bottom = (re.findall(r"−?\d+", lines[y]) for y in (25, 45))
    assert top[0] == "20" and top[-21:][:4] == ["5"] * 4 and top[-1] == "0"
    assert bottom[:2] == ["0", "0"] and bottom[-1] == "−4"
    assert lines[22].split()[1:3] == ["0", "421"] and lines[2].split()[-2] == "637"


def test_the_gambler_s_least_stakes_peak_at_the_quarters():
    frame, truth = learner("gambler", "q-learning")
    canvas, drawn = board(frame, truth, "true values", LARGE)
    barred = (canvas.ink == DARK.colour(1))[1:-1, 1:-1]
    lines = [line[1:-1] for line in str(canvas).splitlines()[1:-1]]
    tall = {
        stake: set(drawn.places[y][barred[y]].tolist())
        for y, line in enumerate(lines)
        for stake in re.findall(r"^ *(\d\d)┤", line)
    }
    assert tall["50"] == tall["30"] == {50} and tall["20"] == {25, 50, 75}


def test_the_walk_starts_flat_against_the_true_line():
    frame = Frame.of(tuiplay.Simulation("random-walk", "td"))
    lines = str(board(frame, find_truth(frame), "arrows", LARGE)[0]).splitlines()
    rows = [next(y for y, line in enumerate(lines) if mark in line) for mark in ("1┤", "●", " 0┤")]
    assert lines[rows[1]].count("●") == 5 and 2 * rows[1] == rows[0] + rows[2]
    assert lines[-3].split()[1:-1] == ["V", *["0.500"] * 5]
    assert lines[-2].split()[1:-1] == [f"{k / 6:.3f}" for k in range(1, 6)]


def test_a_long_walk_s_cursor_moves_a_state_at_a_time():
    frame, truth = learner(*PAIRS[-1])
    _, drawn = board(frame, truth, "arrows", SMALL)
    moves = (500, 0, 1), (500, -1, 0), (1, 0, -1)
    assert [drawn.neighbour(*move) for move in moves] == [501, 499, 1]
    assert drawn.state_at(6, 0) < 30 and drawn.state_at(47, 0) > 970


def test_a_run_s_report_has_the_exact_charts_and_none_that_needs_colour():
    result = tuiplay.run("blackjack", "monte-carlo-es", episodes=50)
    (canvas,) = routes([result], 100)
    assert "exact optimum" in str(canvas)
    assert all(re.search(r"[SH·]|\d.*\d.*\d|ace", line) for line in str(canvas).splitlines()[1:])
