from itertools import pairwise

import numpy as np

from tests.helpers import assert_mean
from tuiplay.engine.core.chance import Chance, below, bits, normal, reseed


def stream(seed, run, count=50):
    chance = Chance()
    reseed(chance, seed, run)
    return [bits(chance) for _ in range(count)]


def test_matches_published_sfc32_output():
    # The SFC32a vector of the Motoko `prng` package: state (1, 2, 3), after 12 rounds.
    chance = Chance(1, 2, 3, 1)
    drawn = [bits(chance) for _ in range(16)]
    assert drawn[12:] == [0x736A3B41, 0xB2E53014, 0x3D56E4C7, 0xEDA6A65F]


def test_no_two_runs_or_seeds_share_a_stream():
    seeds = [0, 1, 2, 2**32, 2**32 + 1, 2**63 - 1]
    windows = [
        pair
        for numbers in (stream(seed, run) for seed in seeds for run in range(20))
        for pair in pairwise(numbers)
    ]
    assert len(set(windows)) == len(windows)


def test_neighbouring_runs_start_unrelated():
    firsts = np.array([stream(0, run, 1)[0] for run in range(4000)]) / 2**32 - 0.5
    assert_mean(firsts, 0)
    assert_mean(firsts[1:] * firsts[:-1], 0)


def test_distributions():
    chance = Chance()
    reseed(chance, 0, 0)
    draws = np.array([normal(chance) for _ in range(20_000)])
    assert_mean(draws, 0)
    assert_mean(draws**2, 1)
    thirds = np.array([below(chance, 3) for _ in range(9000)])
    for value in range(3):
        assert_mean(thirds == value, 1 / 3)
