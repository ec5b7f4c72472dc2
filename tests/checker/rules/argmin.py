# q-learning: worst-action
from tuiplay.engine.toolkit import *


class Mine(BaseAgent):
    def act(self, S):
        if uniform(self.chance) < self.epsilon:
            return below(self.chance, action_count(self, S))
        return int(self.Q[S].argmin())  # here


def learn(agent: Mine, S, A, R, S2, terminated, truncated):
    update(agent, S, A, R if terminated else R + agent.gamma * max_q(agent, S2))
