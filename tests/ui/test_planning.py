import tuiplay
from tests.ui.driving import playground


async def test_a_planner_in_the_gridworld():
    async with playground(tuiplay.Simulation("gridworld")) as user:
        await user.press("s", "s")
        await user.until("V ← max(up 10.00, right 10.00, down 10.00, left 10.00) = 10.00")
        assert all(text in user.screen for text in ("sweep 1", "A′", "B′", "Planning"))
        await user.press("y", "y", "y")
        await user.until("Largest change of V")
        await user.press("d")
        assert "Driving needs" in user.messages
