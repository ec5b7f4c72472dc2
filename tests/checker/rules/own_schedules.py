# q-learning: right
import math

import numpy as np

from tuiplay.engine.toolkit import BaseAgent

rng = np.random.default_rng(0)
EPS_START, EPS_END = 1.0, 0.05


class Fading(BaseAgent):
    def act(self, S):
        epsilon = EPS_END + (EPS_START - EPS_END) * math.exp(-self.steps / 300)
        if rng.random() < epsilon:
            return int(rng.integers(len(self.Q[S])))
        return int(rng.choice(np.flatnonzero(self.Q[S] == self.Q[S].max())))


def learn(agent: Fading, S, A, R, S2, terminated, truncated):
    rate = max(0.05, agent.alpha / agent.visits[S, A] ** 0.6)
    agent.Q[S, A] += rate * (R + (not terminated) * agent.gamma * agent.Q[S2].max() - agent.Q[S, A])
