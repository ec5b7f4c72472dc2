# sarsa-lambda: right
from collections import defaultdict

from tuiplay.engine.toolkit import choose

z = defaultdict(float)


def learn(agent, S, A, R, S2, terminated, truncated):
    A2 = choose(agent, S2)
    delta = R + agent.gamma * agent.Q[S2, A2] * (1 - terminated) - agent.Q[S, A]
    z[S, A] += 1
    for pair in list(z):
        agent.Q[pair] += agent.alpha * delta * z[pair]
        z[pair] *= agent.gamma * agent.lam
        if z[pair] < 0.01:
            del z[pair]
    if terminated or truncated:
        z.clear()
    return A2
