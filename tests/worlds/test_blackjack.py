import gymnasium
import numpy as np
import pytest
from pytest import approx

import tuiplay


def test_the_best_play_loses_what_the_casino_expects():
    assert tuiplay.solve("blackjack").start_value == approx(-0.043113, abs=5e-7)


def test_the_best_policy_is_that_of_figure_5_2():
    hits = tuiplay.solve("blackjack").q[:200].argmax(axis=1).reshape(2, 10, 10)
    assert (12 + hits.sum(axis=1)).tolist() == [
        [17, 13, 13, 12, 12, 12, 17, 17, 17, 17],
        [19, 18, 18, 18, 18, 18, 18, 18, 19, 19],
    ]


def test_a_natural_wins_unless_the_dealer_has_one():
    world = tuiplay.load_world("blackjack")
    assert world.mdp.start[200:].sum() == approx(2 * 4 / 13**2)
    assert tuiplay.solve(world).v[200:] == approx([9 / 13, *[1] * 8, 12 / 13])


def test_sticking_pays_as_in_gymnasium():
    """Any other 21 draws with the dealer's natural there too."""
    env, world = gymnasium.make("Blackjack-v1", sab=True).unwrapped, tuiplay.load_world("blackjack")
    env.reset(seed=0)
    q = tuiplay.solve(world).q
    for name, player, card in [("hard 21 v A", [7, 7, 7], 1), ("soft 17 v 6", [1, 6], 6)]:
        rewards = []
        for _ in range(3000):
            env.reset()
            env.player, env.dealer[0] = player, card
            rewards.append(env.step(0)[1])
        margin = 4 * np.std(rewards) / len(rewards) ** 0.5
        assert np.mean(rewards) == approx(q[world.state_names.index(name), 0], abs=margin)


@pytest.mark.parametrize("name", ["soft 13 v 2", "Soft-13-v-2"])
def test_it_can_start_in_a_given_state(name):
    assert np.flatnonzero(tuiplay.load_world(f"blackjack,start={name}").mdp.start) == [111]


def test_an_unknown_start_is_shown_one_that_exists():
    with pytest.raises(ValueError, match=r"'soft 13 vs 2' is not .* as 'soft 13 v 2' is"):
        tuiplay.load_world("blackjack,start=soft 13 vs 2")
