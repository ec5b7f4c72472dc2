"""The exact value of a given policy."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy import sparse

from tuiplay.engine.mdp import MDP
from tuiplay.engine.solver.chains import Chain
from tuiplay.engine.solver.model import onward
from tuiplay.engine.storage import Array


@dataclass(frozen=True, eq=False)
class Evaluation:
    """What a policy is worth. Each figure is worked out when it is first asked for.

    At γ = 1 a value is −inf or inf where rewards pile up for ever. Step limits are ignored.
    """

    mdp: MDP
    policy: Array
    """(states, actions): the chance of each action."""
    gamma: float
    known: Array | None = None
    """`v`, if the caller already has it."""

    @cached_property
    def v(self) -> Array:
        if self.known is not None:
            return self.known
        return replace(self._undiscounted, gamma=self.gamma).totals(self.rewards)

    @cached_property
    def rewards(self) -> Array:
        """The expected reward of a step from each state."""
        return self._per_state(self.mdp.reward)

    @property
    def moves(self) -> sparse.csr_matrix:
        """(states, states): the chance of going on from one to the other."""
        return self._undiscounted.moves

    @cached_property
    def mu(self) -> Array:
        """The on-policy distribution: the share of its steps that it takes from each state."""
        return self._undiscounted.shares(self.mdp.start)

    @cached_property
    def q(self) -> Array:
        return self.mdp.action_values(self.v, self.gamma)

    @property
    def start_value(self) -> float:
        return self._at_start(self.v)

    @cached_property
    def arrival(self) -> float:
        """The chance that an episode ends other than by a fall."""
        return min(1.0, max(0.0, self._total(self.mdp.terminated & ~self.mdp.fell)))

    @cached_property
    def falls(self) -> float:
        """Expected falls in an episode."""
        return max(0.0, self._total(self.mdp.fell))

    @cached_property
    def steps(self) -> float:
        """The expected length of an episode."""
        return self._total(np.ones(len(self.mdp.reward)))

    def _total(self, amount: Array) -> float:
        return self._at_start(self._undiscounted.totals(self._per_state(amount)))

    def _at_start(self, values: Array) -> float:
        starts = self.mdp.start > 0
        with np.errstate(invalid="ignore"):
            return float((self.mdp.start[starts] * values[starts]).sum()) + 0.0

    def _per_state(self, amount: Array) -> Array:
        return np.bincount(self.mdp.state, self._chance * amount, self.mdp.states)

    @cached_property
    def _chance(self) -> Array:
        return np.asarray(self.policy[self.mdp.available][self.mdp.pair] * self.mdp.probability)

    @cached_property
    def _undiscounted(self) -> Chain:
        mdp = self.mdp
        moves = onward(mdp, self._chance, mdp.first[mdp.first_pair])
        return Chain(moves, self._per_state(mdp.terminated) > 0, 1.0, mdp.tangled)
