# q-learning: right
import numpy as np

from tuiplay.engine.toolkit import BaseAgent, max_q, update


class Noisy(BaseAgent):
    def act(self, S):
        return int(np.argmax(self.Q[S] + np.random.randn(len(self.Q[S])) * 20 / (self.steps + 1)))


def learn(agent: Noisy, S, A, R, S2, terminated, truncated):
    update(agent, S, A, R if terminated else R + agent.gamma * max_q(agent, S2))
