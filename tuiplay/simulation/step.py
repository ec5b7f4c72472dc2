"""The record of one step, and of what was learned from it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from tuiplay.engine.agent import NO_ACTION, Agent, Journal, action_count
from tuiplay.engine.algorithm import Algorithm
from tuiplay.engine.loop import Run, Transition, digest
from tuiplay.engine.policy import choose, expected_q, max_q
from tuiplay.engine.storage import INDEX, zeros

MAX_UPDATES = 4096
SHOWN_REWARDS = 4


class Update(NamedTuple):
    """after = before + step_size × error. With traces, step_size includes the trace."""

    state: int
    action: int
    before: float
    error: float
    step_size: float
    after: float

    @property
    def target(self) -> float:
        return self.before + self.error


@dataclass(frozen=True, slots=True)
class Learning:
    """What the rule did with one transition."""

    transition: Transition
    next_action: int | None
    next_values: tuple[float, ...]
    """Q(S′, ·) before the update."""
    targets: Mapping[str, float]
    """The target that each one-step rule would have used."""
    updates: tuple[Update, ...]
    waiting: int
    """Steps in the n-step window, this one included."""
    rewards: tuple[float, ...]
    """The first few of their rewards."""
    table: int
    """1 or 2 if it was Q1 or Q2 that changed; else 0."""


@dataclass(frozen=True, slots=True)
class Step:
    state: int
    action: int
    reward: float
    next_state: int
    terminated: bool
    truncated: bool
    next_action: int | None
    """The A′ in the target. None where the rule uses none, or waits for the driver's."""
    exploratory: bool
    """Whether the action was not a greedy one when it was chosen."""
    fell: bool
    learned: tuple[Learning, ...]
    """Usually this step's update. When driving it may be the last step's, both, or neither."""

    @property
    def updates(self) -> tuple[Update, ...]:
        return tuple(update for learning in self.learned for update in learning.updates)


def new_journal() -> Journal:
    places = (zeros(MAX_UPDATES, INDEX) for _ in range(2))
    return Journal(False, *places, *(zeros(MAX_UPDATES) for _ in range(4)))


def digest_openly(run: Run, algorithm: Algorithm) -> Learning:
    """Learn from the latest transition, and keep all the numbers that went into it."""
    agent, t, journal = run.agent, run.last, run.agent.journal
    last = Transition(t.S, t.A, t.R, t.S2, t.terminated, t.truncated, t.fell, t.explored)
    values = tuple([float(agent.Q[last.S2, A]) for A in range(action_count(agent, last.S2))])
    best, expected = max_q(agent, last.S2), expected_q(agent, last.S2)
    waiting, before = agent.window.length, float(agent.Q[last.S, last.A])
    rewards = [agent.window.R[k] for k in range(min(waiting, SHOWN_REWARDS))]
    twins = [(table, table[last.S, last.A]) for table in (agent.Q1, agent.Q2) if len(table)]
    journal.open, journal.length = True, 0
    try:
        A2 = int(digest(run, algorithm.learn))
    finally:
        journal.open = False
    if last.terminated:
        sampled = best = expected = 0.0
    else:
        sampled = values[_peek(agent, last.S2) if A2 == NO_ACTION else A2]
    onward = {"sarsa": sampled, "expected-sarsa": expected, "q-learning": best}
    j, after = journal, float(agent.Q[last.S, last.A])
    updates = tuple(
        Update(j.S[k], j.A[k], j.before[k], j.error[k], j.step_size[k], j.after[k])
        for k in range(j.length)
    )
    if not updates and after != before:  # A user's rule may write to Q itself.
        updates = (
            Update(last.S, last.A, before, (after - before) / agent.alpha, agent.alpha, after),
        )
    return Learning(
        transition=last,
        next_action=None if A2 == NO_ACTION else A2,
        next_values=values,
        targets={name: last.R + agent.gamma * float(value) for name, value in onward.items()},
        updates=updates,
        waiting=waiting + 1,
        rewards=(*rewards, last.R)[:SHOWN_REWARDS],
        table=next((k for k, (q, old) in enumerate(twins, 1) if q[last.S, last.A] != old), 0),
    )


def _peek(agent: Agent, S: int) -> int:
    """The action that the policy is about to choose in S."""
    chance = agent.chance
    kept = chance.a, chance.b, chance.c, chance.counter, agent.explored
    action = choose(agent, S)
    chance.a, chance.b, chance.c, chance.counter, agent.explored = kept
    return action
