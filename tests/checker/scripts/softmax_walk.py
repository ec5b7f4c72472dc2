import time

import gymnasium as gym
import numpy as np

env, Q, temperature = gym.make("CliffWalking-v1"), np.zeros((4, 48)), 0.5


def draw(state):
    weights = np.exp((Q[:, state] - Q[:, state].max()) / temperature)
    return np.random.choice(4, p=weights / weights.sum())


for _ in range(300):
    state, done = env.reset()[0], False
    action = draw(state)
    while not done:
        after, reward, done, _, _ = env.step(action)
        following = draw(after)
        Q[action, state] += 0.3 * (reward + 0.9 * Q[following, after] - Q[action, state])
        state, action = after, following
        time.sleep(0.05)
np.save("values.npy", Q)
input("Press Enter to see it walk")
