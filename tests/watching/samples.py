"""Training scripts in several styles, and running one to a given step."""

import time
from contextlib import contextmanager

from tuiplay.watching.script import Script

ROOM = """
import random
class Room:
    MOVES = {"n": (-1, 0), "s": (1, 0), "w": (0, -1), "e": (0, 1)}
    def reset(self):
        self.at = [2, 0]
        return self.at
    def step(self, way):
        for axis, size in enumerate((3, 4)):
            self.at[axis] = max(0, min(size - 1, self.at[axis] + self.MOVES[way][axis]))
        return self.at, -1, self.at == [0, 3], {}
random.seed(1)
WAYS = ["n", "s", "w", "e"]
"""
LISTS = (
    ROOM
    + """
def train(room, episodes):
    scores = [[0.0] * 4 for _ in range(12)]
    counts = [[0] * 4 for _ in range(12)]
    for _ in range(episodes):
        row, column = room.reset()
        s, done = 4 * row + column, False
        while not done:
            a = random.randrange(4) if random.random() < 0.2 else scores[s].index(max(scores[s]))
            (row, column), r, done, _ = room.step(WAYS[a])
            s2 = 4 * row + column
            counts[s][a] += 1
            scores[s][a] += 0.3 * (r + 0.8 * max(scores[s2]) - scores[s][a])
            s = s2
    return scores
print(train(Room(), 150))
"""
)
CLIFF = """
import gymnasium as gym, numpy as np
rng, env, gamma = np.random.default_rng(0), gym.make("CliffWalking-v1"), 0.5
Q = np.zeros((48, 4))
for _ in range(150):
    s, done = env.reset()[0], False
    while not done:
        a = rng.integers(4) if rng.random() < 0.1 else Q[s].argmax()
        s2, r, done, _, _ = env.step(a)
        Q[s, a] += 0.7 * (r + 0.95 * Q[s2].max() - Q[s, a])
        s = s2
print(Q.tolist())
"""
CARDS = """
import collections, random, gymnasium as gym
class Player:
    def __init__(self):
        self.q1, self.q2 = (collections.defaultdict(float) for _ in "12")
env, player = gym.make("Blackjack-v1"), Player()
env.reset(seed=0), random.seed(0)
for _ in range(400):
    s, done = env.reset()[0], False
    while not done:
        a = random.randrange(2)
        s2, r, done, _, _ = env.step(a)
        one, other = random.sample([player.q1, player.q2], 2)
        onward = 0 if done else other[s2, max((0, 1), key=lambda b: one[s2, b])]
        one[s, a] += 0.1 * (r + onward - one[s, a])
        s = s2
"""
POLE = """
import gymnasium as gym, numpy as np
rng, env, table = np.random.default_rng(0), gym.make("CartPole-v1"), np.zeros((3, 3, 2))
env.reset(seed=0)
bins = lambda seen: tuple(int(np.digitize(x, [-0.05, 0.05])) for x in seen[2:])
for _ in range(20):
    s, done = bins(env.reset()[0]), False
    while not done:
        a = int(rng.integers(2))
        seen, r, done, _, _ = env.step(a)
        s2 = bins(seen)
        table[s][a] += 0.2 * (r + 0.9 * table[s2].max() * (not done) - table[s][a])
        s = s2
print(table.tolist())
"""


def wait(script, condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, (script.trouble, script.output)
        script.tick()
        time.sleep(0.002)


def step(script):
    steps = script.sight.steps
    script.step()
    wait(script, lambda: script.sight.steps > steps and script.held)
    return script.sight


def finish(script):
    script.speed = float("inf")
    script.play(True)
    wait(script, lambda: script.status is not None)
    return script.sight


@contextmanager
def watched(folder, text, *arguments, **options):
    (folder / "train.py").write_text(text, "utf-8")
    script = Script(str(folder / "train.py"), arguments, **options)
    try:
        script.play(False)
        wait(script, lambda: script.held or script.asking or script.status is not None)
        yield script
    finally:
        script.close()
