"""Features and continuous worlds in the playground."""

import re
from dataclasses import replace

import gymnasium
import numpy as np
import pytest

import tuiplay
from tests.ui.driving import SIZES, playground, trained
from tuiplay.engine.core.algorithm import built_in
from tuiplay.engine.features.sets import features_of
from tuiplay.render.board import draw_board
from tuiplay.render.canvas import Canvas
from tuiplay.render.palette import DARK, LIGHT
from tuiplay.simulation.frame import Frame
from tuiplay.ui.state.shelf import Shelf


def stepped(steps, *setup, **settings):
    simulation = tuiplay.Simulation(*setup, **settings)
    simulation.run_steps(steps)
    simulation.step()
    return simulation


def numbers(text):
    return [float(each) for each in re.findall(r"-?\d+\.?\d*", text.replace("−", "-"))]


def controls(user):
    return [each.name for each in user.app.page.controls.controls]


@pytest.mark.parametrize("size", SIZES)
async def test_the_car_is_named_by_its_point_and_rewinds(size):
    async with playground(stepped(600, "mountain-car"), size) as user:
        x, v = user.sim.learner.run.world.point
        title = next(line for line in user.lines if "Last update" in line)
        assert numbers(title.partition("Last update")[2])[2:4] == [round(x, 2), round(v, 3)]
        assert "Each of 8 active weights moves by 0.5" in user.screen
        await user.solved()
        assert not re.search("best|route|true|worth", "\n".join(user.lines[:-8]))
        board = str(user.app.page.panels["board"].canvas)
        await user.press("s", "b")
        assert str(user.app.page.panels["board"].canvas) == board


@pytest.mark.parametrize("features", ["tiles", "groups", "fourier"])
def test_the_panel_tells_how_far_the_weights_moved(features):
    from tuiplay.render.equation import explanation

    simulation = stepped(50, "mountain-car", features=features)
    before = simulation.w
    simulation.step()
    moved, said = simulation.w - before, explanation(Frame.of(simulation))[1]
    if features == "tiles":
        assert moved[moved != 0] == pytest.approx([numbers(said)[-1]] * 8, rel=5e-3)
    elif features == "groups":
        assert said.startswith("One weight") and np.count_nonzero(moved) == 1
    else:  # The first feature is 1 everywhere.
        count, alpha, error, _ = numbers(said)
        assert count == len(moved) and moved[0].sum() == pytest.approx(alpha * error, rel=5e-3)


def test_a_record_keeps_its_points_after_later_episodes():
    simulation = stepped(5, "cart-pole", "n-step-sarsa")
    (record,), rule = simulation.step().learned, simulation.setup.algorithm
    said = rule.explain(record), record.world.state_name(record.transition.S)
    simulation.run_episodes(3)
    assert (rule.explain(record), record.world.state_name(record.transition.S)) == said


def test_the_prediction_is_for_the_point_where_the_episode_began():
    simulation = trained(3, "cart-pole", "q-learning")
    agent, start = simulation.learner.run.agent, simulation.state
    simulation.run_steps(3)
    assert Frame.of(simulation).prediction == pytest.approx(agent.Q[start].max())


@pytest.mark.parametrize("world", ["mountain-car", "cart-pole"])
@pytest.mark.parametrize("palette", [DARK, LIGHT])
def test_a_picture_fits_any_room(world, palette):
    frame = Frame.of(stepped(40, world))
    for width in (1, 5, 12, 20, 26, 40, 50, 90, 160):
        for height in (1, 3, 4, 6, 8, 12, 30):
            for view in ("arrows", "Q-values"):
                canvas = Canvas.blank(width, height, palette)
                drawn = draw_board(canvas, frame, None, view, [])
                assert ("@" in str(canvas) and len(drawn.states)) or width < 20 or height < 4


