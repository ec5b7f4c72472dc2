"""Measures, and what a rule declares, on every screen."""

import re
import shlex
import threading
from pathlib import Path

import numpy as np
import pytest

import tuiplay
from tests.ui.driving import SIZES, playground, trained
from tuiplay.experiments import runs
from tuiplay.render.live_charts import MEASURES
from tuiplay.render.views import VIEWS, layer_of
from tuiplay.ui.state.shelf import Shelf

OWN = """
from tuiplay.engine.toolkit import BaseAgent, setting

class Mine(BaseAgent):
    speed = setting(0.5)
    eager = setting(True)
    mood = setting("calm", choices=("calm", "wild"))

def learn(agent: Mine, S, A, R, S2, terminated, truncated):
    agent.Q[S, A] += agent.speed * (R * (1 + agent.mood) - agent.eager - agent.Q[S, A])
"""
PICKS = """
def learn(agent, S, A, R, S2, terminated, truncated):
    agent.Q[S, A] += agent.alpha * (R - agent.Q[S, A])
    agent.alpha, agent.epsilon = 0.125, 0.25
    return {}
"""


async def measured(user):
    page = user.app.page
    await user.until(lambda: not (page._meter.busy or page._meter.behind))
    return page.readings(page.learners.frames)


async def show(user, measure):
    await user.press(*"y" * (MEASURES.index(measure) - MEASURES.index(user.app.page.measure)))


async def test_a_measure_covers_the_whole_run_and_follows_a_rewind():
    async with playground(trained(30)) as user:
        assert user.app.page._meter is None
        await show(user, "regret")
        for keys in ("", ",,,", "."):
            await user.press(*keys)
            (reading,) = await measured(user)
            drawn = reading.curve.series("discounted")[1]
            assert np.array_equal(drawn, user.sim.measure("regret").values)
        assert "Regret so far" in user.screen and reading.ghost.episodes == 30
        await user.press("2")
        user.session.race.halt()
        user.session.race.do(lambda: [lane.run_episodes(3) for lane in user.session.race.lanes])
        await show(user, "optimal")
        for lane, reading in zip(user.session.race.lanes, await measured(user), strict=True):
            assert np.array_equal(reading.curve.recent[3], lane.measure("optimal").values)
        assert "Share of optimal actions" in user.screen


async def test_a_measure_with_no_answer_says_why():
    async with playground(trained(2, exploration="softmax")) as user:
        await show(user, "error")
        await user.until("No figure: under softmax")
        await user.click("No figure")


async def test_over_steps_marks_and_scrubbing_are_in_steps():
    sim = trained(10)
    sim.change(alpha=0.3)
    changed_at = sim.steps
    sim.run_episodes(40)
    async with playground(sim) as user:
        await user.press("x")
        await user.solved()  # The exact lines' labels move the axes.
        panel, last = user.app.page.panels["curve"], sim.steps
        axes = panel.drawn
        column = axes.left + axes.cell(changed_at, 0)[0]
        assert axes.x_range == (0, last) and ord("┊") in panel.canvas.glyph[:, column]
        await user.drag((panel.area.x + column, panel.area.y + axes.top))
        assert abs(sim.steps - changed_at) < last / axes.width
        await user.press(*"." * 25)
        assert sim.steps == last


async def test_a_sweep_by_steps_is_repeated_by_its_command(monkeypatch):
    judging, judge = set(), runs.judge
    monkeypatch.setattr(
        runs, "judge", lambda *given: judging.add(threading.current_thread()) or judge(*given)
    )
    async with playground() as user:
        bench = user.session.bench
        vars(bench).update(runs=2, steps=50, values="0.2 0.5 0.8", algorithms=bench.algorithms[:1])
        await user.press("3")
        for name, value in {"unit": "steps", "measure": "regret"}.items():
            user.apply(name, value)
        await user.press("space")
        await user.until("done")
        assert "regret so far, over 50 steps" in user.screen and not judging
        assert shlex.split(user.app.page.command())[-6:] == shlex.split(
            "--steps 50 --runs 2 --measure regret"
        )
        job = tuiplay.run(alpha=0.2, steps=50, runs=2, measures=["regret"])
        assert user.session.bench.results[0].estimate("regret") == job.estimate("regret")
        user.apply("measure", "greedy_return")
        await user.until("SARSA, α 0.2")
        assert "final greedy policy" in user.screen and judging - {threading.current_thread()}
        assert threading.current_thread() not in judging
        user.apply("measure", "error")
        await user.until("The plot is of an earlier sweep")


