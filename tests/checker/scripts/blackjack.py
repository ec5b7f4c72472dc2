# On-policy first-visit MC control, section 5.4
import random
from collections import defaultdict

import gymnasium as gym
import numpy as np


def generate_episode(env, Q, epsilon):
    episode = []
    state, _ = env.reset()
    while True:
        probs = np.full(2, epsilon / 2)
        probs[np.argmax(Q[state])] += 1 - epsilon
        action = random.choices([0, 1], weights=probs)[0]
        next_state, reward, terminated, truncated, _ = env.step(action)
        episode.append((state, action, reward))
        if terminated or truncated:
            return episode
        state = next_state


def mc_control(env, n_episodes, gamma=1.0, epsilon=0.15):
    Q = defaultdict(lambda: np.zeros(2))
    N = defaultdict(lambda: np.zeros(2))
    for _ in range(n_episodes):
        episode = generate_episode(env, Q, epsilon)
        pairs = [(s, a) for s, a, _ in episode]
        G = 0.0
        for t in reversed(range(len(episode))):
            s, a, r = episode[t]
            G = gamma * G + r
            if (s, a) not in pairs[:t]:
                N[s][a] += 1
                Q[s][a] += (G - Q[s][a]) / N[s][a]
    return Q


random.seed(21)
env = gym.make("Blackjack-v1", sab=True)
env.reset(seed=21)
Q = mc_control(env, 15000)
for total in range(21, 11, -1):
    print(total, "".join("SH"[np.argmax(Q[total, dealer, 0])] for dealer in range(1, 11)))
