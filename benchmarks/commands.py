"""Whole commands: wall time and peak memory, with an empty compiler cache and a warm one."""

import compileall
import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from yardsticks import with_numba

import tuiplay
from tuiplay.experiments import FIGURES
from tuiplay.worlds.mazes import random_maze

# A child's peak memory starts from its parent's, so a small go-between does the measuring.
MEASURE = """
import resource, subprocess, sys, time
begun = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(time.perf_counter() - begun, peak, file=sys.stderr)
"""
COMMANDS = [
    "--help",
    "list",
    "run",
    "solve",
    "run --runs 2000",
    "run --runs 20000",
    "run --runs 200000",
    "run --runs 10 --episodes 1000000 --keep summary",
    "run --runs 200 --keep runs --out runs.csv",
    "run --algo sarsa --algo q-learning --runs 100 --plot slide.png",
    "run --world gym:Taxi-v4 --algo n-step-sarsa --n 1:8 --alpha 0.1:0.9:0.2 --runs 20",
    "run --world million.txt --episodes 100",
    "solve --world million.txt",
    "check mine.py --against sarsa",
    "run --algo mine.py --runs 2000",
    *(f"reproduce {name}" for name in FIGURES if name != "figure-6.3"),
]


def measure(command: str, folder: str, cache: str) -> tuple[float, float, bytes]:
    """Seconds, megabytes and the output."""
    words = [sys.executable, "-m", "tuiplay", *command.split()]
    environment = os.environ | {"NUMBA_CACHE_DIR": cache}
    done = subprocess.run(
        [sys.executable, "-S", "-c", MEASURE, *words],
        capture_output=True,
        cwd=folder,
        env=environment,
        check=True,
    )
    seconds, kilobytes = map(float, done.stderr.split()[-2:])
    return seconds, kilobytes / 1024, done.stdout


if __name__ == "__main__":
    compileall.compile_dir(Path(tuiplay.__file__).parent, quiet=1)  # As any installer does.
    print("| tuiplay … | first time, s | again, s | MB |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "million.txt").write_text("\n".join(random_maze(1000, 1000, 0)))
        measure("new mine.py", folder, folder)
        for number, command in enumerate(COMMANDS):
            (cold, _, _), (warm, memory, _) = (
                measure(command, folder, f"{folder}/{number}") for _ in range(2)
            )
            print(f"| `{command}` | {cold:.2f} | {warm:.2f} | {memory:.0f} |", flush=True)
        numba = with_numba()
        seconds, memory, output = measure("reproduce figure-6.3 --json", folder, f"{folder}/full")
    steps = sum(result["steps"] for result in json.loads(output)["results"])
    print(
        f"\nfigure-6.3, first time: {steps / 1e9:.1f} billion steps in {seconds:.0f} s and "
        f"{memory:.0f} MB, {steps / seconds / numba:.1f} × the Numba yardstick"
    )
