"""What the runs of a batch leave behind. Each array has rows end to end, as many as fit."""

from math import inf
from typing import Any

from tuiplay.engine.core.agent import action_count
from tuiplay.engine.core.loop import Run
from tuiplay.engine.parts.planning import reported_max, reported_q
from tuiplay.engine.storage import Fixed, Vector
from tuiplay.records import mutable


@mutable
class Finals:
    """A row for each run, as it was at its end."""

    ends: Vector[int]
    """How many rows the ledger had by then."""
    overflowed: Vector[bool]
    q: Vector[float]
    v: Vector[float]
    w: Vector[float]
    arms: Vector[float]
    behaviour: Vector[float]
    R_bar: Vector[float]
    with_behaviour: Fixed[bool]
    with_R_bar: Fixed[bool]

    def take(self, run: Run, row: int) -> None:
        agent: Any = run.agent
        states, overflowed = run.world.states, False
        for S in range(states):
            overflowed |= agent.has_overflowed(S)
            at = row * states + S
            if at < len(self.v):
                self.v[at] = agent.value(S)
                for A in range(agent.actions):
                    offered = action_count(agent, S) > A
                    self.q[at * agent.actions + A] = reported_q(agent, S, A) if offered else -inf
        self.ends[row], self.overflowed[row] = run.ledger.rows, overflowed
        _copy_arms(run, self.arms, row)
        if agent.approximating:
            _copy_weights(agent, self.w, row)
        if self.with_behaviour:
            _copy_behaviour(agent, self.behaviour, row)
        if self.with_R_bar:
            self.R_bar[row] = agent.R_bar


@mutable
class GreedyPolicies:
    """A row for each that is to be judged, until the owner takes them away."""

    pairs: int
    marks: Vector[bool]
    """For each pair, whether it is greedy."""
    weights: Vector[float]
    ages: Vector[int]
    """In a continuous world, Q's weights in place of marks, and the steps that it had taken."""
    phases: Vector[int]
    arms: Vector[float]
    """The world as each of them met it."""
    rows: int = 0

    def is_full(self) -> bool:
        return self.rows == len(self.phases)

    def take(self, run: Run) -> None:
        agent: Any = run.agent
        at = self.rows * self.pairs
        if run.continuous:
            agent.Q.leave(self.weights, self.rows)
            self.ages[self.rows] = agent.steps
        for S in range(0 if run.continuous else run.world.states):
            top = reported_max(agent, S)
            for A in range(action_count(agent, S)):
                self.marks[at] = not reported_q(agent, S, A) < top
                at += 1
        self.phases[self.rows] = run.world.phase
        _copy_arms(run, self.arms, self.rows)
        self.rows += 1


def _copy_arms(run: Run, rows: Vector[float], row: int) -> None:
    values = run.world.true_values
    for arm in range(len(values) if row * len(values) < len(rows) else 0):
        rows[row * len(values) + arm] = values[arm]


def _copy_weights(agent: Any, rows: Vector[float], row: int) -> None:
    if agent.only_v:
        agent.V.leave(rows, row)
    else:
        agent.Q.leave(rows, row)


def _copy_behaviour(agent: Any, rows: Vector[float], row: int) -> None:
    """Only the first run's is kept. A planner never acts, so its target stands in."""
    for S in range(len(rows) // agent.actions if row == 0 else 0):
        if agent.planning:
            agent.target(S, agent.chances)
        else:
            agent.behaviour(S, agent.chances)
        for A in range(action_count(agent, S)):
            rows[S * agent.actions + A] = agent.chances[A]
