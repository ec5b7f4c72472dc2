# expected-sarsa: four-actions
import numpy as np


def learn(agent, S, A, R, S2, terminated, truncated):
    p = np.full(4, agent.epsilon / 4)
    p[agent.Q[S2].argmax()] += 1 - agent.epsilon
    onward = 0 if terminated else p @ agent.Q[S2]
    agent.Q[S, A] += agent.alpha * (R + agent.gamma * onward - agent.Q[S, A])
