# sarsa-lambda: right
from tuiplay.engine.toolkit import choose, mark, spread


def learn(agent, S, A, R, S2, terminated, truncated):
    A2 = choose(agent, S2)
    mark(agent, S, A)
    spread(agent, R + (0 if terminated else agent.gamma * agent.Q[S2, A2]) - agent.Q[S, A])
    if terminated or truncated:
        agent.alpha *= 0.98
        agent.epsilon *= 0.9
    return A2
