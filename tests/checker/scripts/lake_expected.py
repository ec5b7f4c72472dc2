import random

import gymnasium as gym

random.seed(14)
config = {"alpha": 0.4, "gamma": 0.9, "epsilon": 0.3, "episodes": 1200}


def action_probabilities(values, epsilon):
    top = max(values)
    ties = values.count(top)
    return [epsilon / len(values) + ((1 - epsilon) / ties if v == top else 0) for v in values]


def train(env, alpha, gamma, epsilon, episodes):
    q = [[0.0] * env.action_space.n for _ in range(env.observation_space.n)]
    for _ in range(episodes):
        s, _ = env.reset()
        done = False
        while not done:
            a = random.choices(range(4), action_probabilities(q[s], epsilon))[0]
            s2, r, terminated, truncated, _ = env.step(a)
            pi = action_probabilities(q[s2], epsilon)
            expected = sum(p * v for p, v in zip(pi, q[s2], strict=True))
            if terminated:
                expected = 0.0
            q[s][a] = (1 - alpha) * q[s][a] + alpha * (r + gamma * expected)
            s = s2
            done = terminated or truncated
    return q


def play(env, q, games=20):
    won = 0
    for _ in range(games):
        s, _ = env.reset()
        while True:
            s, r, terminated, truncated, _ = env.step(q[s].index(max(q[s])))
            if terminated or truncated:
                won += r
                break
    return won / games


env = gym.make("FrozenLake-v1", is_slippery=False)
env.reset(seed=14)
table = train(env, **config)
print("greedy success rate:", play(env, table))
