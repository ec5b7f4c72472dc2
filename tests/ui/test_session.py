"""One world and one set of settings on every screen, and one undo."""

import numpy as np
import pytest

import tuiplay
from tests.helpers import everything
from tests.ui.driving import playground, trained
from tuiplay.ui.state import undo
from tuiplay.ui.state.session import Session


def with_race(session, episodes=5):
    race = session.race
    race.halt()
    race.do(lambda: [lane.run_episodes(episodes) for lane in race.lanes])
    return race


async def small_sweep(user):
    vars(user.session.bench).update(runs=2, episodes=3, values="0.2 0.5 0.8")
    await user.press("3", "space")
    await user.until("done")


def worlds_of(session):
    setups = [session.player.setup, *session.race.setups, session.bench.base]
    return {each.world.grid.rows for each in setups} | {session.editor.draft.grid.rows}


@pytest.mark.parametrize("screen", "1234")
async def test_a_world_chosen_anywhere_is_everywhere_and_one_undo_takes_it_back(screen):
    async with playground(trained(5)) as user:
        before, race = everything(user.sim), with_race(user.session)
        await user.press("4", screen, *["tab"] * (screen == "4"))
        await user.pick("world")
        await user.press("right", "right")
        assert worlds_of(user.session) == {tuiplay.load_world("windy").grid.rows}
        assert "Z undo " in user.lines[-1] and "Z undoes the new world" in user.messages
        while user.session.history.can_undo:
            await user.press("Z")
        assert worlds_of(user.session) == {tuiplay.load_world("cliff").grid.rows}
        assert everything(user.sim) == before and user.session.race is race


async def test_an_edit_reaches_every_screen_on_leaving_and_learners_keep_what_they_know():
    async with playground(trained(5)) as user:
        before, q = everything(user.sim), with_race(user.session).frames[1].q
        await user.press("4", "space", "3")
        assert {rows[0] for rows in worlds_of(user.session)} == {"#..........."}
        assert np.array_equal(user.session.race.frames[1].q, q) and user.sim.episodes == 5
        await user.press("Z")
        assert {rows[0] for rows in worlds_of(user.session)} == {"." * 12}
        assert everything(user.sim) == before
        await user.press("Y", "1", "w", "enter")
        assert user.sim.world.grid.rows[0][0] == "#"
        await user.press("w", "down", "enter", "Z", "4")
        assert user.session.editor.draft.grid.rows[0][0] == "#" and "not saved" in user.screen


@pytest.mark.parametrize(
    "keys",
    [
        ["r"],
        ["r", "r"],
        ["r", "s", "r", "n", "n"],
        ["w", "down", "enter"],
        ["o", "enter"],
        ["5", "enter", "enter"],
    ],
    ids=" ".join,
)
async def test_one_undo_brings_the_learner_back(keys):
    tuiplay.Simulation("windy").save("other.tuiplay")
    async with playground(trained(5)) as user:
        before = everything(user.sim)
        assert "undo" not in user.lines[-1]
        await user.press(*keys)
        await user.until(lambda: "Z undoes" in user.messages)
        assert everything(user.sim) != before
        await user.press("Z")
        assert everything(user.sim) == before and not user.session.player.playing


def test_what_was_trained_after_an_undo_or_before_many_resets_is_kept(monkeypatch):
    monkeypatch.setattr(undo, "HASTE_SECONDS", 0)
    session = Session(first := trained(20), served=False)
    for _ in range(2 * undo.MAX_MOMENTS):
        session.restart(session.player)
        session.player.do(session.player.simulation.step)
    last = session.player.simulation
    session.undo()
    session.restart(session.player)
    kept = [moment.parts["player"].simulation for moment in session.history.past]
    assert len(kept) == undo.MAX_MOMENTS and first in kept and last in kept


def test_undo_keeps_to_its_memory(monkeypatch):
    monkeypatch.setattr(undo, "HASTE_SECONDS", 0)
    monkeypatch.setattr(undo, "MAX_BYTES", 2**21)
    session = Session(first := trained(20), served=False)
    for _ in range(12):
        session.restart(session.player)
        session.player.do(session.player.simulation.step)
    assert sum(moment.size for moment in session.history.past) <= 2**21
    assert session.history.past[0].parts["player"].simulation is first


@pytest.mark.parametrize("screen", "1234")
async def test_confirming_any_value_changes_nothing(screen):
    async with playground(trained(5)) as user:
        session, race = user.session, with_race(user.session)
        await small_sweep(user)
        before = everything(user.sim), session.setup, session.bench.work, session.editor.draft
        await user.press(screen, *["tab"] * (screen == "4"))
        for control in user.app.page.controls.controls:
            if control.name != "algorithms":
                await user.pick(control.name)
                await user.press("enter", "enter")
                assert user.app.screen is user.app.page, control.name
        await user.press("4", "a", "3", "space")
        after = everything(user.sim), session.setup, session.bench.work, session.editor.draft
        assert after == before and session.race is race and not session.history.can_undo
        assert not session.bench.outdated and not any(frame.history for frame in race.frames)


async def test_a_setting_reaches_every_screen_but_ends_no_comparison_and_no_training():
    async with playground(trained(5)) as user:
        race = with_race(user.session)
        await user.press("2", "tab")
        await user.set("alpha", "0.3")
        await user.press("1")
        await user.set("alpha", "0.9")
        await user.press("3")
        await user.set("epsilon", "0.2")
        await user.set("seed", "7")
        assert [(s.settings.epsilon, s.settings.alpha) for s in race.setups] == [
            (0.2, 0.3),
            (0.2, 0.5),
        ]
        assert (user.sim.settings.epsilon, user.sim.episodes, race.episodes) == (0.2, 5, 5)
        await user.press("2", "n", "space")
        assert user.sim.episodes == 5
        await user.press("Z")
        assert user.session.race is race


async def test_a_finished_sweep_outlives_changes_under_its_own_label():
    async with playground(trained(5)) as user:
        await small_sweep(user)
        work = user.session.bench.work
        await user.press("1", "w", "down", "down", "enter", "3")
        await user.pick("setting")
        await user.press("left")
        assert "The plot is of an earlier sweep" in user.screen and "done" not in user.lines[0]
        assert "Cliff walking · SARSA, Q-learning, Expected SARSA · α 0.2 0.5 0.8" in user.screen
        await user.press("space")
        await user.until("done")
        assert user.session.bench.results[0].setup.world.name == "windy"
        await user.press("Z", "Z")
        assert user.session.bench.work is work and user.sim.episodes == 5
        await user.press("o")
        assert user.sim.settings.alpha == 0.2
        await user.press("Z")
        assert (user.sim.settings.alpha, user.sim.episodes) == (0.5, 5)
