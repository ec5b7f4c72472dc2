# q-learning: missing-actions
import numpy as np

from tuiplay.engine.toolkit import BaseAgent, max_q, update


class Mine(BaseAgent):
    def act(self, S):
        if np.random.uniform() < self.epsilon:
            return np.random.randint(0, self.Q.shape[1] - 1)  # here
        return np.argmax(self.Q[S])


def learn(agent: Mine, S, A, R, S2, terminated, truncated):
    update(agent, S, A, R if terminated else R + agent.gamma * max_q(agent, S2))
