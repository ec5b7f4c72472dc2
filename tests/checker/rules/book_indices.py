# n-step-sarsa: right
import math

from tuiplay.engine.toolkit import choose

states, actions, rewards = [], [], [0.0]


def learn(agent, S, A, R, S2, terminated, truncated):
    n, gamma, Q = agent.n, agent.gamma, agent.Q
    if not states:
        states.append(S)
        actions.append(A)
    t = len(states) - 1
    states.append(S2)
    rewards.append(R)
    actions.append(choose(agent, S2))
    A2 = actions[-1]
    T = t + 1 if terminated or truncated else math.inf
    for tau in range(max(0, t - n + 1), T if T < math.inf else t - n + 2):
        end = min(tau + n, T)
        G = sum(gamma ** (i - tau - 1) * rewards[i] for i in range(tau + 1, end + 1))
        if end < T or truncated:
            G += gamma ** (end - tau) * Q[states[end], actions[end]]
        Q[states[tau], actions[tau]] += agent.alpha * (G - Q[states[tau], actions[tau]])
    if T < math.inf:
        del states[:], actions[:], rewards[1:]
    return A2
