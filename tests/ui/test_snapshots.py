"""Each shows a paused playground, advanced by count. `pytest --snapshot-update` accepts changes."""

import pytest

from tests.ui.driving import SIZES, User, trained
from tuiplay.ui.app import Playground


async def play(user):
    await user.press(*"sssss")
    await user.solved()


async def inspect_in_the_past(user):
    await user.press(*",,,,i", "up", "right")
    await user.solved()


async def drive(user):
    await user.press("t", "d", "up", "right", "down")
    await user.solved()


async def q_values(user):
    await user.press("s", "v")
    await user.solved()


async def compare(user):
    await user.press("2")
    await user.paused()


async def sweep(user):
    vars(user.session.bench).update(runs=4, episodes=20, values="0.2:1:0.2")
    await user.press("3", "space")
    await user.until("done")


async def edit(user):
    await user.press("4", "down", "right", "space", "b", "b", "right", "right", "space")


async def learn(user):
    await user.press("5", "down", "enter")


@pytest.mark.parametrize("size", SIZES, ids=["80x24", "160x48"])
@pytest.mark.parametrize(
    "scene", [play, inspect_in_the_past, drive, q_values, compare, sweep, edit, learn]
)
def test_screen(snap_compare, scene, size):
    async def run_before(pilot):
        await scene(User(pilot))

    assert snap_compare(Playground(trained(200)), terminal_size=size, run_before=run_before)
