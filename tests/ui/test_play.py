import json
import shlex
import threading
from pathlib import Path

import numpy as np
import pytest
from textual import events

import tuiplay
from tests.helpers import everything, grid_world
from tests.ui.driving import SIZES, playground, trained
from tuiplay.engine.compile import kernels
from tuiplay.render.live_charts import MEASURES
from tuiplay.render.views import VIEWS
from tuiplay.rules.starter import write_starter
from tuiplay.simulation import portrait
from tuiplay.ui.screens import live
from tuiplay.ui.state import learners, player
from tuiplay.worlds.mazes import random_maze

both_sizes = pytest.mark.parametrize("size", SIZES)


async def test_pilot_keys_and_clicks_play_step_reset_and_reseed():
    async with playground() as user:
        await user.pilot.press("s", "s")
        assert user.sim.steps == 2
        await user.pilot.click(offset=user.find("s step"))
        await user.until(lambda: user.sim.steps == 3)
        await user.press("e")
        await user.until("paused")
        assert (user.sim.episodes, "ended" in user.screen) == (1, True)
        await user.press("space")
        await user.until(
            lambda: user.sim.episodes > 1 or user.sim.steps > user.sim.curve.total("steps") + 5
        )
        await user.press("space", "r")
        assert (user.sim.steps, user.sim.settings.seed) == (0, 0)
        await user.press("n")
        assert user.sim.settings.seed == 1


async def test_a_change_keeps_the_values_marks_the_curve_and_shows_the_policies():
    async with playground(trained(60), (160, 48)) as user:
        q = user.sim.q
        assert "on-policy" in user.screen
        await user.press("a")
        assert np.array_equal(user.sim.q, q)
        assert "Q-learning · off-policy" in user.screen and "q-learning┊" in user.screen
        await user.set("epsilon", "0")
        assert "Q-learning · on-policy" in user.screen


@both_sizes
async def test_sliders_by_key_mouse_and_typing(size):
    async with playground(size=size) as user:
        await user.press("down", "right", "right")
        assert user.sim.settings.epsilon == 0.15
        x, y = user.find("ε explore")
        await user.drag((x + 15, y), (x + 13, y), (x + 5, y))
        assert user.sim.settings.epsilon == 0
        await user.set("alpha", "0,3")
        assert "with a point" in user.screen and user.sim.settings.alpha == 0.5
        await user.press("backspace", "backspace")
        await user.type(".137")
        assert user.sim.settings.alpha == 0.137 and "0.137" in user.screen
        await user.click("›")
        assert user.sim.setup.algorithm.name == "q-learning"


async def test_the_equation_has_the_real_numbers():
    sim = tuiplay.Simulation(epsilon=0)
    sim.q = np.tile([-2.0, -8, -4, -6], (48, 1))
    async with playground(sim) as user:
        await user.press("s")
        assert "Q ← −2.00 + 0.5 × [ −1 + 1 × (−2.00) − (−2.00) ] = −2.50" in user.screen
        assert "(3,0) up → (2,0) · greedy" in user.screen
        await user.set("epsilon", "0.2")
        await user.press("s")
        assert "Expected SARSA −3.60  Q-learning −3.00" in user.screen


async def test_each_algorithm_is_explained_in_its_own_terms_and_lights_the_grid():
    terms = [
        "Q(S′, A′)",
        "maxₐ",
        "Σ π Q =",
        "G = −1 + (−1) + (−1) + (−1) +",
        "in the window",
        "pairs moved",
        "δ =",
        "best by Q",
        "max Q",
        "Replay (",
        "5 replays",
    ]
    one_step = ["sarsa", "q-learning", "expected-sarsa"]
    names = [*one_step, "n-step-sarsa", "monte-carlo", "sarsa-lambda", "q-lambda", "double-q"]
    async with playground() as user:
        for name, term in zip([*names, "tree-backup", "dyna-q", "dyna-q-plus"], terms, strict=True):
            user.session.open("", tuiplay.Simulation("windy", name))
            user.sim.run_steps(11)
            await user.press("s")
            assert term in user.screen, name
            credit = user.app.page.frame.credit
            assert (len(credit) > 1) == (name not in (*one_step, "double-q")), name


