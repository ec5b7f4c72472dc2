import gymnasium as gym
import numpy as np

env = gym.make("FrozenLake-v1", map_name="4x4")
values, visits = np.ones((16, 4)), np.zeros((16, 4), int)
state = env.reset()[0]
for _ in range(200_000):
    action = env.action_space.sample() if np.random.rand() < 0.2 else values[state].argmax()
    after, reward, terminated, truncated, _ = env.step(action)
    visits[state, action] += 1
    target = reward + 0.95 * (1 - terminated) * values[after].max()
    values[state, action] += (target - values[state, action]) / visits[state, action] ** 0.7
    state = env.reset()[0] if terminated or truncated else after
