# double-q: same-roles
import random


def learn(agent, S, A, R, S2, terminated, truncated):
    Q1, Q2, g = agent.Q1, agent.Q2, agent.gamma * (not terminated)
    if random.random() < 0.5:
        Q1[S, A] += agent.alpha * (R + g * Q2[S2, Q1[S2].argmax()] - Q1[S, A])
    else:
        Q2[S, A] += agent.alpha * (R + g * Q2[S2, Q1[S2].argmax()] - Q2[S, A])  # here
    agent.Q[S, A] = (Q1[S, A] + Q2[S, A]) / 2
