# q-learning: unknown, alone cannot tell
from tuiplay.engine.toolkit import update


def learn(agent, S, A, R, S2, terminated, truncated):
    onward = 0.0 if terminated else (agent.Q[S2].max() + agent.Q[S2].min()) / 2
    update(agent, S, A, R + agent.gamma * onward)  # here
