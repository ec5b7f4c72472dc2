import gymnasium as gym
import numpy as np

ALPHA, GAMMA, LAMBDA = 0.1, 0.98, 0.9
EPISODES = 2000
rng = np.random.default_rng(8)


def choose(q_values, eps):
    if rng.random() < eps:
        return int(rng.integers(4))
    return int(rng.choice(np.where(q_values == q_values.max())[0]))


def sarsa_lambda(env):
    Q = np.zeros((16, 4))
    E = np.zeros((16, 4))
    wins = []
    for k in range(EPISODES):
        eps = max(0.02, 0.5 - k / 3000)
        s, _ = env.reset()
        a = choose(Q[s], eps)
        terminated = truncated = False
        while not (terminated or truncated):
            s_, r, terminated, truncated, _ = env.step(a)
            a_ = choose(Q[s_], eps)
            delta = r + GAMMA * Q[s_, a_] * (1 - terminated) - Q[s, a]
            E[s, a] += 1
            Q += ALPHA * delta * E
            E *= GAMMA * LAMBDA
            s, a = s_, a_
        wins.append(r)
    return Q, wins


lake = gym.make("FrozenLake-v1", is_slippery=True)
lake.reset(seed=8)
Q, wins = sarsa_lambda(lake)
print("success over the last 500:", np.mean(wins[-500:]))
print(Q.max(axis=1).reshape(4, 4).round(3))
