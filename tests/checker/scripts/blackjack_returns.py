from collections import defaultdict

import gymnasium as gym
import numpy as np


def generate(env, Q, epsilon):
    state, episode = env.reset()[0], []
    while True:
        probs = np.full(2, epsilon / 2)
        probs[np.argmax(Q[state])] += 1 - epsilon
        action = np.random.choice(2, p=probs)
        next_state, reward, done, _, _ = env.step(action)
        episode.append((state, action, reward))
        if done:
            return episode
        state = next_state


def control(env, episodes, discount=0.9, epsilon=0.1):
    returns_sum, returns_count = defaultdict(float), defaultdict(float)
    Q = defaultdict(lambda: np.zeros(2))
    for _ in range(episodes):
        episode = generate(env, Q, epsilon)
        for pair in {(s, a) for s, a, _ in episode}:
            first = next(i for i, step in enumerate(episode) if step[:2] == pair)
            G = sum(step[2] * discount**i for i, step in enumerate(episode[first:]))
            returns_sum[pair] += G
            returns_count[pair] += 1
            Q[pair[0]][pair[1]] = returns_sum[pair] / returns_count[pair]
    return Q


control(gym.make("Blackjack-v1"), 500_000)
