import math

import gymnasium as gym
import numpy as np


class Balancer:
    def __init__(self):
        self.env, self.Q = gym.make("CartPole-v1"), np.zeros((72, 2), np.float32)

    def index(self, obs):
        angle = min(5, max(0, round((obs[2] + 0.21) / 0.42 * 5)))
        spin = min(11, max(0, round((obs[3] + 0.9) / 1.8 * 11)))
        return angle * 12 + spin

    def run(self):
        for e in range(1000):
            self.alpha = self.epsilon = max(0.1, min(1.0, 1.0 - math.log10((e + 1) / 25)))
            state, done = self.index(self.env.reset()[0]), False
            while not done:
                explore = np.random.random() <= self.epsilon
                action = self.env.action_space.sample() if explore else self.Q[state].argmax()
                obs, reward, terminated, truncated, _ = self.env.step(action)
                after, done = self.index(obs), terminated or truncated
                if terminated:
                    reward = -20
                target = reward + (0 if terminated else 0.98 * self.Q[after].max())
                self.Q[state, action] += self.alpha * (target - self.Q[state, action])
                state = after


Balancer().run()