async def test_untried_cells_and_ties_do_not_look_like_up():
    async with playground() as user:
        board = "".join(line[:50] for line in user.lines[2:10])
        assert board.count("·") == 36 and not set("↑→↓←") & set(board)
        await user.press("d", "up", "right", "right")
        assert "→↓←" in user.screen


async def test_a_fall_is_noticed():
    async with playground(trained(3)) as user:
        await user.press("u", "enter")
        await user.until("paused")
        assert user.screen.count("fell") == 2
        await user.press("r", "d", "right")
        assert " 1 fall " in user.screen


@both_sizes
async def test_every_view_and_the_best_route_flips_with_epsilon(size):
    settled = trained(30, "cliff", "q-learning")
    settled.q = tuiplay.solve().q.round(9)
    async with playground(settled, size) as user:
        await user.until("−50.8")
        assert "−13.0" in user.screen
        for view in VIEWS[1:]:
            await user.press("v")
            assert f"· {view} ·" in user.screen
        assert "rms" in user.screen
        await user.press("V", "V")
        for epsilon, steps in (("0.007", 13), ("0.008", 15), ("0.16", 17)):
            await user.set("epsilon", epsilon)
            await user.until(f"best: {steps} steps")


@both_sizes
async def test_inspecting_by_key_and_mouse(size):
    async with playground(trained(50), size) as user:
        await user.drag(user.cell("board", 24))
        await user.until(f"{tuiplay.solve(epsilon=0.1).q[24, 0]:.2f}".replace("-", "−"))
        assert "State (2,0)" in user.screen and "92.5%" in user.screen
        await user.mouse(events.MouseMove, *user.cell("board", 13), 0)
        assert "State (1,1)" in user.screen
        await user.press("down", "down")
        assert "never decides here" in user.screen
        await user.press("escape")
        assert "State (" not in user.screen


