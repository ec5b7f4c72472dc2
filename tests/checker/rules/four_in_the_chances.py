# q-learning: four-actions
from tuiplay.engine.toolkit import BaseAgent, max_q, update


class Mine(BaseAgent):
    def behaviour(self, S, chances):
        chances[:] = self.epsilon / 4
        chances[self.Q[S].argmax()] += 1 - self.epsilon


def learn(agent: Mine, S, A, R, S2, terminated, truncated):
    update(agent, S, A, R if terminated else R + agent.gamma * max_q(agent, S2))
