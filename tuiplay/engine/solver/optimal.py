"""The best ε-greedy policy, by policy iteration that is safe at γ = 1.

Committing to an action and then exploring with chance ε is itself an action, of a slightly
different MDP, so one algorithm serves every ε. At γ = 1 it starts from a policy that surely ends
and changes an action only for a strictly better one. Such a policy keeps ending, unless it finds a
loop that pays, which shows that the return is unbounded.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from tuiplay.engine.solver.chains import Chain, NoExactValue, components, distances
from tuiplay.engine.solver.evaluation import Evaluation
from tuiplay.engine.storage import Array
from tuiplay.engine.world import MDP

SWEEPS = 30
"""Rounds of value iteration between two exact evaluations; they save most of the evaluations."""


def best_policy(mdp: MDP, epsilon: float, gamma: float) -> Evaluation:
    try:
        return _best_policy(mdp, epsilon, gamma, np.ones(mdp.states, bool))
    except NoExactValue:  # The trouble may lie only where the agent never comes.
        if mdp.reachable.all():
            raise
        return _best_policy(mdp, epsilon, gamma, mdp.reachable)


def _best_policy(mdp: MDP, epsilon: float, gamma: float, relevant: Array) -> Evaluation:
    choice = _Problem.of(mdp, epsilon, gamma, relevant).solve()
    policy = epsilon * mdp.available / mdp.action_counts[:, None]
    policy[np.arange(mdp.states), choice] += 1 - epsilon
    return Evaluation(mdp, policy * relevant[:, None], gamma)


@dataclass
class _Problem:
    moves: sparse.csr_matrix
    """(pairs, states): the chance of going on to each state."""
    reward: Array
    can_end: Array
    allowed: Array
    gamma: float

    @classmethod
    def of(cls, mdp: MDP, epsilon: float, gamma: float, relevant: Array) -> "_Problem":
        shape, pairs = mdp.available.shape, mdp.available.size
        counts = relevant[mdp.pair // mdp.actions]
        onward = counts & ~mdp.terminated
        edges = (mdp.probability[onward], (mdp.pair[onward], mdp.next_state[onward]))
        moves = sparse.csr_matrix(edges, (pairs, mdp.states))
        reward = np.bincount(mdp.pair, mdp.probability * mdp.reward * counts)
        ending = np.bincount(mdp.pair, mdp.probability * ~onward)
        if epsilon:
            share = epsilon * mdp.available / mdp.action_counts[:, None]
            blocks = share[:, None, :] + (1 - epsilon) * np.eye(mdp.actions)
            slots = np.arange(mdp.states + 1)
            mix = sparse.bsr_matrix((blocks, slots[:-1], slots), (pairs, pairs)).tocsr()
            moves, reward, ending = mix @ moves, mix @ reward, mix @ ending
            moves.eliminate_zeros()
        return cls(moves, reward.reshape(shape), ending.reshape(shape) > 0, mdp.available, gamma)

    def __post_init__(self) -> None:
        self.states, self.actions = self.allowed.shape
        self.pair = np.repeat(np.arange(self.allowed.size), np.diff(self.moves.indptr))
        self.origin, self.target = self.pair // self.actions, self.moves.indices

    def solve(self) -> Array:
        """The best action in each state."""
        if self.gamma < 1:
            nowhere = np.zeros(self.states, bool)
            return self._improve(
                self._head_for_the_end(self.allowed, nowhere), self.allowed, nowhere
            )
        idle = self._free_loops()
        can_rest = np.asarray(idle.any(axis=1))
        safe = self._surely_ending(can_rest)
        doomed = np.asarray(~safe.any(axis=1))
        if doomed.any():
            # A doomed state may hide a paying loop. Letting every state rest leaves only that.
            self._improve(np.full(self.states, self.actions), self.allowed, np.ones_like(doomed))
        choice = self._head_for_the_end(safe, can_rest | doomed)
        choice = self._improve(choice, safe, can_rest | doomed)
        return np.where(choice < self.actions, choice, idle.argmax(axis=1))

    def _improve(self, choice: Array, allowed: Array, can_rest: Array) -> Array:
        """Policy iteration. The extra action number `actions` rests for ever, for a value of 0."""
        everywhere = np.arange(self.states)
        options = np.empty((self.actions + 1, self.states))
        options[-1] = np.where(can_rest, 0.0, -np.inf)
        reward = np.where(allowed, self.reward, -np.inf)
        while True:
            v = self._evaluate(choice)
            for sweep in range(SWEEPS):
                options[:-1] = (reward + self.gamma * (self.moves @ v).reshape(reward.shape)).T
                held, best = options[choice, everywhere], options.max(axis=0)
                scale = np.abs(held) + (1e-3 * np.abs(v).max() if self.gamma == 1 else 1e-250)
                better = best > held + 1e-11 * (scale + np.abs(self.reward[:, 0]))
                if not better.any():
                    if sweep == 0:
                        return choice
                    if self.states < 500:  # Here evaluating costs no more than a few sweeps.
                        break
                choice[better] = options[:, better].argmax(axis=0)
                v = np.where(better, best, held)

    def _evaluate(self, choice: Array) -> Array:
        resting = choice == self.actions
        taken = (np.arange(self.states), np.where(resting, 0, choice))
        edges = self.pair == (np.arange(self.states) * self.actions + choice)[self.origin]
        can_end = self.can_end[taken] | resting
        chain = Chain(
            self.origin[edges], self.target[edges], self.moves.data[edges], can_end, self.gamma
        )
        values = chain.totals(np.where(resting, 0.0, self.reward[taken]))
        if not np.isfinite(values).all():
            raise NoExactValue(
                "the return is unbounded: a loop pays more than it costs, so use a gamma below 1"
            )
        return values

    def _any_edge(self, edges: Array) -> Array:
        """For each pair, whether one of these edges is its own."""
        found = np.bincount(self.pair[edges], minlength=self.allowed.size) > 0
        return found.reshape(self.allowed.shape)

    def _free_loops(self) -> Array:
        """The pairs with which the agent can circle for ever at no cost."""
        idle: Array = self.allowed & (self.reward == 0) & ~self.can_end
        while idle.any():
            edges = idle.ravel()[self.pair]
            label = components(self.origin[edges], self.target[edges], self.states)
            leaving = self._any_edge(edges & (label[self.origin] != label[self.target]))
            if not leaving.any():
                break
            idle = self._without_dead_ends(idle & ~leaving)
        return idle

    def _without_dead_ends(self, kept: Array) -> Array:
        """Drop pairs that may lead to a state with none left, and so on, in one pass."""
        arriving, alive = self.moves.tocsc(), kept.flatten()
        bounds, pairs, left = arriving.indptr.tolist(), arriving.indices, kept.sum(axis=1).tolist()
        dead = [state for state, count in enumerate(left) if not count]
        for state in dead:
            for pair in pairs[bounds[state] : bounds[state + 1]].tolist():
                if alive[pair]:
                    alive[pair] = False
                    left[pair // self.actions] -= 1
                    if not left[pair // self.actions]:
                        dead.append(pair // self.actions)
        return alive.reshape(kept.shape)

    def _distances(self, allowed: Array, can_rest: Array) -> Array:
        edges = allowed.ravel()[self.pair]
        ends = can_rest | (allowed & self.can_end).any(axis=1)
        return distances(self.origin[edges], self.target[edges], ends)

    def _surely_ending(self, can_rest: Array) -> Array:
        """The pairs after which the agent can still make sure that it ends or rests."""
        safe: Array = self.allowed
        while True:
            lost = np.isinf(self._distances(safe, can_rest))
            risky = safe & (self._any_edge(lost[self.target]) | lost[:, None])
            if not risky.any():
                return safe
            safe = np.asarray(safe & ~risky)

    def _head_for_the_end(self, allowed: Array, can_rest: Array) -> Array:
        """A policy that surely ends or rests, and soon, so that its values are well conditioned."""
        to_end = self._distances(allowed, np.zeros(self.states, bool))
        rests = can_rest & np.isinf(to_end)
        to_rest = np.minimum(self._distances(allowed, rests), self.states)
        distance = 1 + np.where(np.isinf(to_end), self.states + to_rest, to_end)
        closer = self.can_end | self._any_edge(distance[self.target] < distance[self.origin])
        expected = (self.moves @ distance).reshape(allowed.shape)
        cost = np.where(allowed, expected + np.where(closer, 0, 3 * self.states), np.inf)
        return np.asarray(np.where(rests, self.actions, cost.argmin(axis=1)))
