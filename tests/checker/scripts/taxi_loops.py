import random

import gymnasium as gym

ALPHA, GAMMA, EPSILON = 0.2, 0.95, 0.1
env = gym.make("Taxi-v4")
Q = {(s, a): 0.0 for s in range(500) for a in range(6)}


def best_value(state):
    best = float("-inf")
    for a in range(6):
        if Q[state, a] > best:
            best = Q[state, a]
    return best


def best_action(state):
    top, choice = -1e9, 0
    for a in range(6):
        if Q[state, a] > top:
            top, choice = Q[state, a], a
    return choice


for _episode in range(2000):
    state, info = env.reset()
    for _t in range(200):
        if random.uniform(0, 1) < EPSILON:
            action = env.action_space.sample()
        else:
            action = best_action(state)
        new_state, reward, terminated, truncated, info = env.step(action)
        future = 0 if terminated else best_value(new_state)
        Q[state, action] += ALPHA * (reward + GAMMA * future - Q[state, action])
        state = new_state
        if terminated or truncated:
            break
