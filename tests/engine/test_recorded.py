"""The same settings and seed give what they gave in release 0.1.0, to the bit."""

import hashlib
import json

import pytest

import tuiplay
from tests.helpers import ROOT

RECORDED = ROOT / "tests/data/recorded.json"
USUAL = {"episodes": 6, "runs": 2, "max_steps": 80, "alpha": 0.4, "gamma": 0.95, "seed": 3}
CASES = {
    "cliff": {},
    "windy-king": {"epsilon": 0.6, "epsilon_schedule": "linear", "epsilon_episodes": 4},
    "frozen-lake": {"initial_q": 0.5, "epsilon": 1, "epsilon_schedule": "inverse", "episodes": 40},
    "blocking-maze": {"max_steps": 300, "initial_q": 0.1, "gamma": 1},
    "dialogue": {"epsilon": 0.9, "epsilon_schedule": "visits", "episodes": 40},
    "trader": {"exploration": "softmax", "alpha_schedule": "visits", "episodes": 30},
}


def digest(world, algo):
    result = tuiplay.run(world, algo, compiled=False, **USUAL | CASES[world])
    # The platform's exp, log and pow, which only trader uses here, can differ in the last bit.
    exact = (a.round(9) + 0.0 if world == "trader" else a for a in (result.q, result.returns))
    data = b"".join(a.tobytes() for a in (*exact, result.lengths.astype("int64")))
    return hashlib.sha256(data).hexdigest()[:16]


@pytest.mark.parametrize(("algo", "digests"), json.loads(RECORDED.read_text()).items())
def test_results_have_not_moved(algo, digests):
    assert {world: digest(world, algo) for world in CASES} == digests
