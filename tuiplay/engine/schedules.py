"""How ε and α fall as learning goes on."""

from dataclasses import dataclass

from tuiplay.engine.agent import Agent, action_count
from tuiplay.engine.settings import EPSILON_SCHEDULES

INVERSE, LINEAR, EXPONENTIAL = map(EPSILON_SCHEDULES.index, ("inverse", "linear", "exponential"))


@dataclass(slots=True)
class Schedule:
    kind: int = 0
    initial: float = 0.0
    floor: float = 0.0
    decay: float = 1.0
    episodes: int = 1


def episode_epsilon(schedule: Schedule, finished: int) -> float:
    """ε for the episode that follows `finished` episodes."""
    initial = schedule.initial
    floor = min(schedule.floor, initial)
    if schedule.kind == INVERSE:
        return initial / (finished + 1)
    if schedule.kind == LINEAR:
        return floor + (initial - floor) * max(0.0, 1.0 - finished / schedule.episodes)
    if schedule.kind == EXPONENTIAL:
        return max(floor, float(initial * schedule.decay ** float(finished)))
    return initial


def state_epsilon(agent: Agent, S: int) -> float:
    """ε for the next choice in S: on the visits schedule, ε/k at the k-th visit."""
    if not agent.epsilon_by_visits:
        return agent.epsilon
    visit = 1
    for A in range(action_count(agent, S)):
        visit += agent.visits[S, A]
    return agent.epsilon / visit


def step_size(agent: Agent, S: int, A: int) -> float:
    if not agent.alpha_by_visits:
        return agent.alpha
    return float(agent.alpha / float(max(1, agent.visits[S, A])) ** agent.alpha_power)
