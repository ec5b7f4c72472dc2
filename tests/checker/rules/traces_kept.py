# sarsa-lambda: traces-kept
from tuiplay.engine.toolkit import *


class Mine(TraceAgent):
    e = table(0.0)


def learn(agent: Mine, S, A, R, S2, terminated, truncated):
    A2 = choose(agent, S2)
    delta = R + (0 if terminated else agent.gamma * agent.Q[S2, A2]) - agent.Q[S, A]
    agent.e[S, A] += 1
    agent.Q += agent.alpha * delta * agent.e  # here
    agent.e *= agent.gamma * agent.lam
    return A2
