from dataclasses import dataclass, field

import gymnasium as gym
import numpy as np


@dataclass
class Double:
    alpha: float = 0.25
    gamma: float = 0.9
    epsilon: float = 0.2
    qa: np.ndarray = field(default_factory=lambda: np.zeros((48, 4)))
    qb: np.ndarray = field(default_factory=lambda: np.zeros((48, 4)))

    def act(self, s):
        if np.random.rand() < self.epsilon:
            return np.random.randint(4)
        return np.argmax(self.qa[s] + self.qb[s])

    def step(self, s, a, r, s2, done):
        mine, other = (self.qa, self.qb) if np.random.rand() < 0.5 else (self.qb, self.qa)
        onward = 0 if done else other[s2, np.argmax(mine[s2])]
        mine[s, a] += self.alpha * (r + self.gamma * onward - mine[s, a])


env, agent = gym.make("CliffWalking-v1"), Double()
for _ in range(400):
    s, done = env.reset()[0], False
    while not done:
        a = agent.act(s)
        s2, r, done, _, _ = env.step(a)
        agent.step(s, a, r, s2, done)
        s = s2
