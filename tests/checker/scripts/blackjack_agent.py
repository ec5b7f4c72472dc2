from collections import defaultdict

import gymnasium as gym
import numpy as np


class Player:
    def __init__(self, env, lr, start_epsilon, epsilon_decay, discount_factor=0.95):
        self.env, self.lr, self.discount_factor = env, lr, discount_factor
        self.q_values = defaultdict(lambda: np.zeros(env.action_space.n))
        self.epsilon, self.epsilon_decay = start_epsilon, epsilon_decay
        self.errors = []

    def get_action(self, obs):
        if np.random.random() < self.epsilon:
            return self.env.action_space.sample()
        return int(np.argmax(self.q_values[obs]))

    def update(self, obs, action, reward, terminated, next_obs):
        future = (not terminated) * np.max(self.q_values[next_obs])
        error = reward + self.discount_factor * future - self.q_values[obs][action]
        self.q_values[obs][action] += self.lr * error
        self.errors.append(error)


env = gym.wrappers.RecordEpisodeStatistics(gym.make("Blackjack-v1"))
player = Player(env, 0.01, 1.0, 1 / 50_000)
for _ in range(100_000):
    obs, done = env.reset()[0], False
    while not done:
        action = player.get_action(obs)
        next_obs, reward, terminated, truncated, _ = env.step(action)
        player.update(obs, action, reward, terminated, next_obs)
        done, obs = terminated or truncated, next_obs
    player.epsilon = max(0.1, player.epsilon - player.epsilon_decay)
