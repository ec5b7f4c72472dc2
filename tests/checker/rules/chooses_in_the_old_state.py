# sarsa: chosen-in-old-state
from tuiplay.engine.toolkit import choose, update


def learn(agent, S, A, R, S2, terminated, truncated):
    A2 = choose(agent, S)
    update(agent, S, A, R if terminated else R + agent.gamma * agent.Q[S2, A2])
    return A2
