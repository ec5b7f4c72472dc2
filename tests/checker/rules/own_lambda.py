# sarsa-lambda: own-constants
from tuiplay.engine.toolkit import choose

ALPHA, GAMMA, LAMBDA = 0.1, 1.0, 0.9
z = {}


def learn(agent, S, A, R, S2, terminated, truncated):
    A2 = choose(agent, S2)
    delta = R + (0 if terminated else GAMMA * agent.Q[S2, A2]) - agent.Q[S, A]
    z[S, A] = z.get((S, A), 0) + 1
    for pair in z:
        agent.Q[pair] += ALPHA * delta * z[pair]  # here
        z[pair] *= GAMMA * LAMBDA
    if terminated or truncated:
        z.clear()
    return A2
