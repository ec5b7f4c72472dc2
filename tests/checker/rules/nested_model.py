# dyna-q: right
import random

model = {}


def backup(agent, s, a, r, s2, done):
    agent.Q[s, a] += agent.alpha * (
        r + (0 if done else agent.gamma * max(agent.Q[s2])) - agent.Q[s, a]
    )


def learn(agent, S, A, R, S2, terminated, truncated):
    backup(agent, S, A, R, S2, terminated)
    model.setdefault(S, {})[A] = R, S2, terminated
    for _ in range(agent.planning_steps):
        s = random.choice(list(model))
        a = random.choice(list(model[s]))
        backup(agent, s, a, *model[s][a])
