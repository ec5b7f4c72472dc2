# double-q: one-table, alone right
from tuiplay.engine.toolkit import BaseAgent, argmax, update


def learn(agent: BaseAgent, S, A, R, S2, terminated, truncated):
    onward = 0 if terminated else agent.Q[S2, argmax(agent, agent.Q, S2)]
    update(agent, S, A, R + agent.gamma * onward)
