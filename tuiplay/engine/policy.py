"""Choosing actions, and the values of states under a policy."""

import math

from tuiplay.engine.agent import FOLLOW_BEHAVIOUR, NO_ACTION, Agent, action_count
from tuiplay.engine.chance import below, uniform
from tuiplay.engine.journal import note
from tuiplay.engine.schedules import state_epsilon
from tuiplay.engine.storage import Table


def max_q(agent: Agent, S: int) -> float:
    """maxₐ Q(S, a)"""
    top = agent.Q[S, 0]
    for A in range(1, action_count(agent, S)):
        value = agent.Q[S, A]
        top = value if value > top else top
    if agent.recording:
        note(agent, "max Q", top)
    return top


def count_equal(agent: Agent, table: Table[float], S: int, value: float) -> int:
    count = 0
    for A in range(action_count(agent, S)):
        count += table[S, A] == value
    return count


def argmax(agent: Agent, table: Table[float], S: int) -> int:
    """The best action in S according to `table`, with ties broken uniformly at random."""
    best, top = 0, table[S, 0]
    for A in range(1, action_count(agent, S)):
        if table[S, A] > top:
            best, top = A, table[S, A]
    ties = count_equal(agent, table, S, top)
    if ties > 1:
        skip = below(agent.chance, ties)
        for A in range(action_count(agent, S)):
            if table[S, A] == top:
                if skip == 0:
                    return A
                skip -= 1
    return best


def choose(agent: Agent, S: int) -> int:
    """An action from the behaviour policy: ε-greedy, or softmax if that is set."""
    if agent.dictated != NO_ACTION:
        A = agent.dictated
    elif agent.softmax:
        A = _sample_softmax(agent, S)
    elif uniform(agent.chance) < state_epsilon(agent, S):
        A = below(agent.chance, action_count(agent, S))
    else:
        agent.explored = False
        return argmax(agent, agent.Q, S)
    if agent.counting:
        agent.explored = agent.Q[S, A] < max_q(agent, S)
    return A


def greedy_probability(agent: Agent, S: int, A: int) -> float:
    """π(A | S) for the greedy policy, which shares its choice among ties."""
    top = max_q(agent, S)
    return 1.0 / count_equal(agent, agent.Q, S, top) if agent.Q[S, A] == top else 0.0


def expected_q(agent: Agent, S: int) -> float:
    """Σₐ π(a | S) Q(S, a), where π is the target policy."""
    epsilon = agent.target_epsilon
    if epsilon == FOLLOW_BEHAVIOUR:
        if agent.softmax:
            return _softmax_sums(agent, S, max_q(agent, S))[1]
        epsilon = state_epsilon(agent, S)
    count, total = action_count(agent, S), agent.Q[S, 0]
    for A in range(1, count):
        total += agent.Q[S, A]
    return (1.0 - epsilon) * max_q(agent, S) + epsilon / count * total


def target_chances(agent: Agent, S: int) -> tuple[float, ...]:
    """π(· | S) of the policy that `expected_q` averages over."""
    values = [agent.Q[S, A] for A in range(action_count(agent, S))]
    top, epsilon = max(values), agent.target_epsilon
    if epsilon == FOLLOW_BEHAVIOUR:
        if agent.softmax:
            weights = [_softmax_weight(agent, S, A, top) for A in range(len(values))]
            return tuple(float(weight / sum(weights)) for weight in weights)
        epsilon = state_epsilon(agent, S)
    greedy = (1.0 - epsilon) / max(1, values.count(top))
    return tuple([epsilon / len(values) + (greedy if q == top else 0.0) for q in values])


def _softmax_weight(agent: Agent, S: int, A: int, top: float) -> float:
    return math.exp((agent.Q[S, A] - top) / agent.temperature)  # Less the top: cannot overflow.


def _softmax_sums(agent: Agent, S: int, top: float) -> tuple[float, float]:
    """The total weight of the actions in S, and their weighted mean value."""
    total = weighted = 0.0
    for A in range(action_count(agent, S)):
        weight = _softmax_weight(agent, S, A, top)
        total += weight
        weighted += weight * agent.Q[S, A]
    return total, weighted / total


def _sample_softmax(agent: Agent, S: int) -> int:
    top, last = max_q(agent, S), action_count(agent, S) - 1
    draw = uniform(agent.chance) * _softmax_sums(agent, S, top)[0]
    for A in range(last):
        draw -= _softmax_weight(agent, S, A, top)
        if draw < 0:
            return A
    return last
