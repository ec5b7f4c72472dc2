# monte-carlo: right
from tuiplay.engine.toolkit import choose

episode = []


def learn(agent, S, A, R, S2, terminated, truncated):
    episode.append((S, A, R))
    if terminated or truncated:
        G = 0.0 if terminated else agent.Q[S2, choose(agent, S2)]
        while episode:
            s, a, r = episode.pop()
            G = r + agent.gamma * G
            agent.Q[s, a] += agent.alpha * (G - agent.Q[s, a])
