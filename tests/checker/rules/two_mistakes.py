# sarsa: other-action
from tuiplay.engine.toolkit import choose


def learn(agent, S, A, R, S2, terminated, truncated):
    done = terminated or truncated
    onward = 0 if done else agent.Q[S2, choose(agent, S2)]
    agent.Q[S, A] += agent.alpha * (R + agent.gamma * onward - agent.Q[S, A])  # here
