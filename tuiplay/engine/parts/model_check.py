"""Whether a model from a saved file is whole. Compiled code trusts every index in it."""

from typing import Any

import numpy as np

from tuiplay.engine.storage import array
from tuiplay.engine.world import MDP


def is_sound(model: Any, mdp: MDP) -> bool:
    """An index that is out of range may raise IndexError instead."""
    count, link, left = array(model.count), array(model.link), array(model.total).copy()
    pairs, tried_counts = mdp.available.size, array(model.tried_counts)
    actions = array(model.tried_actions).reshape(mdp.available.shape)
    states, places = np.nonzero(np.arange(mdp.actions) < tried_counts[:, None])
    listed = np.sort(states * mdp.actions + actions[states, places])
    seen = np.sort(array(model.seen_states)[: model.seen])
    if not (
        len(left) == pairs
        and model.seen == len(seen)
        and min(model.extras, count.min(), left.min()) >= 0
        and array(model.S2).max() < mdp.states
        and (tried_counts <= mdp.action_counts).all()
        and mdp.offers(states, actions[states, places])
        and np.array_equal(listed, np.flatnonzero(count[:pairs]))
        and np.array_equal(seen, np.flatnonzero(tried_counts))
    ):
        return False
    entry = owner = np.flatnonzero(left)
    while len(entry):  # Each chain must lead onward, and add up to its total.
        left[owner] -= count[entry]
        onward = link[entry] > 0
        following = link[entry][onward]
        if ((following >= pairs + model.extras) | (following <= entry[onward])).any():
            return False
        entry, owner = following, owner[onward]
    return bool((left <= 0).all())
