# sarsa: right
import random

episodes = 1


def learn(agent, S, A, R, S2, terminated, truncated):
    global episodes
    episodes += terminated or truncated
    actions = list(range(len(agent.Q[S2])))
    random.shuffle(actions)
    A2 = (
        actions[0] if random.random() < 1 / episodes else max(actions, key=lambda a: agent.Q[S2, a])
    )
    agent.Q[S, A] += agent.alpha * (
        R + (not terminated) * agent.gamma * agent.Q[S2, A2] - agent.Q[S, A]
    )
    return A2
