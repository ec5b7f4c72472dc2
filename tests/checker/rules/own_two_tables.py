# double-q: right
from tuiplay.engine.toolkit import BaseAgent, argmax, table, uniform


class Twins(BaseAgent):
    QA = table(0.0)
    QB = table(0.0)


def learn(agent: Twins, S, A, R, S2, terminated, truncated):
    if uniform(agent.chance) < 0.5:
        future = 0 if terminated else agent.QB[S2, argmax(agent, agent.QA, S2)]
        agent.QA[S, A] += agent.alpha * (R + agent.gamma * future - agent.QA[S, A])
    else:
        future = 0 if terminated else agent.QA[S2, argmax(agent, agent.QB, S2)]
        agent.QB[S, A] += agent.alpha * (R + agent.gamma * future - agent.QB[S, A])
    agent.Q[S, A] = agent.QA[S, A] + agent.QB[S, A]
