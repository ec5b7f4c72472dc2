"""The 10-armed testbed, beside loops written for that one experiment under Numba.

The loops keep what Figure 2.2 needs, the mean reward at each step, with no intervals. Each pair
is timed in turn, in CPU time on one core.
"""

import time
from collections.abc import Callable
from functools import partial

import numpy as np
from numba import njit

import tuiplay

ARMS, PULLS, RUNS = 10, 1000, 4000


@njit
def best_of(values: np.ndarray) -> int:
    chosen, highest, equal = 0, values[0], 1
    for arm in range(1, ARMS):
        if values[arm] > highest:
            chosen, highest, equal = arm, values[arm], 1
        elif values[arm] == highest:
            equal += 1
            if np.random.random() * equal < 1:
                chosen = arm
    return chosen


@njit
def epsilon_greedy(runs: int, alpha: float) -> np.ndarray:
    """With sample averages, if α is 0."""
    earned = np.zeros(PULLS)
    for _ in range(runs):
        true, q, n = np.random.randn(ARMS), np.zeros(ARMS), np.zeros(ARMS)
        for t in range(PULLS):
            arm = np.random.randint(ARMS) if np.random.random() < 0.1 else best_of(q)
            reward = true[arm] + np.random.randn()
            n[arm] += 1
            q[arm] += alpha * (reward - q[arm]) if alpha else (reward - q[arm]) / n[arm]
            earned[t] += reward
    return earned / runs


@njit
def ucb(runs: int) -> np.ndarray:
    earned, bounds = np.zeros(PULLS), np.zeros(ARMS)
    for _ in range(runs):
        true, q, n = np.random.randn(ARMS), np.zeros(ARMS), np.zeros(ARMS)
        for t in range(PULLS):
            log_t = np.log(t + 1)
            for a in range(ARMS):
                bounds[a] = q[a] + 2 * np.sqrt(log_t / n[a]) if n[a] else np.inf
            arm = best_of(bounds)
            reward = true[arm] + np.random.randn()
            n[arm] += 1
            q[arm] += (reward - q[arm]) / n[arm]
            earned[t] += reward
    return earned / runs


@njit
def gradient(runs: int) -> np.ndarray:
    earned, weights = np.zeros(PULLS), np.zeros(ARMS)
    for _ in range(runs):
        true, h, mean = np.random.randn(ARMS), np.zeros(ARMS), 0.0
        for t in range(PULLS):
            total = 0.0
            for a in range(ARMS):
                weights[a] = np.exp(h[a])
                total += weights[a]
            arm, draw = 0, np.random.random() * total - weights[0]
            while draw >= 0 and arm < ARMS - 1:
                arm += 1
                draw -= weights[arm]
            reward = true[arm] + np.random.randn()
            mean += (reward - mean) / (t + 1)
            for a in range(ARMS):
                h[a] += 0.1 * (reward - mean) * ((a == arm) - weights[a] / total)
            earned[t] += reward
    return earned / runs


LOOPS: dict[str, Callable[[int], np.ndarray]] = {
    "sample-average": lambda runs: epsilon_greedy(runs, 0.0),
    "constant-alpha": lambda runs: epsilon_greedy(runs, 0.1),
    "ucb": ucb,
    "gradient-bandit": gradient,
}


def rate(work: Callable[..., object]) -> float:
    begun = time.process_time()
    work(runs=RUNS)
    return RUNS * PULLS / (time.process_time() - begun) / 1e6


def main() -> None:
    print('| M pulls/s | Numba loop | `run` | × | `keep="curves"` | × |\n|---|---|---|---|---|---|')
    for algo, loop in LOOPS.items():
        run = partial(tuiplay.run, "bandit", algo, steps=PULLS, jobs=1, compiled=True)
        ways = loop, run, partial(run, keep="curves")
        theirs, *ours = np.max([[rate(way) for way in ways] for _ in range(7)], axis=0)
        figures = "".join(f" {each:.1f} | {each / theirs:.2f} |" for each in ours)
        print(f"| {algo} | {theirs:.1f} |{figures}")


if __name__ == "__main__":
    main()
