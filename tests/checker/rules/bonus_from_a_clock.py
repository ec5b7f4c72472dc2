# dyna-q-plus: right
import math
import random


class Planner:
    def __init__(self):
        self.model, self.time = {}, 0

    def learn(self, agent, S, A, R, S2, terminated, truncated):
        Q = agent.Q
        self.time += 1
        Q[S, A] += agent.alpha * (R + (not terminated) * agent.gamma * Q[S2].max() - Q[S, A])
        for a in range(Q.shape[1]):
            self.model.setdefault((S, a), (0, S, False, 1))
        self.model[S, A] = R, S2, terminated, self.time
        for _ in range(agent.planning_steps):
            (s, a), (r, s2, done, then) = random.choice(list(self.model.items()))
            r += agent.kappa * math.sqrt(self.time - then)
            Q[s, a] += agent.alpha * (r + (not done) * agent.gamma * Q[s2].max() - Q[s, a])
