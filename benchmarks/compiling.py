"""How often the engine compiles, and whether it chooses well between that and interpreting."""

import os
import subprocess
import sys
import tempfile
from contextlib import suppress
from itertools import product

import tuiplay
from tuiplay import worlds
from tuiplay.engine.algorithms import NAMES
from tuiplay.engine.compile import kernels

SCHEDULES = [
    {},
    *({"epsilon_schedule": name} for name in ("inverse", "linear", "exponential", "visits")),
    {"alpha_schedule": "visits"},
    {"exploration": "softmax"},
]
JOBS = [
    *({"runs": runs} for runs in (1, 6, 15, 40, 80, 300)),
    *({"world": "maze", "episodes": episodes} for episodes in (2000, 15_000, 80_000)),
    {"world": "frozen-lake", "algo": "dyna-q", "runs": 4},
    {"world": "windy", "algo": "sarsa-lambda", "runs": 3},
]
TIMED = """
import time, tuiplay
from tuiplay.experiments import api
begun = time.perf_counter()
tuiplay.run(**{job}, compiled={mode})
print(time.perf_counter() - begun)
"""


def tour() -> None:
    """Every algorithm in every world under every schedule, in a job and live as on a screen."""
    real, kernels._compile = kernels._compile, lambda *_: None
    for algo, world, schedule in product(NAMES, worlds.NAMES, SCHEDULES):
        with suppress(ValueError):  # The algorithm has no such setting.
            tuiplay.run(world, algo, episodes=1, max_steps=1, compiled=True, **schedule)
            tuiplay.Simulation(world, algo, **schedule).learner.prepare_compiled()
            while kernels.busy():
                pass
    print(f"A tour compiles {len(kernels._kernels) / len(NAMES):.1f} kernels an algorithm.\n")
    kernels._compile = real


def seconds(job: dict, mode: bool | None, cache: str) -> float:
    done = subprocess.run(
        [sys.executable, "-c", TIMED.format(job=job, mode=mode)],
        env=os.environ | {"NUMBA_CACHE_DIR": cache},
        capture_output=True,
        check=True,
    )
    return float(done.stdout)


def turn(job: dict) -> list[float]:
    """Interpreted; compiled and left to choose, with an empty cache; those two with a full one."""
    with tempfile.TemporaryDirectory() as a, tempfile.TemporaryDirectory() as b:
        ways = (False, a), (True, a), (None, b), (True, a), (None, a)
        return [seconds(job, *each) for each in ways]


def choices() -> None:
    print("| job | interpreted, s | first time, s | × the better | again, s | × the better |")
    print("|---|---|---|---|---|---|")
    for job in JOBS:
        turns = [turn(job) for _ in range(3)]
        slow, cold, chosen, warm, again = map(min, zip(*turns, strict=True))
        name = ", ".join(f"{key} {value}" for key, value in job.items())
        print(
            f"| {name} | {slow:.2f} | {chosen:.2f} | {chosen / min(slow, cold):.2f} "
            f"| {again:.2f} | {again / min(slow, warm):.2f} |",
            flush=True,
        )


if __name__ == "__main__":
    tour()
    choices()
