# double-q: right
from tuiplay.engine.toolkit import *


class Mine(DoubleAgent):
    def act(self, S):
        if uniform(self.chance) < self.epsilon:
            return below(self.chance, action_count(self, S))
        return int((self.Q1[S] + self.Q2[S]).argmax())


def learn(agent: Mine, S, A, R, S2, terminated, truncated):
    a, b = (agent.Q1, agent.Q2) if uniform(agent.chance) < 0.5 else (agent.Q2, agent.Q1)
    onward = 0 if terminated else b[S2, a[S2].argmax()]
    a[S, A] += agent.alpha * (R + agent.gamma * onward - a[S, A])
