"""A finite MDP in flat arrays."""

from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from tuiplay.engine.storage import Array
from tuiplay.records import readonly

FEW_STATES = 300


@readonly
class MDP:
    """State s offers the actions 0 to action_counts[s] − 1. Pairs of a state and an action are
    numbered in that order, and pair p has the outcomes first[p] up to first[p + 1].

    Every state has a pair and every pair an outcome: where the agent cannot stand, it ends the
    episode and pays 0.
    """

    start: Array
    """The chance of starting in each state."""
    action_counts: Array
    first: Array
    probability: Array
    next_state: Array
    reward: Array
    noise: Array
    """The standard deviation of normal noise on the reward."""
    terminated: Array
    fell: Array
    has_table: ClassVar[bool] = True
    """False of a stand-in that knows only some of the above."""

    @property
    def states(self) -> int:
        return len(self.start)

    @cached_property
    def actions(self) -> int:
        """The most that any state offers, which is the width of a Q table."""
        return int(self.action_counts.max())

    @property
    def pairs(self) -> int:
        return len(self.first) - 1

    @property
    def ragged(self) -> bool:
        """Whether some states offer fewer actions than others."""
        return self.pairs < self.states * self.actions

    @property
    def branching(self) -> bool:
        """Whether any action has more than one outcome."""
        return len(self.probability) >= len(self.first)

    @cached_property
    def available(self) -> Array:
        """(states, actions): whether the state offers the action."""
        return np.asarray(np.arange(self.actions) < self.action_counts[:, None])

    @cached_property
    def first_pair(self) -> Array:
        """State s has the pairs first_pair[s] up to first_pair[s + 1]."""
        return np.concatenate([[0], np.cumsum(self.action_counts)])

    @cached_property
    def pair_state(self) -> Array:
        return np.repeat(np.arange(self.states), self.action_counts)

    @cached_property
    def pair_action(self) -> Array:
        return np.asarray(np.arange(self.pairs) - self.first_pair[self.pair_state])

    @cached_property
    def pair(self) -> Array:
        """The pair that each outcome belongs to."""
        return np.repeat(np.arange(self.pairs), np.diff(self.first))

    @cached_property
    def state(self) -> Array:
        """The state that each outcome starts from."""
        return np.repeat(np.arange(self.states), np.diff(self.first[self.first_pair]))

    @cached_property
    def action(self) -> Array:
        """The action that each outcome follows."""
        return np.asarray(self.pair_action[self.pair])

    def table(self, per_pair: Array, padding: float) -> Array:
        """One number for each pair as (states, actions). `table[mdp.available]` is the reverse."""
        if not self.ragged:
            return np.array(per_pair, float).reshape(self.states, -1)
        table = np.full((self.states, self.actions), padding, float)
        table[self.available] = per_pair
        return table

    def action_values(self, v: Array, gamma: float) -> Array:
        """Q(s, a) = E[R + γ V(S′)], and −inf for an action that the state does not offer."""
        with np.errstate(all="ignore"):
            # In place, since the screen asks at every frame and there may be millions of outcomes.
            terms = (gamma * v if gamma else np.zeros(len(v)))[self.next_state]
            terms[self.terminated] = 0.0
            terms += self.reward
            terms *= self.probability
        q = np.bincount(self.pair, terms)
        return self.table(q, -np.inf)

    @cached_property
    def cumulative(self) -> Array:
        """Each outcome's probability plus those before it in its pair; a pair's last is 1."""
        total = self.probability.astype(float)
        last = np.zeros(len(total), bool)
        last[self.first[1:] - 1] = True
        rows = self.first[:-1]
        while len(rows := rows[~last[rows]] + 1):
            total[rows] += total[rows - 1]
        total[last] = 1.0
        return total

    @cached_property
    def reachable(self) -> Array:
        """The states in which the agent can ever have to decide."""
        return self.spread(self.start > 0)

    def spread(self, sources: Array, *, backward: bool = False) -> Array:
        """The states that can be reached from `sources` or, backward, that can reach them."""
        onward = ~self.terminated
        origin, target = self.state[onward], self.next_state[onward]
        if backward:
            order = np.argsort(target, kind="stable")
            origin, target = target[order], origin[order]
        bounds = np.concatenate([[0], np.cumsum(np.bincount(origin, minlength=self.states))]).data
        targets, seen = target.data, bytearray(sources.tobytes())
        frontier: list[int] = np.flatnonzero(sources).tolist()
        for state in frontier:
            if len(frontier) == self.states:
                break
            for following in targets[bounds[state] : bounds[state + 1]]:
                if not seen[following]:
                    seen[following] = True
                    frontier.append(following)
        return np.frombuffer(seen, bool)

    @cached_property
    def tangled(self) -> bool:
        """Whether the states within a few steps of some state multiply faster than on any grid."""
        if self.states <= FEW_STATES:
            return False
        bounds, targets = self.first[self.first_pair], np.ascontiguousarray(self.next_state).data
        # A few states that lead everywhere make no tangle.
        first, hub = bounds.data, 10 * len(targets) // self.states
        for seed in np.linspace(0, self.states - 1, 8, dtype=int).tolist():
            seen, frontier = {seed}, {seed}
            for steps in range(1, 14):
                spans = (targets[first[state] : first[state + 1]] for state in frontier)
                frontier = set[int]().union(*(span for span in spans if len(span) <= hub)) - seen
                seen |= frontier
                if len(seen) > max(FEW_STATES, 3 * (2 * steps + 1) ** 2):
                    return True
        return False

    @cached_property
    def usual_start(self) -> int:
        return int(self.start.argmax())

    def offers(self, states: Any, actions: Any) -> bool:
        """Whether each of these is a state, and offers the action beside it."""
        real = np.all((states >= 0) & (states < self.states))
        return bool(real and np.all((actions >= 0) & (actions < self.action_counts[states])))

    @cached_property
    def noisy(self) -> bool:
        return bool(self.noise.any())

    @cached_property
    def has_falls(self) -> bool:
        return bool(self.fell.any())

    @cached_property
    def ends_at_once(self) -> bool:
        """Whether every episode is one step long."""
        return bool(self.terminated[self.reachable[self.state]].all())

    @cached_property
    def has_endings(self) -> bool:
        return bool((self.terminated & self.reachable[self.state]).any())

    @cached_property
    def always_arrives(self) -> bool:
        """Whether every episode soon ends with no fall, whatever is done: success says nothing."""
        going, onward = self.start > 0, ~self.terminated
        for _ in range(20 if self.states <= FEW_STATES and not self.has_falls else 0):
            following = self.next_state[onward & going[self.state]]
            if not len(following):
                return True
            going = np.bincount(following, minlength=self.states) > 0
        return False

    @property
    def outcome_room(self) -> int:
        """The most outcomes that a learner's model can come across."""
        return len(self.reward)

    def require_table(self, what: str) -> None:
        """Raises ValueError in a world that has none."""

    def outcomes(self, state: int, action: int) -> range:
        pair = self.first_pair[state] + action
        return range(self.first[pair], self.first[pair + 1])