async def test_the_inspector_reads_the_point_under_the_mouse():
    async with playground(stepped(300, "mountain-car"), (160, 48)) as user:
        await user.click("@")
        title = next(line for line in user.lines if "State (" in line).partition("State")[2]
        assert numbers(title)[:2] == pytest.approx(user.sim.learner.run.world.point, abs=0.05)
        cursor = user.app.page.cursor
        assert f"{user.sim.q[cursor, 2]:.2f}".replace("-", "−") in user.screen
        await user.press("up", "right")
        assert (np.diff(user.sim.world.points[[cursor, user.app.page.cursor]], axis=0) > 0).all()


async def test_the_arrows_push_the_car():
    async with playground(tuiplay.Simulation("mountain-car")) as user:
        await user.press("d")
        for key, name in (("left", "reverse"), ("down", "coast"), ("right", "forward")):
            await user.press(key)
            assert user.sim.world.action_name(0, user.sim.learner.last.action) == name


def test_cells_glow_as_far_as_their_values_moved():
    simulation = stepped(30, "maze", features="tiles", tilings=4, tiles=2, initial_q=1.0)
    before = simulation.q
    action = simulation.step().action
    moved = np.abs(simulation.q - before)[:, action] * simulation.world.deciding
    credit = Frame.of(simulation).credit
    assert len(credit) > 4
    assert [credit.get(k, 0) for k in range(len(moved))] == pytest.approx(moved / moved.max())


def test_a_cell_counts_as_tried_once_its_features_are():
    simulation = stepped(3, "cliff", features="groups", groups=3)
    frame, groups = Frame.of(simulation), features_of(simulation.world, simulation.settings).rows[0]
    reached = np.isin(groups[:, 0], groups[frame.visits.any(axis=1), 0])
    assert (frame.tried.any(axis=1) == reached).all() and 4 < reached.sum() < 37


async def test_new_features_start_afresh_and_undo():
    async with playground(trained(3)) as user:
        assert "features" not in controls(user)
        await user.press("down")
        assert controls(user)[-1] == "features"
        steps = user.sim.steps
        await user.pick("features")
        await user.press("right")
        assert user.sim.steps == 0 and controls(user)[1:3] == ["features", "groups"]
        await user.press("Z")
        assert user.sim.steps == steps and user.sim.settings.features == "table"


async def test_a_rule_that_needs_a_table_gets_one():
    async with playground(stepped(9, "maze", "sarsa", features="tiles", alpha=1.5)) as user:
        user.apply("algo", "dyna-q")
        await user.settle()
        assert "Dyna-Q needs a table, so it starts afresh" in user.messages
        assert (user.sim.steps, user.sim.settings.alpha <= 1) == (0, True)
        await user.press("Z")
        assert (user.sim.steps, user.sim.settings.alpha) == (10, 1.5)


async def test_what_suits_one_world_does_not_shut_another():
    async with playground(tuiplay.Simulation("cliff", alpha_schedule="visits")) as user:
        await user.press("2", "3", "1")
        await user.set("alpha", "1.5")
        assert "alpha must be" in user.screen + user.messages
        assert user.session.setup.settings.alpha == 0.5
        await user.press("escape", "w")
        await user.type("mountain-car")
        await user.set("alpha", "1.5")
        assert [each.settings.alpha for each in user.session.race.setups] == [1.5, 1.5]
        user.apply("features", "fourier")
        assert user.sim.settings.alpha < 0.1
        await user.press("w")
        await user.type("cliff")
        for setup in (user.sim.setup, *user.session.race.setups, *user.session.bench.setups):
            assert (setup.world.name, setup.settings.features) == ("cliff", "table")


async def test_the_other_screens_in_a_continuous_world():
    async with playground(tuiplay.Simulation("mountain-car")) as user:
        await user.press("v", "v", "?")
        assert "share tiles" in user.screen and "solver" not in user.screen
        await user.press("escape", "4")
        assert "Mountain car is continuous, not a map" in user.screen
        await user.press("3")
        user.apply("setting", "features")
        assert user.session.bench.values == "groups tiles fourier polynomial"
        await user.press("2")
        assert user.screen.count("position") == 2


