"""Compare, Sweep, Edit and Learn."""

import json

import numpy as np
import pytest

import tuiplay
from tests.helpers import grid_world
from tests.ui.driving import SIZES, playground, trained
from tuiplay.experiments import FIGURES
from tuiplay.render.report.verdicts import estimate_words

pytestmark = pytest.mark.parametrize("size", SIZES)


async def test_compare_opens_on_the_books_picture_with_a_crowd_behind_it(size):
    async with playground(size=size) as user:
        await user.press("2")
        user.session.race.speed = float("inf")
        await user.until("paused")
        for lane, algo in zip(user.session.race.lanes, ("sarsa", "q-learning"), strict=True):
            assert np.array_equal(lane.q, tuiplay.run("cliff", algo).q[0])
        assert "13 steps" in user.screen
        await user.press("m")
        await user.until("1,000 seeds, 80%")
        _, mean, low, high = user.session.race.crowd.bands[1]
        assert low[-1] < mean[-1] < high[-1] and abs(mean[-1] + 50.2) < 2
        figure = estimate_words(user.session.race.crowd.sweeps[0][1].estimate("final_return"))
        assert figure in user.screen and "401–500" in user.screen
        await user.press("down", "right")
        assert "80%" not in user.screen and figure in user.screen and "ε 0.1" in user.screen


async def test_compare_changes_one_learner_or_all_and_takes_up_to_four(size):
    async with playground(size=size) as user:
        await user.press("2", "space")
        race = user.session.race
        await user.set("epsilon", "0.2")
        await user.click("B Q-learning")
        await user.set("alpha", "0.3")
        assert [(s.settings.epsilon, s.settings.alpha) for s in race.setups] == [
            (0.2, 0.5),
            (0.2, 0.3),
        ]
        await user.press("tab", "c")
        assert "mixed" in user.screen and " && " in user.app.clipboard
        await user.pick("learners")
        await user.press("left", "n")
        assert "D SARSA(λ)" in user.screen
        assert [s.settings.seed for s in user.session.race.setups] == [1] * 4


async def test_a_sweep_matches_its_command_and_a_point_opens_in_play(size, cli):
    async with playground(size=size) as user:
        await user.press("3")
        await user.set("values", "0.2 0.5 0.8")
        await user.set("runs", "3")
        await user.set("episodes", "10")
        await user.press("space")
        await user.until("done")
        results, command = user.session.bench.results, user.app.page.command()
        assert "--alpha 0.2" in user.screen
        chart = user.app.page.panels["chart"]
        x, y = chart.drawn.cell(0.8, results[8].estimate().mean)
        for _ in range(2):
            await user.drag(
                (chart.area.x + chart.drawn.left + x, chart.area.y + chart.drawn.top + y)
            )
        assert (user.app.current_mode, user.sim.settings.alpha) == ("play", 0.8)
        await user.press("3", "tab", "o")
        assert user.sim.settings.alpha == 0.2
    printed = json.loads(cli(command.removeprefix("tuiplay") + " --json")[1])["results"]
    assert [each["steps"] for each in printed] == [each.steps for each in results]


async def test_a_figure_is_a_preset_that_can_be_cancelled(size):
    async with playground(size=size) as user:
        await user.press("3", *["right"] * (1 + list(FIGURES).index("figure-6.3")), "space")
        assert "tuiplay reproduce figure-6.3" in user.screen
        await user.until("100 episodes")
        await user.click("space cancel")
        assert "stopped" in user.screen
        await user.until(lambda: not user.session.bench.work._thread.is_alive())


async def test_editing_and_applying_in_mid_training(size):
    async with playground(trained(30), size) as user:
        q = user.sim.q
        await user.press("4")
        editor = user.session.editor
        await user.drag(*(user.cell("map", state) for state in (5, 17, 29)))
        assert "goal is unreachable" in user.screen
        await user.press("a")
        assert user.app.current_mode == "edit"
        await user.press("u")
        assert not editor.unsaved
        await user.press("U", "x")
        await user.click("$ reward")
        await user.press("left", "space", "left", "left", "tab")
        await user.set("width", "13")
        await user.set("slip", "0.25")
        await user.set("wind", "1")
        await user.press("a")
        grid = user.sim.world.grid
        assert (grid.rows[1:3], grid.slip, grid.wind[2]) == (
            (".....#.......", "....$........"),
            0.25,
            1,
        )
        assert np.array_equal(user.sim.q.reshape(4, 13, 4)[:, :12], q.reshape(4, 12, 4))
        await user.press("r", "c")
        assert user.sim.world.grid is grid and "save it first" in user.messages
        await user.press("4", "S", "enter")
        await user.until(lambda: "Saved" in user.messages)
        await user.press("c")
        assert tuiplay.load_world("world.toml").grid.rows == grid.rows
        assert "--world world.toml" in user.app.clipboard


async def test_a_lesson_predicts_runs_and_explains_with_the_readers_numbers(size):
    async with playground(size=size, lesson="") as user:
        await user.click("1 One update")
        await user.click("−9")
        assert user.app.current_mode == "play" and "Press s a few times" in user.screen
        await user.until("paused")
        await user.press("s")
        after = f"{user.sim.explain().updates[0].after:.2f}".replace("-", "−")
        await user.press("5")
        await user.until(f"= {after}")
        assert "You were right" in user.screen
        await user.press("enter", "enter", "enter")
        assert user.app.current_mode == "compare"
        await user.press("5")
        await user.until("as set up")
        assert "The answer" in user.screen


async def test_lanes_are_labelled_and_pausing_keeps_the_stop(size):
    async with playground(size=size) as user:
        await user.press("2", "space", "tab")
        await user.set("epsilon", "0.2")
        await user.pick("B")
        await user.press("left", "e")
        assert "A SARSA, ε 0.2" in user.screen and "B SARSA, ε 0.1" in user.screen
        await user.until("paused")
        await user.press("space")
        await user.paused()
        assert user.session.race.episodes == 500


async def test_a_click_on_a_figure_picks_the_line_under_it(size):
    async with playground(size=size) as user:
        vars(user.session.bench).update(preset="figure-8.2", figure_runs=1)
        await user.press("3", "space")
        await user.until("done")
        chart, lines = user.app.page.panels["chart"], user.app.page._chart.series
        line = lines[0]
        at = next(k for k in range(2, 50) if 200 < line.y[k] < 700)
        x, y = chart.drawn.cell(line.x[at], line.y[at])
        await user.press("tab")
        for _ in range(2):
            assert user.app.current_mode == "sweep"
            await user.drag((chart.drawn.left + x, chart.area.y + chart.drawn.top + y))
        assert (user.app.current_mode, user.sim.settings.planning_steps) == ("play", 0)


async def test_a_fast_drag_leaves_no_holes_and_the_map_stays_put(size):
    rows = ["S" + "." * 199, *["." * 200] * 3, "." * 199 + "G"]
    async with playground(tuiplay.Simulation(grid_world(*rows)), size) as user:
        await user.press("4")
        shown = user.app.page.panels["map"].drawn.columns
        await user.drag(user.cell("map", 201), user.cell("map", 400 + shown[-1]))
        assert user.app.page.panels["map"].drawn.columns == shown
        assert user.session.editor.draft.spec["map"].count("#") == len(shown)
        await user.press("Z")
        assert not user.session.editor.pending
