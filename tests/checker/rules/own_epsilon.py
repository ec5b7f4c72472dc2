# sarsa: own-constants
import random

EPSILON = 0.1  # here


def learn(agent, S, A, R, S2, terminated, truncated):
    row = list(agent.Q[S2])
    A2 = random.randrange(len(row)) if random.random() < EPSILON else row.index(max(row))
    target = R if terminated else R + agent.gamma * row[A2]
    agent.Q[S, A] += agent.alpha * (target - agent.Q[S, A])
    return A2
