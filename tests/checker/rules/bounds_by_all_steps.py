# ucb: right
import numpy as np

from tuiplay.engine.toolkit import Core, setting


class Bounds(Core):
    c = setting(1.0)

    def act(self, S):
        N = self.visits[S]
        if not N.all():
            return int(N.argmin())
        return int(np.argmax(self.Q[S] + self.c * np.sqrt(np.log(self.steps) / N)))


def learn(agent: Bounds, S, A, R, S2, terminated, truncated):
    target = R + (0 if terminated else agent.gamma * agent.Q[S2].max())
    agent.Q[S, A] += (target - agent.Q[S, A]) / agent.visits[S, A]
