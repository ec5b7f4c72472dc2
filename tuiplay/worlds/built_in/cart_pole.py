"""Pole-balancing (Sutton and Barto, Example 3.4), with the motion of Gymnasium's CartPole-v1."""

import math
from typing import Any

from tuiplay.engine.core.chance import Chance, uniform
from tuiplay.engine.core.loop import Transition
from tuiplay.engine.envs.physics import Physics
from tuiplay.engine.world import Axis

TRACK, TILT = 2.4, math.radians(12)
GRAVITY, FORCE, TICK = 9.8, 10.0, 0.02
POLE_MASS, MASS, HALF_LENGTH = 0.1, 1.1, 0.5
OPTIONS = ()
AXES = (
    Axis("position", -TRACK, TRACK),
    Axis("velocity", -3.0, 3.0),
    Axis("angle", -TILT, TILT),
    Axis("spin", -3.5, 3.5),
)
ACTIONS = "left", "right"
SETTINGS = {"features": "tiles", "tilings": 16, "tiles": 4, "max_steps": 500}
SETTINGS |= {"gamma": 0.99, "initial_q": 100.0, "epsilon": 0.0}  # Optimism does the exploring.


class Motion(Physics):
    def place(self, chance: Chance) -> None:
        for d in range(4):
            self.point[d] = -0.05 + 0.1 * uniform(chance)

    def step(self, chance: Chance, last: Transition) -> None:
        x, v, angle, spin = self.point[0], self.point[1], self.point[2], self.point[3]
        sin, cos = math.sin(angle), math.cos(angle)
        push = (FORCE * (2 * last.A - 1) + POLE_MASS * HALF_LENGTH * (spin * spin) * sin) / MASS
        turn = (GRAVITY * sin - cos * push) / (
            HALF_LENGTH * (4 / 3 - POLE_MASS * (cos * cos) / MASS)
        )
        x, angle = x + TICK * v, angle + TICK * spin
        self.point[0], self.point[2] = x, angle
        self.point[1] = v + TICK * (push - POLE_MASS * HALF_LENGTH * turn * cos / MASS)
        self.point[3] = spin + TICK * turn
        last.R = 1.0
        last.terminated = last.fell = abs(x) > TRACK or abs(angle) > TILT


def spec() -> dict[str, Any]:
    return {
        "title": "Cart-pole",
        "about": "Push the cart left or right to keep the pole up. Every step pays 1, until it "
        "tips past 12° or the cart leaves the track (Example 3.4).",
        "chapter": 10,
        "continuing": True,
        "drawn": "pole",
        "settings": SETTINGS,
        "physics": "cart-pole",
    }
