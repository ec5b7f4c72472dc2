# dyna-q: own-constants
import random

model = {}


def learn(agent, S, A, R, S2, terminated, truncated):
    Q = agent.Q
    model[S, A] = R, S2, terminated
    for s, a in [(S, A), *random.choices(list(model), k=10)]:
        r, s2, done = model[s, a]
        Q[s, a] += agent.alpha * (r + (not done) * agent.gamma * Q[s2].max() - Q[s, a])  # here
