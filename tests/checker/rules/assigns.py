# sarsa: assigned-not-added
from tuiplay.engine.toolkit import choose


def learn(agent, S, A, R, S2, terminated, truncated):
    A2 = choose(agent, S2)
    target = R if terminated else R + agent.gamma * agent.Q[S2, A2]
    agent.Q[S, A] = agent.alpha * (target - agent.Q[S, A])  # here
    return A2
