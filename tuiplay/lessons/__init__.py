"""Lessons as data (`texts/`), and the figures of real runs that fill them in."""

NAMES = (
    "one-update",
    "two-policies",
    "exploring-costs",
    "expected-sarsa",
    "greedy-q-learning",
    "decay",
    "n-steps",
    "max-bias",
    "replay",
    "which-one",
)
