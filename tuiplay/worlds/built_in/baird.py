"""Baird's counterexample: Figure 11.1."""

from typing import Any

OPTIONS = ()
UPPER, LOWER = list("123456"), "7"


def spec() -> dict[str, Any]:
    states = [*UPPER, LOWER]
    moves = [("dashed", each, "1/6") for each in UPPER] + [("solid", LOWER, 1)]
    return {
        "title": "Baird's counterexample",
        "about": "Nothing ever pays, so weights of 0 would be exact. Yet off-policy TD drives them "
        "to infinity at any α, where TDC stays bounded (Figure 11.1).",
        "chapter": 11,
        "algo": "td",
        "drawn": "baird",
        "continuing": True,
        # Each state alike, as after any step of the behaviour: a restart shifts no weight to any.
        "start": states,
        "transitions": [
            {"state": state, "action": action, "next": following, "probability": chance}
            for state in states
            for action, following, chance in moves
        ],
        "features": [[2 * (k == i) for k in range(7)] + [1] for i in range(6)] + [[0] * 6 + [1, 2]],
        "weights": [1, 1, 1, 1, 1, 1, 10, 1],
        "policies": {"solid": [1] * 7, "mostly-dashed": [[6 / 7, 1 / 7]] * 7},
        "settings": {
            "alpha": 0.01,
            "beta": 0.05,
            "gamma": 0.99,
            "policy": "solid",
            "behaviour": "mostly-dashed",
            "max_steps": 10,
        },
    }
