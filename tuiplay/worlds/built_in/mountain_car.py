"""The mountain car (Sutton and Barto, Example 10.1)."""

import math
from typing import Any

from tuiplay.engine.core.chance import Chance, uniform
from tuiplay.engine.core.loop import Transition
from tuiplay.engine.envs.physics import Physics
from tuiplay.engine.world import Axis

WALL, GOAL, FASTEST = -1.2, 0.5, 0.07
OPTIONS = ()
AXES = Axis("position", WALL, GOAL), Axis("velocity", -FASTEST, FASTEST)
ACTIONS = "reverse", "coast", "forward"


class Motion(Physics):
    def place(self, chance: Chance) -> None:
        self.point[0], self.point[1] = -0.6 + 0.2 * uniform(chance), 0.0

    def step(self, chance: Chance, last: Transition) -> None:
        x, v = self.point[0], self.point[1]
        v += 0.001 * (last.A - 1) - 0.0025 * math.cos(3 * x)
        v = min(max(v, -FASTEST), FASTEST)
        x = min(x + v, GOAL)
        if x <= WALL:
            x, v = WALL, 0.0
        self.point[0], self.point[1] = x, v
        last.R, last.terminated, last.fell = -1.0, x >= GOAL, False


def spec() -> dict[str, Any]:
    return {
        "title": "Mountain car",
        "about": "The engine is too weak to climb straight up: the car must swing back first. "
        "Every step costs 1 (Example 10.1).",
        "chapter": 10,
        "curve": "steps",
        "drawn": "car",
        "settings": {"features": "tiles", "epsilon": 0.0},
        "physics": "mountain-car",
    }
