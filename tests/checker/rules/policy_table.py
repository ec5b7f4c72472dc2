# monte-carlo: right
import numpy as np

from tuiplay.engine.toolkit import BaseAgent, table

trail = []


class Soft(BaseAgent):
    pi = table(1.0)
    N = table(0)

    def act(self, S):
        return np.random.choice(len(self.pi[S]), p=self.pi[S] / self.pi[S].sum())


def learn(agent: Soft, S, A, R, S2, terminated, truncated):
    trail.append((S, A, R))
    if terminated or truncated:
        for k, (s, a, _) in enumerate(trail):
            G = sum(r * agent.gamma**i for i, (_, _, r) in enumerate(trail[k:]))
            agent.N[s, a] += 1
            agent.Q[s, a] += (G - agent.Q[s, a]) / agent.N[s, a]
            agent.pi[s] = agent.epsilon / len(agent.pi[s])
            agent.pi[s, agent.Q[s].argmax()] += 1 - agent.epsilon
        trail.clear()
