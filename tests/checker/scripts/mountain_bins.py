import gymnasium as gym
import numpy as np

env = gym.make("MountainCar-v0")
LEARNING_RATE, DISCOUNT, SIZE = 0.1, 0.95, [20, 20]
width = (env.observation_space.high - env.observation_space.low) / SIZE
q_table = np.random.uniform(-2, 0, size=[*SIZE, env.action_space.n])
epsilon = 0.5


def discrete(state):
    return tuple(((state - env.observation_space.low) / width).astype(int))


for _ in range(25_000):
    here, done = discrete(env.reset()[0]), False
    while not done:
        action = np.argmax(q_table[here]) if np.random.random() > epsilon else np.random.randint(3)
        state, reward, terminated, truncated, _ = env.step(action)
        there, done = discrete(state), terminated or truncated
        if not done:
            future, current = np.max(q_table[there]), q_table[(*here, action)]
            new_q = (1 - LEARNING_RATE) * current + LEARNING_RATE * (reward + DISCOUNT * future)
            q_table[(*here, action)] = new_q
        elif state[0] >= 0.5:
            q_table[(*here, action)] = 0
        here = there
    epsilon -= 0.5 / 12_500
