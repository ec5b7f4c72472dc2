"""Special cases of one algorithm are another, bit for bit."""

import numpy as np
import pytest

import tuiplay


@pytest.mark.parametrize("world", ["cliff", "frozen-lake", "max-bias"])
@pytest.mark.parametrize(
    ("algo", "settings", "simpler"),
    [
        ("n-step-sarsa", {"n": 1}, "sarsa"),
        ("n-step-sarsa", {"n": 10_000}, "monte-carlo"),
        ("sarsa-lambda", {"lam": 0}, "sarsa"),
        ("q-lambda", {"lam": 0}, "q-learning"),
        ("tree-backup", {"n": 1}, "q-learning"),
        ("expected-sarsa", {"target_epsilon": 0}, "q-learning"),
        ("dyna-q", {"planning_steps": 0}, "q-learning"),
        ("dyna-q-plus", {"planning_steps": 0}, "q-learning"),
    ],
)
def test_reduction(world, algo, settings, simpler):
    common = {"episodes": 30, "max_steps": 60, "gamma": 0.9, "initial_q": 0.5, "compiled": False}
    general, special = (
        tuiplay.run(world, algo, **settings, **common),
        tuiplay.run(world, simpler, **common),
    )
    assert np.array_equal(general.q, special.q)
    assert np.array_equal(general.returns, special.returns)
