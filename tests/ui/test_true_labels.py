"""Each label says what is true of the world and the rule that it stands beside."""

import subprocess
import sys

import pytest

import tuiplay
from tests.ui.driving import playground, trained
from tuiplay.render.canvas import Canvas
from tuiplay.render.palette import DARK
from tuiplay.render.readout import draw_readout
from tuiplay.simulation.frame import Frame
from tuiplay.simulation.truth import find_truth
from tuiplay.ui.state import race


def readout(simulation, width=40, height=24):
    frame = Frame.of(simulation)
    draw_readout(canvas := Canvas.blank(width, height, DARK), frame, find_truth(frame))
    return " ".join("".join(map(chr, canvas.glyph.ravel())).split())


@pytest.mark.parametrize(
    ("world", "said"),
    [
        ("cliff", {"fall", "arrives", "time-out"}),
        ("windy", {"arrives", "time-out"}),
        ("gridworld", set()),
        ("blackjack", set()),
    ],
)
def test_only_what_can_happen_is_counted(world, said):
    text = readout(trained(3, world, "sarsa", max_steps=12))
    assert {word for word in ("fall", "arrives", "time-out") if word in text} == said


def test_an_undiscounted_return_is_not_passed_off_as_a_value():
    assert "greedy, no discount" in readout(trained(3, "gridworld", "sarsa"), 30, 8)
    best = tuiplay.solve("gridworld").start_value
    assert f"greedy policy is worth {best:.1f}" in readout(trained(50, "gridworld"))


async def test_the_gridworld_shows_its_jumps_and_has_a_line_for_its_values():
    async with playground(trained(200, "gridworld")) as user:
        assert "A→A′ +10 B→B′ +5" in user.screen
        assert user.lines[user.find("24.4")[1]].split("│")[1].split() == [
            "22.0",
            "24.4",
            "22.0",
            "19.4",
            "17.5",
        ]
        await user.press("4", "down", "space")
        assert "needs no G" in user.screen
        await user.press("a", "e")
        await user.until("paused")
        assert "greedy:" not in user.screen


@pytest.mark.parametrize(("world", "noun"), [("bandit", "pull"), ("small-grid", "sweep")])
async def test_pulls_and_sweeps_are_not_called_episodes(world, noun):
    async with playground(tuiplay.Simulation(world), size=(160, 48)) as user:
        for key in "123":
            await user.press(key)
            said = user.screen.split("The same from a shell")[0].replace("e episode", "")
            assert noun in said and "episode" not in said
        assert "falls" not in user.session.bench.offered


async def test_a_plot_keeps_its_own_measure_while_a_figure_is_being_chosen():
    async with playground() as user:
        await user.press("3")
        for name, value in {"runs": 1, "episodes": 2, "values": "0.5"}.items():
            user.apply(name, value)
        await user.press("space")
        await user.until("done")
        user.apply("measure", "error")
        user.apply("preset", "figure-6.3")
        await user.until("return per episode")


async def test_a_narrow_lane_keeps_its_score():
    async with playground(tuiplay.Simulation("blackjack")) as user:
        await user.press("2")
        user.apply("learners", 3)
        await user.until("▲ C")
        assert user.screen.count("predicts") + user.screen.count("earns") == 3


def test_the_latest_backup_of_a_whole_sweep_is_its_last_state():
    assert Frame.of(trained(3, "gridworld")).path == (24,)


def test_the_first_screen_imports_only_its_own_algorithm():
    script = """
import asyncio, sys
from tuiplay.ui.app import Playground

async def main():
    async with Playground(None).run_test() as pilot:
        await pilot.pause()
        assert pilot.app.page.controls.controls
        print(*(name for name in list(sys.modules) if ".engine.algorithms." in name))

asyncio.run(main())
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True)
    assert done.stdout.split() == [b"tuiplay.engine.algorithms.sarsa"]


async def test_what_is_named_is_what_happens():
    async with playground(tuiplay.Simulation("access-control")) as user:
        user.sim.run_episodes(1)
        await user.press("s", "v")
        await user.solved()
        assert "Return of 1,000 steps" in user.screen and "arrive" not in user.screen
        user.session.open("", tuiplay.Simulation("short-corridor"))
        await user.press("s")
        assert " 1/64 " in user.screen and " 1/512 " in user.screen
        user.session.open("", tuiplay.Simulation("gym:Blackjack-v1"))
        await user.press("2")
        assert "m 50 seeds" in user.lines[-1]


async def test_the_best_value_keeps_its_terms_on_a_small_screen():
    async with playground(trained(2, "maze")) as user:
        await user.solved()
        assert "best value at ε" in user.screen


async def test_long_names_give_way_neither_to_a_blank_nor_at_the_reward_s_cost():
    async with playground(tuiplay.Simulation("cliff-slippery")) as user:
        await user.click("‹cliff-slippery›")
        assert user.session.setup.world.name == "cliff"
        user.session.open("", tuiplay.Simulation("dialogue", epsilon=1))
        for _ in range(6):
            await user.press("s")
            title = user.lines[user.find("Last update")[1]]
            assert "reward" in title and "…" not in title


async def test_earlier_means_leave_the_settings_their_room(monkeypatch):
    monkeypatch.setattr(race, "CROWD", 2)
    async with playground(tuiplay.Simulation(max_steps=2)) as user:
        await user.press("2", "space")
        user.apply("learners", 4)
        await user.press("m")
        await user.until("Mean return, 2 seeds")
        await user.press("down", "right")
        assert "learner A" in user.screen and "Mean return" not in user.screen
        await user.resize(100, 30)
        assert "Mean return" in user.screen and "earlier" in user.screen


async def test_a_theme_reaches_pages_that_are_open_and_those_to_come():
    async with playground() as user:
        colours = []
        for keys in ("3", "1t", "3", "4", "t", "1"):
            await user.press(*keys)
            colours.append(user.app.screen.styles.background)
        dark, light = colours[:2]
        assert dark != light and colours == [dark, light, light, light, dark, dark]
