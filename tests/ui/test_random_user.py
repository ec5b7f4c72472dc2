"""A seeded user who presses, clicks and resizes at random. RANDOM_DEEDS=20000 runs it long."""

import os
import random

import pytest
from textual import events

import tuiplay
from tests.helpers import fitting
from tests.ui.driving import playground
from tuiplay import worlds
from tuiplay.engine.compile import kernels

DEEDS = int(os.environ.get("RANDOM_DEEDS", "120"))
KEYS = [
    *"saAvVrnebBwidutzyyySocpRmxUZZY12345+-,.?f0[",
    "tab",
    "backspace",
    *["space", "escape", "enter", "up", "down", "left", "right"] * 4,
]
SIZES = [(1, 1), (30, 5), (72, 20), (80, 24), (81, 25), (100, 30), (130, 38), (160, 48), (250, 21)]
CONTINUOUS = ["mountain-car", "cart-pole"]
FEATURED = [*CONTINUOUS, *CONTINUOUS, "cliff", "random-walk", "blackjack", "bandit"]
CHOICES = [
    *(("features", kind) for kind in ("table", "groups", "tiles", "fourier", "polynomial")),
    *[("alpha", 1.5), ("tilings", 3), ("tiles", 1), ("order", 1), ("alpha_schedule", "visits")],
]


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("names", [worlds.NAMES, FEATURED], ids=["all", "features"])
async def test_nothing_crashes(names, seed, monkeypatch):
    if DEEDS < 1000:  # Compiling for whatever it stumbles on would outlast the test.
        monkeypatch.setattr(kernels, "_compile", lambda *_: None)
        monkeypatch.setattr(kernels, "_kernels", {})
    chance = random.Random(seed)
    async with playground(
        tuiplay.Simulation("cliff" if names is worlds.NAMES else CONTINUOUS[seed % 2]), playing=True
    ) as user:
        monkeypatch.setattr(user.app, "action_quit", lambda: None)
        for deed in range(DEEDS):
            width, height = user.app.size
            points = [(chance.randrange(width), chance.randrange(height)) for _ in range(3)]
            if deed % 40 == 39:
                algo = chance.choice(fitting(world := chance.choice(names)))
                user.session.open("", tuiplay.Simulation(world, algo))
                await user.press("escape", "escape", "1", "s")
            elif deed % 40 == 19:  # By the picker, the learners of every screen are carried along.
                await user.press("escape", "escape", chance.choice("12"), "w")
                await user.type(chance.choice(names))
            elif deed % 10 == 5 and names is FEATURED:
                await user.press("escape", "escape", chance.choice("1123"))
                name, value = chance.choice(CHOICES)
                if name in [each.name for each in user.app.page.controls.controls]:
                    with user.app.reporting():
                        user.apply(name, value)
            elif (kind := chance.random()) < 0.7:
                await user.press(chance.choice(KEYS))
            elif kind < 0.9:
                await user.drag(
                    *points[: chance.choice([1, 1, 3])], button=chance.choice([1, 1, 3])
                )
            elif kind < 0.96:
                moves = [events.MouseMove, events.MouseScrollUp, events.MouseScrollDown]
                await user.mouse(chance.choice(moves), *points[0], 0)
            else:
                await user.pilot.resize_terminal(*chance.choice(SIZES))
            if DEEDS < 1000 and user.session.setup.approximating:  # Interpreted, these take hours.
                for part in filter(user.session.has, ("bench", "race")):
                    getattr(user.session, part).halt()
            assert user.app.is_running and user.app._exception is None
            # Only a refusal of the user's input may be reported; NumPy's complaints are faults.
            assert not any(
                word in user.messages for word in ("array", "shape", "encountered", "empty")
            )
