# expected-sarsa: right
import numpy as np

from tuiplay.engine.toolkit import BaseAgent, update


def boltzmann(values):
    weights = np.exp((values - values.max()) / 0.5)
    return weights / weights.sum()


class Soft(BaseAgent):
    def behaviour(self, S, chances):
        chances[:] = boltzmann(self.Q[S])


def learn(agent: Soft, S, A, R, S2, terminated, truncated):
    onward = 0.0 if terminated else boltzmann(agent.Q[S2]) @ agent.Q[S2]
    update(agent, S, A, R + agent.gamma * onward)
