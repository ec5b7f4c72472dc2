# dyna-q: real-for-remembered
import random

model = {}


def learn(agent, S, A, R, S2, terminated, truncated):
    Q = agent.Q
    Q[S, A] += agent.alpha * (R + (not terminated) * agent.gamma * Q[S2].max() - Q[S, A])
    model[S, A] = R, S2, terminated
    for _ in range(agent.planning_steps):
        (s, a), (r, s2, done) = random.choice(list(model.items()))
        Q[s, a] += agent.alpha * (R + (not done) * agent.gamma * Q[s2].max() - Q[s, a])  # here
