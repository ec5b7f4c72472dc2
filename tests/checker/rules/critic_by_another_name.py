# actor-critic: right
import numpy as np

from tuiplay.engine.toolkit import BaseAgent, per_episode, per_state, setting


class Actor(BaseAgent):
    policy_alpha = setting(0.1)
    critic = per_state(0.0)
    weight = per_episode(1.0)

    def behaviour(self, S, chances):
        chances[:] = np.exp(self.Q[S]) / np.exp(self.Q[S]).sum()


def learn(agent: Actor, S, A, R, S2, terminated, truncated):
    delta = R + (0 if terminated else agent.gamma * agent.critic[S2]) - agent.critic[S]
    agent.critic[S] += agent.alpha * delta
    gradient = -np.exp(agent.Q[S]) / np.exp(agent.Q[S]).sum()
    gradient[A] += 1
    agent.Q[S] += agent.policy_alpha * agent.weight * delta * gradient
    agent.weight *= agent.gamma
