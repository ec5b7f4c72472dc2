"""Blackjack from an endless deck, as an exact table (Sutton and Barto, Example 5.1).

State 100 × usable ace + 10 × (sum − 12) + dealer's card − 1 is one of the book's 200. A natural
beats any other 21, so it needs states of its own: 200 + dealer's card − 1.
"""

from collections import defaultdict
from functools import cache
from typing import Any

import numpy as np

from tuiplay.worlds.columns import packed

OPTIONS = ()
DECK = {card: (4 if card == 10 else 1) / 13 for card in range(1, 11)}
Hand = tuple[int, str]
"""The sum and its kind: it is soft while an ace in it counts as 11."""
EMPTY, NATURAL = (0, "hard"), (21, "natural")
KINDS = "hard", "soft", "natural"
HANDS = [*((total, kind) for kind in KINDS[:2] for total in range(12, 22)), NATURAL]
STATES = {state: k for k, state in enumerate((hand, card) for hand in HANDS for card in DECK)}


def spec() -> dict[str, Any]:
    pairs = [pair for hand, card in STATES for pair in _choices(hand, card)]
    outcomes = zip(*(outcome for pair in pairs for outcome in pair), strict=True)
    columns = dict(zip(("probability", "next", "reward", "ends"), outcomes, strict=True)) | {
        "start": [_drawn(12)[hand] * DECK[card] for hand, card in STATES],
        "actions": [1 if hand == NATURAL else 2 for hand, _ in STATES],
        "outcomes": list(map(len, pairs)),
    }
    return {
        "title": "Blackjack",
        "about": "Get nearer to 21 than the dealer, who sticks from 17, without going over. "
        "A soft hand has a usable ace, which counts as 11. Example 5.1.",
        "chapter": 5,
        "algo": "monte-carlo-es",
        "drawn": "blackjack",
        "states": [_name(hand, card) for hand, card in STATES],
        "action_names": [["stick"] if hand == NATURAL else ["stick", "hit"] for hand, _ in STATES],
        "columns": packed({name: np.array(each) for name, each in columns.items()}),
        "coordinates": [[total, card, KINDS.index(kind)] for (total, kind), card in STATES],
        "policies": {"stick-on-20": [int(total < 20) for (total, _), _ in STATES]},
        "settings": {"alpha": 0.005},
    }


def _choices(hand: Hand, card: int) -> list[list[tuple[float, int, int, bool]]]:
    """The outcomes of sticking and of hitting: probability, next state, reward, whether it ends."""
    results: dict[int, float] = defaultdict(float)
    for dealer, chance in _drawn(17, card).items():
        results[_reward(hand, dealer)] += chance
    here = STATES[hand, card]
    stick = [(chance, here, reward, True) for reward, chance in results.items()]
    if hand == NATURAL:
        return [stick]
    hit = [
        (chance, here, -1, True) if after[0] > 21 else (chance, STATES[after, card], 0, False)
        for after, chance in _hit({hand: 1.0}, below=22).items()
    ]
    return [stick, hit]


def _reward(player: Hand, dealer: Hand) -> int:
    if player == NATURAL:
        return int(dealer != NATURAL)
    return 1 if dealer[0] > 21 else (player[0] > dealer[0]) - (player[0] < dealer[0])


@cache
def _drawn(enough: int, showing: int = 0) -> dict[Hand, float]:
    """The chance of each hand, for one who takes cards until the sum is enough."""
    first = {_with(EMPTY, showing): 1.0} if showing else _hit({EMPTY: 1.0}, enough)
    hands = _hit(first, enough)
    natural = hands.pop((21, "soft"), 0.0)
    while min(hands)[0] < enough:
        hands = _hit(hands, enough)
    return defaultdict(float, hands | ({NATURAL: natural} if natural else {}))


def _hit(hands: dict[Hand, float], below: int) -> dict[Hand, float]:
    """One more card for each hand whose sum is below that."""
    after: dict[Hand, float] = defaultdict(float)
    for hand, chance in hands.items():
        for card, share in DECK.items():
            after[_with(hand, card) if hand[0] < below else hand] += chance * share
    return after


def _with(hand: Hand, card: int) -> Hand:
    total, soft = hand[0], hand[1] == "soft"
    low = total - 10 * soft + card
    usable = (soft or card == 1) and low <= 11
    return min(low + 10 * usable, 22), "soft" if usable else "hard"


def _name(hand: Hand, card: int) -> str:
    held = "natural" if hand == NATURAL else f"{hand[1]} {hand[0]}"
    return f"{held} v {'A' if card == 1 else card}"