async def test_own_settings_are_controls_that_sweep_and_survive():
    Path("mine.py").write_text(OWN)
    chosen = {"speed": 0.25, "eager": False, "mood": "wild"}

    def held(setup):
        return {name: vars(setup.settings)[name] for name in chosen}

    async with playground(tuiplay.Simulation(algo="mine.py", max_steps=9), shelf=Shelf()) as user:
        await user.set("speed ", "0.25")
        for name in ("eager", "mood"):
            await user.pick(name)
            await user.press("right")
        Path("mine.py").write_text(OWN + "# Edited.\n")
        await user.press("s", "R", "w", "down", "enter", "Z", "2", "space", "3")
        setups = user.sim.setup, user.session.race.setups[0], user.session.bench.setups[0]
        assert [*map(held, setups)] == [chosen] * 3 and user.session.player.speed == 100
        vars(user.session.bench).update(runs=2, episodes=3)
        for name in chosen:
            user.apply("setting", name)
            await user.press("space")
            await user.until("done")
            assert len({each.settings.get(name) for each in user.session.bench.results}) > 2
        assert "--mood calm --mood wild" in user.app.page.command()
        user.app._shelf.put_away().join()
    resumed = Shelf().resume("mine.py")
    assert held(resumed.player.setup) == chosen and resumed.bench.setting == "mood"


async def everything_shown(user):
    await user.solved()
    screens = []
    for key in "v" * len(VIEWS) + "i":
        await user.press(key)
        screens.append(user.screen)
    return "\n".join(screens)


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize(("world", "algo"), [("cliff", "ucb"), ("dialogue", "actor-critic")])
async def test_a_policy_of_its_own_is_not_called_epsilon_greedy(world, algo, size):
    async with playground(trained(20, world, algo), size) as user:
        text, frame = await everything_shown(user), user.app.page.frame
        assert "ε" not in text and "best policy" in text
        assert (user.app.page.truth.worth is None) == (algo == "ucb")
        if frame.setup.algorithm.table != "Q":
            assert not re.search(
                r"initial Q|max Q|Q-values|Q − true|Q\(S|Q over|true Q +behav", text
            )
            heat, seen = layer_of("arrows", frame, None).heat, frame.visits.any(axis=1)
            assert np.array_equal(heat[seen], user.sim.v[seen])


@pytest.mark.parametrize("action", [None, 1])
async def test_a_rule_that_changes_its_settings_or_picks_its_actions(action):
    Path("picks.py").write_text(PICKS.format(action))
    sim = tuiplay.Simulation(algo="picks.py", max_steps=50)
    sim.run_steps(70)
    async with playground(sim, SIZES[1]) as user:
        text = await everything_shown(user)
        assert "→0.125" in text and "ε-greedy 0.1" not in text
        assert ("ε-greedy 0.25" in text) == ("25.0%" in text or "6.2%" in text) == (action is None)
        assert bool(re.search(r"predicts for the start +–", text)) == (action is not None)
        await user.press("escape")
        await show(user, "error")
        await user.until("picks its own actions" if action else "changes γ or ε itself")


async def test_a_lesson_gives_back_what_it_borrowed_and_its_banner_is_redone():
    async with playground(sim := trained(5, alpha=0.3), lesson="greedy-q-learning") as user:
        await user.press("enter", "Z")
        await user.until(lambda: "Then press 5" not in user.screen)
        await user.press("Y")
        await user.until(lambda: "Then press 5" in " ".join(user.screen.split()))
        assert user.session.setup.settings.epsilon == 0
        await user.press("5", "r")
        await user.until(lambda: user.app.current_mode == "compare")
        await user.press("5", "escape", "2")
        await user.until(lambda: "press 5" not in user.screen)
        assert user.sim is sim and not sim.history() and user.app.current_mode == "compare"
        setups = user.session.setup, *user.session.race.setups
        assert [each.unusual for each in setups] == [{"alpha": 0.3}] * 3


async def test_lanes_show_their_whole_maze_and_their_falls():
    async with playground(tuiplay.Simulation(algo="expected-sarsa")) as user:
        await user.press("2", "space")
        user.apply("A", user.sim.setup.algorithm)
        await user.settle()
        assert len(re.findall(r"\d falls?\b", user.screen)) == 2
        user.apply("world", "maze")
        user.apply("learners", 3)
        assert [len(user.app.page.panels[lane].drawn.rows) for lane in "ABC"] == [6] * 3


async def test_no_command_names_a_world_made_in_python():
    async with playground(tuiplay.Simulation({"map": "S.G\n"})) as user:
        await user.press("c")
        assert "no command can name this world" in user.messages
