# sarsa-lambda: right
from tuiplay.engine.toolkit import BaseAgent, choose, setting, table


class Traced(BaseAgent):
    trace_decay = setting(0.7, high=1)
    E = table(0.0, per_episode=True)


def learn(agent: Traced, S, A, R, S2, terminated, truncated):
    A2 = choose(agent, S2)
    agent.E *= agent.gamma * agent.trace_decay
    agent.E[S] = 0
    agent.E[S, A] = 1
    delta = R - agent.Q[S, A] + (0 if terminated else agent.gamma * agent.Q[S2, A2])
    agent.Q += agent.alpha * delta * agent.E
    return A2
