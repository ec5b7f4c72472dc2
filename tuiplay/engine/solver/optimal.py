"""The best ε-greedy policy, by policy iteration that is safe at γ = 1.

Committing to an action and then exploring with chance ε is itself an action, of a slightly
different MDP, so one algorithm serves every ε. At γ = 1 it starts from a policy that surely ends
and changes an action only for a strictly better one. Such a policy keeps ending, unless it finds a
loop that pays, which shows that the return is unbounded.
"""

import numpy as np

from tuiplay.engine.mdp import MDP
from tuiplay.engine.solver.bounding import close_in
from tuiplay.engine.solver.chains import Chain, NoExactValue, components, distances
from tuiplay.engine.solver.evaluation import Evaluation
from tuiplay.engine.solver.model import Model
from tuiplay.engine.storage import Array

REST = -1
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
    problem = _Problem(mdp, epsilon, gamma, relevant)
    choice, v = problem.solve()
    policy = mdp.table(problem.policy(choice), 0.0)
    policy[~relevant] = 0.0
    return Evaluation(mdp, policy, gamma, v)


class _Problem(Model):
    """A choice is one pair for each state, or REST: stay for ever, for a value of 0."""

    def solve(self) -> tuple[Array, Array | None]:
        """The best choice, and its values unless some are infinite."""
        every, nowhere = np.ones(self.mdp.pairs, bool), np.zeros(self.mdp.states, bool)
        if self.gamma < 1 and self.mdp.tangled:
            choice, v, certain = close_in(self)
            return (choice, v) if certain else self._improve(choice, every, nowhere, v)
        if self.gamma < 1:
            return self._improve(self._head_for_the_end(every, nowhere), every, nowhere)
        idle = self._free_loops()
        can_rest = self.most(idle)
        safe = self._surely_ending(can_rest)
        doomed = ~self.most(safe)
        if doomed.any():
            # A doomed state may hide a paying loop. Letting every state rest leaves only that.
            self._improve(np.full(self.mdp.states, REST), every, ~nowhere)
        choice = self._head_for_the_end(safe, can_rest | doomed)
        choice, v = self._improve(choice, safe, can_rest | doomed)
        return np.where(choice == REST, self.best(idle), choice), None if doomed.any() else v

    def _improve(
        self, choice: Array, allowed: Array, can_rest: Array, v: Array | None = None
    ) -> tuple[Array, Array]:
        """Policy iteration."""
        barred, rest = np.where(allowed, 0.0, -np.inf), np.where(can_rest, 0.0, -np.inf)
        size = np.abs(self.reward[self.mdp.first_pair[:-1]])
        while True:
            v = self._evaluate(choice, v)
            for sweep in range(SWEEPS):
                q = self.backup(v) + barred
                held, acting = np.where(choice == REST, 0.0, q[choice]), self.most(q)
                best = np.maximum(acting, rest)
                scale = np.abs(held) + (1e-3 * np.abs(v).max() if self.gamma == 1 else 1e-250)
                better = best > held + 1e-11 * (scale + size)
                if better.any():
                    states = np.flatnonzero(better)
                    choice[states] = np.where((acting < rest)[states], REST, self.best(q, states))
                elif sweep == 0:
                    return choice, v
                elif self.mdp.states < 500 or self.mdp.tangled:
                    break  # Here more sweeps would save less than they cost.
                v = np.where(better, best, held)

    def _evaluate(self, choice: Array, guess: Array | None) -> Array:
        resting = choice == REST
        moves = self.moves_under(self.policy(choice))
        chain = Chain(moves, self.can_end[choice] | resting, self.gamma, self.mdp.tangled)
        values = chain.totals(np.where(resting, 0.0, self.reward[choice]), guess)
        if not np.isfinite(values).all():
            raise NoExactValue(
                "the return is unbounded: a loop pays more than it costs, so use a gamma below 1 "
                "or a horizon"
            )
        return values

    def _any_edge(self, edges: Array) -> Array:
        """For each pair, whether committing to it may lead along one of these edges."""
        return self.mixed(np.bincount(self.pair[edges], minlength=self.mdp.pairs)) > 0

    def _edges(self, pairs: Array) -> Array:
        """Those that committing to one of these pairs may lead along."""
        return np.asarray((self.mixed(pairs) > 0)[self.pair])

    def _free_loops(self) -> Array:
        """The pairs with which the agent can circle for ever at no cost."""
        idle: Array = (self.reward == 0) & ~self.can_end
        while idle.any():
            edges = self._edges(idle)
            label = components(self.origin[edges], self.target[edges], self.mdp.states)
            leaving = self._any_edge(edges & (label[self.origin] != label[self.target]))
            if not leaving.any():
                break
            idle = self._without_dead_ends(idle & ~leaving)
        return idle

    def _without_dead_ends(self, kept: Array) -> Array:
        """Drop pairs that may lead to a state with none left, and so on, in one pass."""
        arriving, alive, owner = self.moves.tocsc(), self.mixed(kept) > 0, self.mdp.pair_state
        counts = np.bincount(owner[kept], minlength=self.mdp.states)
        # An agent that explores loses all of a state's pairs with the first.
        left = (np.minimum(counts, 1) if self.epsilon else counts).tolist()
        bounds, dead = arriving.indptr.tolist(), np.flatnonzero(counts == 0).tolist()
        for state in dead:
            for pair in arriving.indices[bounds[state] : bounds[state + 1]].tolist():
                if alive[pair]:
                    alive[pair], origin = False, owner.item(pair)
                    left[origin] -= 1
                    if not left[origin]:
                        dead.append(origin)
        return np.asarray(kept & alive & (np.array(left) > 0)[owner])

    def _distances(self, allowed: Array, can_rest: Array) -> Array:
        edges, ends = self._edges(allowed), can_rest | self.most(allowed & self.can_end)
        return distances(self.origin[edges], self.target[edges], ends)

    def _surely_ending(self, can_rest: Array) -> Array:
        """The pairs after which the agent can still make sure that it ends or rests."""
        safe: Array = np.ones(self.mdp.pairs, bool)
        while True:
            lost = np.isinf(self._distances(safe, can_rest))
            risky = safe & (self._any_edge(lost[self.target]) | lost[self.mdp.pair_state])
            if not risky.any():
                return safe
            safe = safe & ~risky

    def _head_for_the_end(self, allowed: Array, can_rest: Array) -> Array:
        """A policy that surely ends or rests, and soon, so that its values are well conditioned."""
        states = self.mdp.states
        to_end = self._distances(allowed, np.zeros(states, bool))
        rests = can_rest & np.isinf(to_end)
        to_rest = np.minimum(self._distances(allowed, rests) if rests.any() else to_end, states)
        distance = 1 + np.where(np.isinf(to_end), states + to_rest, to_end)
        closer = self.can_end | self._any_edge(distance[self.target] < distance[self.origin])
        cost = np.where(allowed, self.moves @ distance + np.where(closer, 0, 3 * states), np.inf)
        return np.where(rests, REST, self.best(-cost))
