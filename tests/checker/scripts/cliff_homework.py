"""Homework 4, question 2: SARSA on the cliff (Example 6.6)."""

import gymnasium as gym
import matplotlib.pyplot as plt
import numpy as np

np.random.seed(11)
alpha = 0.5
gamma = 1.0
epsilon = 0.1
num_episodes = 400

env = gym.make("CliffWalking-v1")
Q = np.zeros((env.observation_space.n, env.action_space.n))


def epsilon_greedy(state):
    if np.random.uniform() < epsilon:
        return np.random.randint(env.action_space.n)
    return np.argmax(Q[state])


totals = []
for episode in range(num_episodes):
    state, info = env.reset(seed=episode)
    action = epsilon_greedy(state)
    total = 0
    while True:
        next_state, reward, terminated, truncated, info = env.step(action)
        total += reward
        if terminated:
            Q[state, action] += alpha * (reward - Q[state, action])
            break
        next_action = epsilon_greedy(next_state)
        td_target = reward + gamma * Q[next_state, next_action]
        Q[state, action] += alpha * (td_target - Q[state, action])
        state = next_state
        action = next_action
    totals.append(total)

print("mean of last 100:", np.mean(totals[-100:]))
for row in Q.argmax(axis=1).reshape(4, 12):
    print(" ".join("^>v<"[a] for a in row))
plt.plot(totals)
plt.ylim(-100, 0)
plt.xlabel("Episodes")
plt.ylabel("Sum of rewards during episode")
plt.show()
