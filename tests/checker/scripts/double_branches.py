# Assignment 5: Double Q-learning
import gymnasium as gym
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd

np.random.seed(3)
env = gym.make("CliffWalking-v1", max_episode_steps=300)
env.reset(seed=3)
step_size, discount, explore = 0.3, 0.95, 0.1

Q1 = np.zeros((48, 4))
Q2 = np.zeros((48, 4))
history = []

for _ in range(400):
    obs, _ = env.reset()
    history.append(0)
    finished = False
    while not finished:
        if np.random.rand() < explore:
            act = np.random.randint(4)
        else:
            act = np.argmax(Q1[obs] + Q2[obs])
        new_obs, rew, term, trunc, _ = env.step(act)
        if np.random.rand() < 0.5:
            best = np.argmax(Q1[new_obs])
            future = 0 if term else Q2[new_obs, best]
            Q1[obs, act] += step_size * (rew + discount * future - Q1[obs, act])
        else:
            best = np.argmax(Q2[new_obs])
            future = 0 if term else Q2[new_obs, best]
            Q2[obs, act] += step_size * (rew + discount * future - Q2[obs, act])
        obs = new_obs
        history[-1] += rew
        finished = term or trunc

print(pd.Series(history).tail(100).describe())
pd.Series(history).rolling(20).mean().plot(title="Double Q-learning")
plt.show()
