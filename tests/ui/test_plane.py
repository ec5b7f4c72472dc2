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
