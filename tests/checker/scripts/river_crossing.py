"""Comparing against a random baseline on my own river crossing problem."""

import json
import random
from types import SimpleNamespace

cfg = SimpleNamespace(**json.loads('{"lr": 0.3, "gamma": 0.9, "eps": 0.4, "episodes": 500}'))
R = random.Random(19)


class River:
    """Six stones. A hop goes one forward; a leap goes two but may end in the water."""

    def reset(self):
        self.stone, self.turns = 0, 0
        return "stone0"

    def legal(self):
        return ["hop", "leap"] + (["back"] if self.stone else [])

    def step(self, move):
        self.turns += 1
        if move == "leap" and R.random() < 0.25:
            return "water", -6, True, {}
        self.stone += {"hop": 1, "leap": 2, "back": -1}[move]
        if self.stone >= 6:
            return "bank", 10, True, {}
        if self.turns == 12:
            return f"stone{self.stone}", -1, True, {"TimeLimit.truncated": True}
        return f"stone{self.stone}", -1, False, {}


def simulate(river, chooser, on_step=None):
    s, done, total = river.reset(), False, 0
    while not done:
        move = chooser(s, river.legal())
        s2, r, done, info = river.step(move)
        if on_step:
            on_step(s, move, r, s2, done and not info.get("TimeLimit.truncated"), river.legal())
        s, total = s2, total + r
    return total


memory = {}


def q(s, move):
    return memory.setdefault(f"{s}|{move}", 0.0)


def eps_greedy(s, options):
    return R.choice(options) if R.random() < cfg.eps else max(options, key=lambda m: q(s, m))


def td_update(s, move, r, s2, absorbing, options):
    guess = r if absorbing else r + cfg.gamma * max(q(s2, m) for m in options)
    error = q(s, move) - guess
    memory[f"{s}|{move}"] -= cfg.lr * error


river = River()
print("random:", sum(simulate(river, lambda s, o: R.choice(o)) for _ in range(100)) / 100)
scores = []
for _ in range(cfg.episodes):
    scores.append(simulate(river, eps_greedy, td_update))
    cfg.eps = max(0.05, cfg.eps * 0.995)
    cfg.lr = max(0.03, cfg.lr * 0.995)
print("learned:", sum(scores[-100:]) / 100)
print(json.dumps({k: round(v, 2) for k, v in sorted(memory.items())}))
