import argparse
import random

import gymnasium as gym

parser = argparse.ArgumentParser()
parser.add_argument("--step-size", type=float, default=0.4)
parser.add_argument("--discount", type=float, default=0.9)
args = parser.parse_args()

env = gym.make("Taxi-v4")
q = [[0.0] * 6 for _ in range(500)]


def probabilities(row, epsilon):
    ties = [value == max(row) for value in row]
    return [epsilon / 6 + (1 - epsilon) * tie / sum(ties) for tie in ties]


for episode in range(2000):
    epsilon = 1 / (1 + episode / 10)
    s, over = env.reset()[0], False
    while not over:
        a = random.choices(range(6), probabilities(q[s], epsilon))[0]
        s2, r, terminated, truncated, _ = env.step(a)
        mean = sum(p * v for p, v in zip(probabilities(q[s2], epsilon), q[s2], strict=True))
        q[s][a] += args.step_size * (r + args.discount * mean * (not terminated) - q[s][a])
        s, over = s2, terminated or truncated
