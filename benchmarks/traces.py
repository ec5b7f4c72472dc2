"""SARSA(λ) on the mountain car, beside a loop that keeps a trace for every weight, as the book's
pseudocode does. In steps per CPU second on one core."""

import math
from functools import partial

import numpy as np
from numba import njit
from prediction import rate

import tuiplay

STEPS, ALPHA, REPEATS = 200_000, 0.5, 3


@njit
def activate(active: np.ndarray, x: float, v: float, tiles: int) -> None:
    for k in range(8):
        across, up = (x + 1.2) / 1.7001 * tiles + k / 8, (v + 0.07) / 0.1401 * tiles + 3 * k % 8 / 8
        active[k] = (k * (tiles + 1) + int(across)) * (tiles + 1) + int(up)


@njit
def whole_vectors(lam: float, tiles: int) -> int:
    w = np.zeros((3, 8 * (tiles + 1) ** 2))
    z, active, q = np.zeros_like(w), np.zeros(8, np.int64), np.zeros(3)
    x, v, action, flat_w, flat_z = -0.5, 0.0, 0, w.ravel(), z.ravel()
    activate(active, x, v, tiles)
    for _ in range(STEPS):
        delta = -1.0
        for i in active:
            delta, z[action, i] = delta - w[action, i], 1.0
        v = min(max(v + 0.001 * (action - 1) - 0.0025 * math.cos(3 * x), -0.07), 0.07)
        x, v = max(x + v, -1.2), v * (x + v > -1.2)
        ended = x >= 0.5
        if ended:
            x, v = np.random.uniform(-0.6, -0.4), 0.0
        activate(active, x, v, tiles)
        q[:] = 0
        for i in active:
            for each in range(3):
                q[each] += w[each, i]
        action = int(q.argmax())
        step, decay = ALPHA / 8 * (delta + q[action] * (not ended)), lam * (not ended)
        for i in range(len(flat_w)):
            flat_w[i] += step * flat_z[i]
            flat_z[i] = decay * flat_z[i] if flat_z[i] > 1e-9 else 0.0
    return STEPS


def ours(lam: float, tiles: int) -> int:
    settings = {"lam": lam, "tiles": tiles, "alpha": ALPHA, "steps": STEPS}
    return tuiplay.run(
        "mountain-car", "sarsa-lambda", jobs=1, compiled=True, keep="summary", **settings
    ).steps


def main() -> None:
    print("| λ | Weights | tuiplay, M steps/s | Every weight | × |\n|---|---|---|---|---|")
    for lam, tiles in (0.5, 8), (0.9, 8), (0.99, 8), (0.9, 32):
        pair = partial(ours, lam, tiles), partial(whole_vectors, lam, tiles)
        a, b = np.max([[rate(work) for work in pair] for _ in range(REPEATS)], axis=0)
        print(
            f"| {lam} | {24 * (tiles + 1) ** 2:,} | {a / 1e6:.2f} | {b / 1e6:.2f} | {a / b:.1f} |"
        )


if __name__ == "__main__":
    main()
