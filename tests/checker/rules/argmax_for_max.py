# q-learning: argmax-for-max
import numpy as np

from tuiplay.engine.toolkit import update


def learn(agent, S, A, R, S2, terminated, truncated):
    target = R
    if not terminated:
        target += agent.gamma * np.argmax(agent.Q[S2])
    update(agent, S, A, target)  # here
