# double-q: right
import random


def learn(agent, S, A, R, S2, terminated, truncated):
    a, b = random.sample([agent.Q1, agent.Q2], 2)
    onward = 0 if terminated else b[S2, a[S2].argmax()]
    a[S, A] += agent.alpha * (R + agent.gamma * onward - a[S, A])
    agent.Q[:] = agent.Q1 + agent.Q2
