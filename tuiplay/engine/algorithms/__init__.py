"""The built-in learning rules, one module each. Listing them imports none."""

NAMES = (
    "sarsa",
    "q-learning",
    "expected-sarsa",
    "n-step-sarsa",
    "monte-carlo",
    "sarsa-lambda",
    "q-lambda",
    "double-q",
    "tree-backup",
    "dyna-q",
    "dyna-q-plus",
)