class Corridor(gymnasium.Env):
    observation_space = gymnasium.spaces.Box(-1.0, 1.0, (1,), float)
    action_space = gymnasium.spaces.Discrete(2)

    def reset(self, seed=None, options=None):
        super().reset(seed=seed)
        self.x = self.np_random.uniform(-0.5, 0.5)
        return np.array([self.x]), {}

    def step(self, action):
        self.x = np.clip(self.x + (action - 0.5) * self.np_random.uniform(0, 0.3), -1, 1)
        return np.array([self.x]), -1.0, bool(self.x == 1), False, {}


@pytest.mark.parametrize(
    ("world", "shown"),
    [
        ("gym:MountainCar-v0", "cost-to-go"),
        ("gym:CartPole-v1", "°"),
        ("gym:Acrobot-v1", "↑ spin 2"),
        (Corridor(), "max Q"),
    ],
)
async def test_an_environment_with_a_box_is_drawn_and_inspected(world, shown):
    async with playground(stepped(30, world)) as user:
        assert shown in user.screen and "active tiles" in user.screen
        await user.press("i", "up", "left", "v")
        assert "State (" in user.screen and "greedy action" in user.screen


async def test_a_continuous_world_is_opened_and_resumed():
    saved, keeper = tuiplay.Simulation("mountain-car", max_steps=20), Shelf()
    saved.run_steps(30)
    saved.save("car.tuiplay")
    async with playground(shelf=keeper) as user:
        await user.press("o")
        await user.type("car.tuiplay")
        await user.until("cost-to-go")
        await user.press("s", "q")
    keeper.put_away().join()
    saved.run_steps(2)
    async with playground(Shelf().resume()) as user:
        await user.press("s")
        assert "step 32 " in user.screen and "cost-to-go" in user.screen
        assert user.sim.point == saved.point and (user.sim.w == saved.w).all()


async def test_a_map_is_edited_after_a_step_that_only_tiles_allow():
    async with playground(tuiplay.Simulation("mountain-car", alpha=1.5)) as user:
        await user.press("4", "space", "a")
        assert user.sim.world.grid and user.sim.settings.alpha <= 1


async def test_four_narrow_lanes_name_their_learners_and_axes_in_full():
    async with playground(tuiplay.Simulation("mountain-car", max_steps=20)) as user:
        await user.press("2", "space")
        user.apply("learners", 4)
        user.apply("D", built_in("true-online-sarsa"))
        await user.press("s")
        lanes = [user.app.page.panels[name].area for name in "ABCD"]
        for area, setup in zip(lanes, user.session.race.setups, strict=True):
            rows = [line[area.x : area.right].strip() for line in user.lines[area.y : area.bottom]]
            text = " ".join(rows)
            assert setup.algorithm.title in text and "position" in text and "…" not in text


@pytest.mark.parametrize(
    ("world", "usual", "lower"), [("baird", 0.01, 0.005), ("blackjack", 0.005, 0.002)]
)
async def test_the_step_size_goes_below_a_small_default_and_back(world, usual, lower):
    async with playground(tuiplay.Simulation(world, "td")) as user:
        await user.pick("alpha")
        await user.press("left")
        assert user.sim.settings.alpha == lower
        await user.press("right")
        assert user.sim.settings.alpha == usual


@pytest.fixture(scope="module")
def acrobot():
    return Frame.of(stepped(1, "gym:Acrobot-v1"))


@pytest.mark.parametrize("pose", [(1, 0, 1, 0), (-1, 0, 1, 0), (0, 1, 0, 1), (-0.6, 0.8, 1, 0)])
def test_the_acrobot_s_tip_is_above_the_line_when_its_episode_would_end(acrobot, pose):
    canvas = Canvas.blank(158, 24, DARK)
    draw_board(canvas, replace(acrobot, trail=np.array([[*pose, 0, 0]])), None, "arrows", [])
    scene = canvas.glyph[1:-1, :48]
    line, top = ((rows.any(axis=1)).argmax() for rows in (scene == ord("┄"), scene >> 8 == 0x28))
    first, second = np.arctan2(pose[1], pose[0]), np.arctan2(pose[3], pose[2])
    height = -np.cos(first) - np.cos(first + second)
    assert np.sign(line - top) == np.sign(round(height - 1, 6))
