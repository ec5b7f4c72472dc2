"""Training loops with `tuiplay.watch`, beside the same loops without it.

Each is a whole program, from start-up to its last picture, that writes to a pseudo-terminal of
120 × 40. Times are CPU seconds, the best of three. It needs Linux or macOS.
"""

import os
import subprocess
import sys
from contextlib import suppress

PROGRAM = """
import collections, random, numpy as np
{setup}
if {watched}:
    import tuiplay
    env = tuiplay.watch(env)
alpha, gamma, epsilon = 0.1, 0.99, 0.1
random.seed(0), env.reset(seed=0)
for episode in range({episodes}):
    s, done = state(env.reset()[0]), False
    while not done:
        row = Q[s]
        a = random.randrange(len(row)) if random.random() < epsilon else greedy(row)
        seen, reward, terminated, truncated, _ = env.step(a)
        s = state(seen)
        row[a] += alpha * (reward + gamma * max(Q[s]) * (not terminated) - row[a])
        done = terminated or truncated
"""
GYM = """
import gymnasium
env, Q, state, greedy = gymnasium.make("{}"), {}, {}, lambda row: int(row.argmax())
"""
YARD = """
class Yard:
    def reset(self, seed=None):
        self.row, self.column = 4, 0
        return 20, {}
    def step(self, action):
        down, right = ((-1, 0), (1, 0), (0, -1), (0, 1))[action]
        self.row = min(4, max(0, self.row + down))
        self.column = min(4, max(0, self.column + right))
        return 5 * self.row + self.column, -1, (self.row, self.column) == (0, 4), False, {}
env, Q, state = Yard(), [[0.0] * 4 for _ in range(25)], int
greedy = lambda row: row.index(max(row))
"""
DICT = "collections.defaultdict(lambda: np.zeros(2))"
BINS = "lambda seen: tuple((seen * (1, 2, 20, 2)).astype(int).tolist())"
LOOPS = {
    "CliffWalking": (GYM.format("CliffWalking-v1", "np.zeros((48, 4))", "int"), 500, 10_000),
    "Taxi": (GYM.format("Taxi-v4", "np.zeros((500, 6))", "int"), 300, 3000),
    "Blackjack, a dict": (GYM.format("Blackjack-v1", DICT, "tuple"), 5000, 20_000),
    "CartPole, in bins": (GYM.format("CartPole-v1", DICT, BINS), 500, 1500),
    "a light class, lists": (YARD, 10_000, 150_000),
}


def seconds(program: str) -> float:
    ours, theirs = os.openpty()
    settings = os.environ | {"TERM": "xterm-256color", "COLUMNS": "120", "LINES": "40"}
    before = sum(os.times()[2:4])
    with subprocess.Popen([sys.executable, "-c", program], stdout=theirs, env=settings) as process:
        os.close(theirs)
        with suppress(OSError):  # Linux says so when the other end has closed.
            while os.read(ours, 2**16):
                pass
    os.close(ours)
    if process.returncode:
        sys.exit("The loop failed.")
    return sum(os.times()[2:4]) - before


def main() -> None:
    print(f"{'':22}{'episodes':>9}{'bare':>7}{'watched':>9}{'ratio':>7}")
    for name, (setup, *lengths) in LOOPS.items():
        for episodes in lengths if not sys.argv[1:] or sys.argv[1] in name else ():
            pair = [PROGRAM.format(setup=setup, episodes=episodes, watched=k) for k in (0, 1)]
            times = [seconds(each) for each in pair * 3]
            bare, watched = min(times[::2]), min(times[1::2])
            print(
                f"{name:22}{episodes:9,}{bare:7.2f}{watched:9.2f}{watched / bare:7.2f}", flush=True
            )


if __name__ == "__main__":
    main()
