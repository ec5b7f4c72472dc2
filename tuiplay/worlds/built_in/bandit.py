"""The 10-armed testbed (Sutton and Barto, 2.3)."""

from typing import Any

from tuiplay.worlds import bandits

OPTIONS = bandits.OPTIONS


def spec(**options: float) -> dict[str, Any]:
    return {
        "title": "Bandit",
        "about": "Each pull pays an arm's true value plus noise. Every run draws its own arms.",
        "chapter": 2,
        "algo": "sample-average",
        "settings": {"alpha": 0.1},
        "bandit": options,
    }
