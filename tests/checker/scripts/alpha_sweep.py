from functools import partial
from itertools import count

import gymnasium as gym
import matplotlib.pyplot as plt
import numpy as np


def soft_policy(Q, eps, s):
    p = np.ones(Q.shape[1]) * eps / Q.shape[1]
    p[Q[s].argmax()] += 1.0 - eps
    return p


def expected_sarsa(env, alpha, gamma=0.95, eps=0.2, n_episodes=150):
    Q = np.zeros((env.observation_space.n, env.action_space.n))
    pi = partial(soft_policy, Q, eps)
    stats = {"reward": np.zeros(n_episodes), "length": np.zeros(n_episodes)}
    for ep in range(n_episodes):
        s, _ = env.reset()
        for t in count(1):
            probs = pi(s)
            a = np.random.choice(len(probs), p=probs)
            s_prime, r, terminated, truncated, _ = env.step(a)
            stats["reward"][ep] += r
            stats["length"][ep] = t
            v_prime = 0.0 if terminated else np.dot(probs, Q[s_prime])
            Q[s][a] += alpha * (r + gamma * v_prime - Q[s][a])
            if terminated or truncated:
                break
            s = s_prime
    return Q, stats


np.random.seed(14)
results = {
    alpha: expected_sarsa(gym.make("CliffWalking-v1", max_episode_steps=250), alpha)[1]
    for alpha in (0.3, 0.7)
}
for alpha, stats in results.items():
    print(f"alpha={alpha}: {stats['reward'][-50:].mean():.1f}")
    plt.plot(stats["length"], label=rf"$\alpha$={alpha}")
plt.legend()
plt.tight_layout()
plt.show()