@both_sizes
async def test_rewinding_scrubbing_and_branching(size):
    async with playground(trained(100), size) as user:
        before = everything(user.sim)
        await user.press("b", "b", "s", "s")
        assert everything(user.sim) == before
        await user.press("B", "B")
        assert user.sim.episodes == 98
        await user.press(",", ",", ".")
        assert user.sim.episodes == 94
        await user.solved()  # The exact lines' labels move the axes.
        curve = user.app.page.panels["curve"]
        left, y = curve.area.x + curve.drawn.left, curve.area.y + 2
        await user.drag((left + 3, y), (left + curve.drawn.width // 2, y))
        assert 48 <= user.sim.episodes <= 53
        await user.press("down", "right")
        assert user.app.page.frame.ghost.episodes == 100 and not user.sim.in_the_past


@both_sizes
async def test_driving_by_key_and_mouse(size):
    async with playground(size=size) as user:
        await user.press("d", "up")
        assert "waits for A′" in user.screen and not user.sim.q.any()
        await user.drag(user.cell("board", 27))
        assert (user.sim.state, user.sim.q[36, 0]) == (25, -0.5)
        await user.press("enter", "enter")
        assert user.sim.state == 13


async def test_the_world_picker_previews_and_a_table_world_can_be_driven():
    async with playground() as user:
        await user.press("w", "down", "down")
        await user.until("A wind blows")
        await user.type("trader")
        await user.until("Mon flat")
        await user.press("d", "right")
        assert "↑ hold, → buy, ↓ sell" in user.screen
        assert user.sim.world.state_name(user.sim.state) == "Tue half"


async def test_a_table_shows_states_that_offer_different_numbers_of_actions():
    async with playground(tuiplay.Simulation("max-bias"), (72, 22)) as user:
        assert "left" in user.screen and "bet 10" in user.screen


async def test_flat_out_stays_live(compile_learners):
    compile_learners()
    async with playground() as user:
        await user.press("f")
        await user.until(lambda: user.sim.learner.was_compiled and user.sim.steps > 10**6)
        await user.press("down", "right", "space")
        steps = user.sim.steps
        await user.press("b")
        assert user.sim.steps == steps - 1


async def test_a_large_world_scrolls_with_the_agent(monkeypatch):
    monkeypatch.setattr(live.LivePage, "solve", lambda *_: None)  # That would outlast the test.
    async with playground(tuiplay.Simulation(grid_world(*random_maze(101, 101, 0)))) as user:
        for _ in range(3):
            user.sim.run_steps(3000)
            await user.press("s")
            assert any("@" in line[:50] for line in user.lines[2:10])


def test_a_large_learner_gives_the_same_answers_compiled(compile_learners):
    sim = tuiplay.Simulation(grid_world(*random_maze(61, 61, 0)))
    sim.run_steps(3000)
    agent = portrait.Portrait(sim.learner)
    questions = agent.behaviour, agent.target, agent.values
    in_halves = [np.concatenate([ask(slice(2000)), ask(slice(2000, None))]) for ask in questions]
    compile_learners(wait=True)
    assert all(map(np.array_equal, in_halves, [ask() for ask in questions]))
    assert any(kernel for (task, *_), kernel in kernels._kernels.items() if task is portrait.ask)


async def test_resizing_and_too_small():
    async with playground() as user:
        await user.pilot.resize_terminal(50, 10)
        await user.until("Too small: 50×10")
        await user.pilot.resize_terminal(1, 1)
        await user.press("s", "down", "enter")
        await user.pilot.resize_terminal(120, 40)
        await user.until("step 1 ")


async def test_help_lists_every_binding_and_the_palette_runs_them():
    async with playground(size=(160, 60)) as user:
        tooltips = [b.tooltip for b in user.app.page.BINDINGS if b.tooltip]
        await user.press("?")
        assert len(tooltips) > 20 and all(tooltip[:50] in user.screen for tooltip in tooltips)
        await user.press("escape", ":", *"one step")
        await user.until("Rewind one step")
        await user.click("Take one step")
        await user.until(lambda: user.sim.steps == 1)


async def test_ascii_mode_on_every_screen():
    async with playground(trained(30, "windy-king", "sarsa-lambda"), ascii=True) as user:
        for keys in ("s", "i", "v", "2", "3", "4", "5", "?"):
            await user.press(*keys)
            assert user.screen.isascii() and "??" not in user.screen


@both_sizes
async def test_saving_asks_before_it_overwrites_and_opening_goes_on(size):
    async with playground(trained(5), size) as user:
        await user.press("S", "enter")
        await user.until(lambda: "Saved" in user.messages)
        first = Path("learner.tuiplay").read_bytes()
        await user.press("s", "S", "enter")
        assert "learner.tuiplay exists" in user.screen
        await user.press("enter")
        assert Path("learner.tuiplay").read_bytes() == first
        saved = everything(user.sim)
        await user.press("S", "enter", "down", "enter")
        await user.until(lambda: Path("learner.tuiplay").read_bytes() != first)
        await user.press("r", "o", "enter")
        assert everything(user.sim) == saved
        await user.press("o")
        await user.type("absent")
        assert "cannot read absent" in user.screen


async def test_the_copied_command_repeats_the_run_and_names_stay_text(cli):
    name = "it's [b]a map.txt"
    Path(name).write_text("S..\n.CG")
    async with playground(trained(9, name, "n-step-sarsa", n=2, seed=4), (160, 48)) as user:
        await user.press("c", "p", "enter")
        await user.until(lambda: "Saved" in user.messages)
        assert name in user.screen and "<svg" in Path("tuiplay.svg").read_text()
        command, steps = shlex.split(user.app.clipboard), user.sim.steps
    assert json.loads(cli(shlex.join([*command[1:], "--json"]))[1])["results"][0]["steps"] == steps


async def test_an_error_in_your_own_file_shows_its_line_and_a_reload_mends_it():
    write_starter("mine.py", "q-learning")
    source = Path("mine.py").read_text()
    async with playground(tuiplay.Simulation("cliff", "mine.py")) as user:
        for broken, words in (("R +* 1 +", "SyntaxError"), ("agent.Q[99, 0] +", "IndexError")):
            Path("mine.py").write_text(source.replace("A, R +", f"A, {broken}"))
            await user.press("R", "s")
            assert words in user.messages and "mine.py, line" in user.messages
        Path("mine.py").write_text(source.replace("A, R +", "A, 10 * R +"))
        await user.press("R", "s")
        assert user.sim.steps == 2 and user.sim.q.min() <= -5
        await user.press("b", "b")
        assert "before the reload" in user.screen
        await user.press("r", "s", "2")
        assert user.sim.q.min() <= -5
        assert "My Q-learning" in user.screen


async def test_a_served_playground_touches_no_file():
    async with playground(served=True) as user:
        for keys in ("S", "o", "p", "4S"):
            user.app.clear_notifications()
            await user.press(*keys)
            assert user.app.screen is user.app.page and "cannot read, write or run" in user.messages
        await user.press("space", "a", "c", "?")
        assert "save" not in (user.screen + user.messages).lower()
        await user.press("escape")
        for key in "wA":
            await user.press("1", key)
            assert "from a file" not in user.screen
            await user.press("escape")
    assert not list(Path().iterdir())


async def test_run_until_refuses_what_cannot_happen_and_gives_up_on_what_does_not(monkeypatch):
    monkeypatch.setattr(player, "GIVE_UP_STEPS", 300)
    async with playground(tuiplay.Simulation("windy", epsilon=0)) as user:
        await user.press("u", "enter", "u", "down", "enter")
        assert "nowhere to fall" in user.messages and "ε is 0" in user.messages
        assert user.sim.steps == 0
        await user.set("epsilon", "1e-9")
        await user.press("u", "down", "enter")
        await user.until(lambda: "no exploratory action came in 300 steps" in user.messages)
        assert "paused" in user.screen


async def test_a_long_step_leaves_keys_live_and_changes_wait_their_turn(monkeypatch):
    monkeypatch.setattr(learners, "PATIENCE", 0.01)
    monkeypatch.setattr(learners, "STUCK_SECONDS", 0)
    async with playground(trained(2)) as user:
        steps, go = user.sim.steps, threading.Event()
        user.session.player.do(lambda: go.wait(30))
        await user.press("s", "s", "down", "right", "v")
        assert "working…" in user.screen and "Q-values" in user.screen
        go.set()
        await user.until("paused")
        assert user.sim.steps == steps and user.sim.settings.epsilon > 0.1


async def test_the_curves_axes_do_not_rewind_and_the_keypad_sets_the_speed():
    async with playground(trained(20)) as user:
        curve = user.app.page.panels["curve"]
        await user.drag((curve.area.x + curve.drawn.left - 1, curve.area.y + 2))
        await user.drag((curve.area.x + curve.drawn.left, curve.area.bottom - 1))
        await user.press("add", "add", "subtract", "i")
        assert (user.sim.episodes, user.session.player.speed) == (20, 200)
        assert "esc close inspector" in user.lines[-1]


async def test_the_menu_finds_reset_rewind_and_other_screens_commands():
    async with playground() as user:
        for typed, found in (("reset", "Reset: forget"), ("rewind", "Rewind one step")):
            await user.press(":", *typed)
            await user.until(found)
            await user.press("escape")
        await user.press(":", *"maze")
        await user.until("Edit: Make a random maze")
        await user.click("Edit: Make")
        await user.until(lambda: user.app.current_mode == "edit" and user.session.editor.pending)


async def test_a_paused_readout_marks_the_judgement_of_an_older_table(monkeypatch):
    go, find_truth = threading.Event(), live.find_truth
    async with playground(trained(300, "frozen-lake")) as user:
        await user.solved()
        assert "out of date" not in user.screen and "% arrive" in user.screen
        monkeypatch.setattr(live, "find_truth", lambda frame: go.wait(20) and find_truth(frame))
        await user.press("B")
        assert "out of date" in user.screen and "% arrive" not in user.screen
        go.set()
        await user.solved()
        assert "out of date" not in user.screen and "% arrive" in user.screen


@pytest.mark.parametrize("screen", "12")
async def test_the_copied_command_takes_the_measure_on_show(screen):
    async with playground(trained(3)) as user:
        await user.press(screen)
        for measure in MEASURES:
            assert user.app.page.command().endswith(f" --measure {measure}")
            await user.press("y")
