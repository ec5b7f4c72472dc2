"""The usual ways to explore: ε-greedy with its schedules, and softmax."""

import math
from collections.abc import Collection

from tuiplay.engine.core.agent import (
    Core,
    action_count,
    count_equal,
    max_q,
    near_greedy,
    visits_to,
)
from tuiplay.engine.core.chance import below, uniform
from tuiplay.engine.core.declarations import derived, setting
from tuiplay.engine.core.settings import EVEN, NEAR_ONE, SMALL
from tuiplay.engine.storage import Table, Vector

SCHEDULES = ("constant", "inverse", "linear", "exponential", "visits")
CONSTANT, INVERSE, LINEAR, EXPONENTIAL, BY_VISITS = range(5)
_GREEDY = ("exploration", "epsilon-greedy")


class Exploring(Core):
    epsilon: float = setting(
        0.1,
        "ε explore",
        "Chance of a random action.",
        high=1,
        stops=SMALL,
        sweep="0:0.3:0.025",
        needs=(_GREEDY,),
    )
    """In this episode, after its schedule."""
    temperature: float = setting(
        1.0,
        "τ softmax",
        "Softmax temperature: higher explores more.",
        low=1e-6,
        high=1e6,
        stops=(*EVEN, 2, 5, 10, 100),
        sweep="0.25:3:0.25",
        needs=(("exploration", "softmax"),),
    )
    exploration: int = setting(
        "epsilon-greedy",
        "explore by",
        "How the behaviour policy explores.",
        choices=("epsilon-greedy", "softmax"),
        everyday=False,
    )
    epsilon_schedule: int = setting(
        "constant",
        "ε schedule",
        "How ε falls: by episode (inverse is ε/k) or by visits.",
        choices=SCHEDULES,
        needs=(_GREEDY,),
        everyday=False,
    )
    epsilon_decay: float = setting(
        0.99,
        "ε factor",
        "What the exponential schedule multiplies ε by each episode.",
        high=1,
        above_low=True,
        stops=NEAR_ONE[3:],
        needs=(_GREEDY, ("epsilon_schedule", "exponential")),
        everyday=False,
    )
    epsilon_episodes: int = setting(
        500,
        "ε episodes",
        "Episodes that the linear schedule takes to reach its floor.",
        low=1,
        stops=(10, 50, 100, 200, 500, 1000, 5000, 10_000, 100_000),
        needs=(_GREEDY, ("epsilon_schedule", "linear")),
        everyday=False,
    )
    epsilon_floor: float = setting(
        0.0,
        "ε floor",
        "Where the linear and exponential schedules stop.",
        high=1,
        stops=SMALL,
        needs=(_GREEDY, ("epsilon_schedule", "linear", "exponential")),
        everyday=False,
    )
    first_epsilon: float = derived(lambda c: c.settings.epsilon)
    target_epsilon: float = -1.0
    """That of an ε-greedy target policy; negative if the target is the behaviour."""

    def __init_subclass__(cls) -> None:
        """The short cuts below hold only for the behaviour below."""
        for name in ("act", "expected") * ("behaviour" in vars(cls)):
            if getattr(cls, name) is getattr(Exploring, name):
                setattr(cls, name, getattr(Core, name))

    def act(self, S: int) -> int:
        if not self.plain and self.exploration:
            return _sample_softmax(self, S)
        if uniform(self.chance) < (self.epsilon if self.plain else state_epsilon(self, S)):
            return below(self.chance, action_count(self, S))
        self.explored = False
        return argmax(self, self.Q, S)

    def behaviour(self, S: int, chances: Vector[float]) -> None:
        if not self.plain and self.exploration:
            softmax(self, S, self.temperature, chances)
        else:
            near_greedy(self, S, state_epsilon(self, S), chances)

    def target(self, S: int, chances: Vector[float]) -> None:
        if self.greedy_target or self.target_epsilon >= 0:
            near_greedy(self, S, 0.0 if self.greedy_target else self.target_epsilon, chances)
        else:
            self.behaviour(S, chances)

    def expected(self, S: int) -> float:
        epsilon = self.target_epsilon
        if epsilon < 0:
            if not self.plain and self.exploration:
                return _softmax_sums(self, S, self.temperature, self.chances)[1]
            epsilon = state_epsilon(self, S)
        count, total = action_count(self, S), self.Q[S, 0]
        for A in range(1, count):
            total += self.Q[S, A]
        return (1.0 - epsilon) * max_q(self, S) + epsilon / count * total

    def begin_episode(self, finished: int) -> None:
        if CONSTANT < self.epsilon_schedule < BY_VISITS:
            epsilon = _scheduled(self, finished)
            if self.epsilon != epsilon and self.epsilon != _scheduled(self, finished - 1):
                raise ValueError("the rule sets agent.epsilon, so epsilon_schedule cannot")
            self.epsilon = epsilon

    def configured(self, finished: int, changed: Collection[str]) -> None:
        if "epsilon_schedule" in changed or CONSTANT < self.epsilon_schedule < BY_VISITS:
            self.epsilon = _scheduled(self, finished)


