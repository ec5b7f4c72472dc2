import random

import gymnasium as gym
import matplotlib.pyplot as plt
import numpy as np

env = gym.make("FrozenLake-v1", is_slippery=False)
Qtable = np.zeros((env.observation_space.n, env.action_space.n))
learning_rate, gamma = 0.7, 0.95
max_epsilon, min_epsilon, decay_rate = 1.0, 0.05, 0.0005
scores = []

for episode in range(10_000):
    epsilon = min_epsilon + (max_epsilon - min_epsilon) * np.exp(-decay_rate * episode)
    state, info = env.reset()
    for _ in range(99):
        if random.uniform(0, 1) > epsilon:
            action = np.argmax(Qtable[state][:])
        else:
            action = env.action_space.sample()
        new_state, reward, terminated, truncated, info = env.step(action)
        change = reward + gamma * np.max(Qtable[new_state]) - Qtable[state][action]
        Qtable[state][action] = Qtable[state][action] + learning_rate * change
        if terminated or truncated:
            break
        state = new_state
    scores.append(reward)

wins = 0
for _ in range(100):
    state, over = env.reset()[0], False
    while not over:
        state, reward, terminated, truncated, info = env.step(np.argmax(Qtable[state]))
        over = terminated or truncated
    wins += reward
print(wins)
plt.plot(scores)
plt.show()
