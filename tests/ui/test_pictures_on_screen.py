import pytest

import tuiplay
from tests.ui.driving import playground


async def test_the_inspector_starts_on_the_plane_after_a_bust():
    simulation = tuiplay.Simulation("gym:Blackjack-v1")
    simulation.run_episodes(200)
    while simulation.observations[(step := simulation.step()).next_state][0] <= 21:
        pass
    async with playground(simulation) as user:
        await user.until("S stick  H hit")
        await user.press("i")
        await user.until(f"State {simulation.world.state_name(step.state)}")


async def test_a_click_and_the_arrows_pick_hands_on_the_charts():
    async with playground(tuiplay.Simulation("blackjack", "sarsa"), (160, 48)) as user:
        await user.solved()
        x, y = user.find(" 16 ")
        await user.drag((x + 4, y))
        await user.until("State soft 16 v A")
        await user.press("up", "up", *["right"] * 11)
        await user.until("State hard 18 v 2")


async def test_compare_sets_the_true_line_beside_each_walk():
    async with playground(tuiplay.Simulation("random-walk", "td")) as user:
        await user.press("2")
        await user.until(lambda: user.screen.count("┄ exact") == 2)
        assert user.app.page.truths[1].fixed_point.v[1] == pytest.approx(1 / 6)
