import gymnasium as gym
import numpy as np

env = gym.make("CliffWalking-v1")
alpha, gamma, epsilon = 0.5, 0.9, 0.1
Q = np.zeros((48, 4))

for _ in range(500):
    state, done = env.reset()[0], False
    while not done:
        action = np.random.randint(4) if np.random.rand() < epsilon else np.argmax(Q[state])
        next_state, reward, done, _, _ = env.step(action)
        target = reward + gamma * np.max(Q[next_state])
        Q[state, action] += alpha * (target - Q[state, action])
        state = next_state
