import gymnasium as gym
import numpy as np

env, Q = gym.make("Taxi-v4"), np.zeros((500, 6))
alpha, gamma = 0.5, 0.9

for episode in range(2000):
    epsilon = max(0.1, 0.99**episode)
    state, done = env.reset()[0], False
    while not done:
        greedy = np.random.rand() > epsilon
        action = Q[state].argmax() if greedy else env.action_space.sample()
        next_state, reward, terminated, truncated, _ = env.step(action)
        done = terminated or truncated
        target = reward + gamma * Q[next_state].max() * (1 - done)
        Q[state, action] += alpha * (target - Q[state, action])
        state = next_state
