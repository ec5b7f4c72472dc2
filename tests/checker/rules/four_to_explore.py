# sarsa: missing-actions
import random


def learn(agent, S, A, R, S2, terminated, truncated):
    A2 = int(agent.Q[S2].argmax())
    if random.random() < agent.epsilon:
        A2 = random.randint(0, 3)  # here
    target = R if terminated else R + agent.gamma * agent.Q[S2, A2]
    agent.Q[S, A] += agent.alpha * (target - agent.Q[S, A])
    return A2
