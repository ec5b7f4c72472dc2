# q-learning: never-explores
from tuiplay.engine.toolkit import BaseAgent, argmax, max_q, update


class Mine(BaseAgent):
    def act(self, S):
        return argmax(self, self.Q, S)  # here


def learn(agent: Mine, S, A, R, S2, terminated, truncated):
    update(agent, S, A, R if terminated else R + agent.gamma * max_q(agent, S2))
