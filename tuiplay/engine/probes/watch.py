"""What only a live learner needs: its trail, discounted returns, and conditions to stop at."""

from collections.abc import Sequence
from dataclasses import field
from functools import partial

from tuiplay.engine.core.agent import Core, action_count
from tuiplay.engine.core.chance import MASK
from tuiplay.engine.core.loop import Probe, Run
from tuiplay.engine.parts.planning import reported_max, reported_q
from tuiplay.engine.storage import INDEX, Saved, Vector, view, zeros
from tuiplay.records import mutable

TRAIL = 256
ON_FALL, ON_EXPLORE, ON_ROUTE = 1, 2, 4


@mutable
class Watch(Probe):
    values: Vector[float]
    """Each episode's discounted return."""
    trail: Saved[Vector[int]] = field(default_factory=partial(zeros, TRAIL, INDEX))
    """A ring of the latest states that the agent left, indexed by step."""
    discounted: Saved[float] = 0.0
    discount: Saved[float] = 1.0
    last_fall_step: Saved[int] = -1
    last_fall_state: Saved[int] = 0
    last_fall_action: Saved[int] = 0
    route_states: Vector[int] = field(default_factory=partial(zeros, 0, INDEX))
    route_marks: Vector[int] = field(default_factory=partial(zeros, 0, INDEX))
    by_policy: bool = False
    """Whether the route is that of a policy that the agent keeps, and not greedy on Q."""
    stop_on: int = 0
    stopped: bool = False

    def moved(self, run: Run) -> None:
        last, step = run.last, run.agent.steps
        last.explored = run.agent.explored
        self.trail[(step - 1) & (TRAIL - 1)] = last.S
        self.discounted += self.discount * last.R
        self.discount *= run.agent.gamma
        if last.fell:
            self.last_fall_step, self.last_fall_state, self.last_fall_action = step, last.S, last.A

    def read(self, run: Run, row: int) -> None:
        self.values[row], self.discounted, self.discount = self.discounted, 0.0, 1.0

    def stops(self, run: Run) -> bool:
        if not self.stop_on:
            return False
        fall = self.stop_on & ON_FALL != 0 and run.last.fell
        self.stopped = fall or (self.stop_on & ON_EXPLORE != 0 and run.last.explored)
        for k in range(len(self.route_states) if self.stop_on & ON_ROUTE else 0):
            self.stopped |= self.mark(run.agent, self.route_states[k]) != self.route_marks[k]
        return self.stopped

    def mind_route(self, agent: Core, states: Sequence[int], by_policy: bool) -> None:
        self.route_states, self.by_policy = view(states, INDEX), by_policy
        self.route_marks = view([self.mark(agent, S) for S in states], INDEX)

    def mark(self, agent: Core, S: int) -> int:
        if agent.planning and self.by_policy:
            return _policy_mark(agent, S)
        return _greedy_mark(agent, S)


def _policy_mark(agent: Core, S: int) -> int:
    """A number that changes with the chances of the actions in S."""
    agent.target(S, agent.chances)
    mark = 0
    for A in range(action_count(agent, S)):
        mark = (mark * 3 + int(agent.chances[A] * 2**30)) & MASK
    return mark


def _greedy_mark(agent: Core, S: int) -> int:
    """A number that changes with the greedy actions in S, and when their value is first learned."""
    top = reported_max(agent, S)
    mark = int(top == agent.initial_q)
    for A in range(action_count(agent, S)):
        mark = (mark * 3 + int(reported_q(agent, S, A) == top)) & MASK
    return mark
