import math
import random

import gymnasium as gym
import numpy as np

BUCKETS = (1, 1, 6, 10)
LOW = [-2.4, -3.0, -0.21, -0.9]
HIGH = [2.4, 3.0, 0.21, 0.9]


class Balancer:
    def __init__(self):
        self.env = gym.make("CartPole-v1")
        self.env.reset(seed=1)
        self.Q = np.zeros((*BUCKETS, 2))
        self.gamma = 0.99

    def discretize(self, obs):
        cell = []
        for x, lo, hi, n in zip(obs, LOW, HIGH, BUCKETS, strict=True):
            cell.append(min(n - 1, max(0, int((x - lo) / (hi - lo) * n))))
        return tuple(cell)

    def train(self, episodes):
        for e in range(episodes):
            alpha = max(0.1, 0.5 * math.exp(-e / 150))
            epsilon = max(0.05, 0.8 * math.exp(-e / 80))
            state = self.discretize(self.env.reset()[0])
            for t in range(500):
                if random.random() < epsilon:
                    action = random.randint(0, 1)
                else:
                    action = int(np.argmax(self.Q[state]))
                obs, reward, terminated, truncated, _ = self.env.step(action)
                new_state = self.discretize(obs)
                target = reward + self.gamma * np.max(self.Q[new_state])
                self.Q[state][action] += alpha * (target - self.Q[state][action])
                state = new_state
                if terminated or truncated:
                    if e % 50 == 49:
                        print(f"episode {e + 1} lasted {t + 1} steps")
                    break


random.seed(1)
Balancer().train(350)
