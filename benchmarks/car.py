"""SARSA on the mountain car, beside loops written for that one experiment. One core."""

import statistics
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
from numba import njit
from yardsticks import best_rate

import tuiplay

RUNS, EPISODES, MAX_STEPS, ROUNDS = 100, 500, 10_000, 7


@njit
def look(w: np.ndarray, x: float, v: float, active: np.ndarray, values: np.ndarray) -> int:
    """Find the active tiles and the actions' values, and choose greedily."""
    along, up = (x + 1.2) * (8 / 1.7), (v + 0.07) * (8 / 0.14)
    values[:] = 0
    for k in range(8):
        active[k] = 81 * k + 9 * int(along + k / 8) + int(up + 3 * k % 8 / 8)
        for action in range(3):
            values[action] += w[active[k], action]
    chosen, equal = 0, 1
    for action in (1, 2):
        if values[action] > values[chosen]:
            chosen, equal = action, 1
        elif values[action] == values[chosen]:
            equal += 1
            if np.random.random() * equal < 1:
                chosen = action
    return chosen


@njit
def with_numba() -> int:
    taken, active, following, values = 0, np.zeros(8, np.int64), np.zeros(8, np.int64), np.zeros(3)
    for _ in range(RUNS):
        w = np.zeros((8 * 81, 3))
        for _ in range(EPISODES):
            x, v, limit = 0.2 * np.random.random() - 0.6, 0.0, taken + MAX_STEPS
            action = chosen = look(w, x, v, active, values)
            while x < 0.5 and taken < limit:
                v = max(-0.07, min(0.07, v + 0.001 * (action - 1) - 0.0025 * np.cos(3 * x)))
                x, v = (-1.2, 0.0) if x + v <= -1.2 else (x + v, v)
                error = -1.0
                if x < 0.5:
                    chosen = look(w, x, v, following, values)
                    error += values[chosen]
                for k in range(8):
                    error -= w[active[k], action]
                for k in range(8):
                    w[active[k], action] += error / 16
                    active[k] = following[k]
                action, taken = chosen, taken + 1
    return taken


def ours(algo: str = "sarsa", runs: int = RUNS, **settings: object) -> Callable[[], float]:
    sizes = {"episodes": EPISODES, "runs": runs, "jobs": 1, "compiled": True}
    return lambda: tuiplay.run("mountain-car", algo, **sizes, **settings).steps


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        source, program = Path(__file__).with_name("yardstick_car.c"), Path(folder, "car")
        subprocess.run(["cc", "-O3", "-march=native", source, "-o", program, "-lm"], check=True)
        jobs = {
            "Numba yardstick": with_numba,
            "C yardstick": lambda: int(subprocess.check_output([program])),
            "SARSA": ours(),
            "Q-learning": ours("q-learning"),
            "8-step SARSA": ours("n-step-sarsa", n=8, alpha=0.3),
            "SARSA, 16 tilings": ours(tilings=16, runs=20),
            "SARSA, Fourier of order 5": ours(features="fourier", runs=4),
        }
        for work in jobs.values():
            work()
        # In turns, since the machine's speed wanders.
        rounds = [[best_rate(work, 1) for work in jobs.values()] for _ in range(ROUNDS)]
    print("| | M steps/s | × Numba loop | × C |\n|---|---|---|---|")
    for k, name in enumerate(jobs):
        numba, c = (statistics.median(each[k] / each[j] for each in rounds) for j in (0, 1))
        print(f"| {name} | {max(r[k] for r in rounds) / 1e6:.1f} | {numba:.2f} | {c:.2f} |")


if __name__ == "__main__":
    main()
