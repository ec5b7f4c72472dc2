import random

import gymnasium as gym
import numpy as np

env, Q, model = gym.make("CliffWalking-v1"), np.zeros((48, 4)), {}
for _ in range(100):
    s, done = env.reset()[0], False
    while not done:
        a = random.randrange(4) if random.random() < 0.1 else int(Q[s].argmax())
        s2, r, done, _, _ = env.step(a)
        model[s, a] = r, s2
        for (x, u), (pay, y) in [((s, a), (r, s2)), *random.choices(list(model.items()), k=5)]:
            Q[x, u] += 0.5 * (pay + 0.95 * Q[y].max() - Q[x, u])
        s = s2
