# q-lambda: right
from tuiplay.engine.toolkit import *


class Mine(TraceAgent):
    e = table(0.0, per_episode=True)


def learn(agent: Mine, S, A, R, S2, terminated, truncated):
    Q, e = agent.Q, agent.e
    A2 = choose(agent, S2)
    best = A2 if Q[S2, A2] == Q[S2].max() else Q[S2].argmax()
    delta = R + (0 if terminated else agent.gamma * Q[S2, best]) - Q[S, A]
    e[S, A] += 1
    Q += agent.alpha * delta * e
    e *= agent.gamma * agent.lam if A2 == best else 0
    return A2
