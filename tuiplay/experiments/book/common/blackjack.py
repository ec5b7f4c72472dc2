"""Blackjack's states as the book charts them: the player's sum against the dealer's card."""

from dataclasses import replace
from typing import Any

from tuiplay.engine.storage import Array
from tuiplay.experiments.sheet_data import Heat

ACES = {True: "usable ace", False: "no usable ace"}


def hands(per_state: Array, usable: bool) -> Array:
    """With 21 in the top row. Naturals are left out."""
    return per_state[100 * usable :][:100].reshape(10, 10)[::-1]


def hand_chart(title: str, per_state: Array, usable: bool, **more: Any) -> Heat:
    chart = Heat(
        f"{title}, {ACES[usable]}",
        hands(per_state, usable),
        rows=range(21, 11, -1),
        columns=["A", *range(2, 11)],
        x_label="dealer shows",
        y_label="player's sum",
        scale=(-1, 1),
    )
    return replace(chart, **more)
