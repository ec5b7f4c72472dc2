import random
import statistics

import gymnasium as gym

random.seed(19)
env = gym.make("FrozenLake-v1", desc=["SFF", "FHF", "FFG"], is_slippery=False).unwrapped
env.reset(seed=19)
GAMMA = 0.9
EPS = 0.25

Q = {s: dict.fromkeys(range(4), 0.0) for s in range(9)}
Returns = {(s, a): [] for s in range(9) for a in range(4)}
pi = {s: [0.25, 0.25, 0.25, 0.25] for s in range(9)}


def run_game():
    memory = []
    s = env.reset()[0]
    finished = False
    while not finished:
        a = random.choices(range(4), pi[s])[0]
        result = env.step(a)
        memory.append({"s": s, "a": a, "r": result[1]})
        s, finished = result[0], result[2]
    return memory


def improve(s):
    top = [a for a in Q[s] if Q[s][a] == max(Q[s].values())]
    for a in range(4):
        pi[s][a] = EPS / 4 + ((1 - EPS) / len(top) if a in top else 0)


won = 0
for _game in range(1000):
    memory = run_game()
    won += memory[-1]["r"]
    G = 0
    # every-visit version
    for item in memory:
        G = item["r"] + GAMMA * G
        Returns[item["s"], item["a"]].append(G)
        Q[item["s"]][item["a"]] = statistics.fmean(Returns[item["s"], item["a"]])
        improve(item["s"])

print("won", won)
for s in Q:
    print(s, [round(v, 2) for v in Q[s].values()])
