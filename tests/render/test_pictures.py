from dataclasses import replace

import numpy as np
import pytest

import tuiplay
from tests.render.test_boards import board, learner, least_contrast
from tuiplay.render.palette import DARK, LIGHT
from tuiplay.render.pictures import arm
from tuiplay.render.subject import Drawn
from tuiplay.render.views import VIEWS
from tuiplay.simulation.frame import Frame
from tuiplay.worlds.building import build_world
from tuiplay.worlds.loading import load_world

SMALL, LARGE = (50, 10), (120, 27)
PAIRS = [("bandit", "ucb"), ("bandit,arms=200", "gradient-bandit"), ("arm", "sarsa")]


@pytest.mark.parametrize("world, algo", PAIRS)
def test_every_view_is_a_legible_picture_in_which_the_cursor_can_be_found(world, algo):
    frame, truth = learner(world, algo)
    cursor = frame.phase.mdp.usual_start
    for view in set(VIEWS) - {"Q-values"}:
        for size, palette in ((SMALL, DARK), (LARGE, LIGHT)):
            canvas, drawn = board(frame, truth, view, size, palette, cursor)
            assert isinstance(drawn, Drawn) and cursor in drawn.states, (view, size)
            assert least_contrast(canvas) >= 4.5, (view, size)


@pytest.mark.parametrize("drawn", ["arm", "no such", "__init__", "..board"])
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
