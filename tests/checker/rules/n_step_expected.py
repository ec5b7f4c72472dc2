# n-step-sarsa: mean-for-max, alone cannot tell
from tuiplay.engine.toolkit import back_up, expected_q, remember


def learn(agent, S, A, R, S2, terminated, truncated):
    remember(agent.window, S, A, R)
    due = agent.window.length if terminated or truncated else agent.window.length - agent.n + 1
    if due > 0:
        back_up(agent, due, 0.0 if terminated else expected_q(agent, S2))
