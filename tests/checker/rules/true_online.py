# true-online-sarsa: right
from tuiplay.engine.toolkit import TraceAgent, choose, per_episode, table


class Online(TraceAgent):
    z = table(0.0, per_episode=True)
    old = per_episode(0.0)


def learn(agent: Online, S, A, R, S2, terminated, truncated):
    A2, alpha, fade = choose(agent, S2), agent.alpha, agent.gamma * agent.lam
    q, q2 = agent.Q[S, A], 0.0 if terminated else agent.Q[S2, A2]
    delta, mine = R + agent.gamma * q2 - q, agent.z[S, A]
    agent.z *= fade
    agent.z[S, A] += 1 - alpha * fade * mine
    agent.Q += alpha * (delta + q - agent.old) * agent.z
    agent.Q[S, A] -= alpha * (q - agent.old)
    agent.old = q2
    return A2
