# expected-sarsa: epsilon-not-divided
import numpy as np


def learn(agent, S, A, R, S2, terminated, truncated):
    p = np.ones_like(agent.Q[S2]) * agent.epsilon
    p[agent.Q[S2].argmax()] += 1 - agent.epsilon
    onward = 0 if terminated else np.dot(p, agent.Q[S2])
    agent.Q[S, A] += agent.alpha * (  # here
        R + agent.gamma * onward - agent.Q[S, A]
    )
