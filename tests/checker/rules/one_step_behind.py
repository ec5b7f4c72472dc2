# sarsa: right
from tuiplay.engine.toolkit import choose


class Sarsa:
    def __init__(self):
        self.previous = None

    def move(self, agent, s, a, target):
        agent.Q[s, a] = (1 - agent.alpha) * agent.Q[s, a] + agent.alpha * target

    def learn(self, agent, state, action, reward, following, terminated, truncated):
        if self.previous:
            s, a, r = self.previous
            self.move(agent, s, a, r + agent.gamma * agent.Q[state, action])
        self.previous = state, action, reward
        if terminated:
            self.move(agent, state, action, reward)
        elif truncated:
            onward = agent.Q[following, choose(agent, following)]
            self.move(agent, state, action, reward + agent.gamma * onward)
        if terminated or truncated:
            self.previous = None
