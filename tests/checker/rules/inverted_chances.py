# q-learning: inverted-epsilon
from tuiplay.engine.toolkit import BaseAgent, max_q, update


class Mine(BaseAgent):
    def behaviour(self, S, chances):
        chances[:] = (1 - self.epsilon) / len(chances)
        chances[self.Q[S].argmax()] += self.epsilon


def learn(agent: Mine, S, A, R, S2, terminated, truncated):
    update(agent, S, A, R if terminated else R + agent.gamma * max_q(agent, S2))