def _scheduled(agent: Exploring, finished: int) -> float:
    """ε for the episode that follows `finished` episodes."""
    initial = agent.first_epsilon
    floor = min(agent.epsilon_floor, initial)
    if agent.epsilon_schedule == INVERSE:
        return initial / (finished + 1)
    if agent.epsilon_schedule == LINEAR:
        return floor + (initial - floor) * max(0.0, 1.0 - finished / agent.epsilon_episodes)
    if agent.epsilon_schedule == EXPONENTIAL:
        return max(floor, float(initial * agent.epsilon_decay ** float(finished)))
    return initial


def state_epsilon(agent: Exploring, S: int) -> float:
    """ε for the next choice in S: on the visits schedule, ε/k at the k-th visit."""
    if agent.plain or agent.epsilon_schedule != BY_VISITS:
        return agent.epsilon
    return agent.epsilon / (visits_to(agent, S) + 1)


def argmax(agent: Core, table: Table[float], S: int) -> int:
    """The best action in S according to `table`, with ties broken uniformly at random."""
    best, top, tied = 0, table[S, 0], False
    for A in range(1, action_count(agent, S)):
        value = table[S, A]
        tied |= value == top
        if value > top:
            best, top = A, value
    ties = count_equal(agent, table, S, top) if tied else 1
    if ties > 1:
        skip = below(agent.chance, ties)
        for A in range(action_count(agent, S)):
            if table[S, A] == top:
                if skip == 0:
                    return A
                skip -= 1
    return best


def greedy_probability(agent: Core, S: int, A: int) -> float:
    """π(A | S) for the greedy policy, which shares its choice among ties."""
    top = max_q(agent, S)
    return 1.0 / count_equal(agent, agent.Q, S, top) if agent.Q[S, A] == top else 0.0


def behaviour_probability(agent: Core, S: int, A: int) -> float:
    """b(A | S)"""
    agent.behaviour(S, agent.chances)
    return agent.chances[A]


def expected_q(agent: Core, S: int) -> float:
    """Σₐ π(a | S) Q(S, a), where π is the target policy."""
    return agent.expected(S)


def softmax(agent: Core, S: int, temperature: float, chances: Vector[float]) -> None:
    """Write probabilities in proportion to exp(Q / temperature)."""
    total = _softmax_sums(agent, S, temperature, chances)[0]
    for A in range(action_count(agent, S)):
        chances[A] /= total


def _softmax_sums(
    agent: Core, S: int, temperature: float, weights: Vector[float]
) -> tuple[float, float]:
    """Write each action's weight, and give their total and the weighted mean value."""
    top, total, weighted = max_q(agent, S), 0.0, 0.0
    for A in range(action_count(agent, S)):
        weights[A] = math.exp((agent.Q[S, A] - top) / temperature)  # Less the top: cannot overflow.
        total += weights[A]
        weighted += weights[A] * agent.Q[S, A]
    return total, weighted / total


def _sample_softmax(agent: Exploring, S: int) -> int:
    """`sample` would do, but is 4% slower a step."""
    last = action_count(agent, S) - 1
    draw = uniform(agent.chance) * _softmax_sums(agent, S, agent.temperature, agent.chances)[0]
    for A in range(last):
        draw -= agent.chances[A]
        if draw < 0:
            return A
    return last
