"""What it costs to load a user's model, and to sweep many combinations. CPU seconds."""

import time
from collections.abc import Callable
from functools import partial

import numpy as np
from scipy import sparse

import tuiplay


def seconds(work: Callable[[], object]) -> float:
    begun = time.process_time()
    work()
    return time.process_time() - begun


def models() -> None:
    """Three actions, each with three random outcomes."""
    print("| States | from_arrays | from_table |\n|---|---|---|")
    for n in (1000, 10_000, 100_000):
        following = np.random.default_rng(0).integers(n, size=(3, n, 3))
        rows, thirds = np.repeat(np.arange(n), 3), np.full(3 * n, 1 / 3)
        P = [sparse.csr_array((thirds, (rows, each.ravel())), (n, n)) for each in following]
        table = [
            [[(1 / 3, t, 1.0, False) for t in outcomes] for outcomes in row]
            for row in following.transpose(1, 0, 2).tolist()
        ]
        loads = partial(tuiplay.from_arrays, P, np.ones(n)), partial(tuiplay.from_table, table)
        print(f"| {n:,} | {seconds(loads[0]):.2f} | {seconds(loads[1]):.2f} |")


def sweeps() -> None:
    """Four runs of 20 episodes on the cliff."""
    print("\n| Combinations | sweep |\n|---|---|")
    sweep = partial(tuiplay.sweep, alpha="0.01:1:0.01", episodes=20, runs=4, compiled=True)
    sweep()
    for values in (10, 100):
        epsilon = np.linspace(0, 0.5, values)
        print(f"| {100 * values:,} | {seconds(partial(sweep, epsilon=epsilon)):.1f} |")


if __name__ == "__main__":
    tuiplay.from_arrays([[[1]]], [1])
    models()
    sweeps()
