"""Shapes that nothing was tuned to, at their usual size and ten times it, through each interface.

Every figure is the CPU time of a whole process, in seconds. Name shapes to time only those.
"""

import compileall
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from playground import PLAYGROUND, terminal

import tuiplay
from tuiplay.worlds.mazes import random_maze

# A world and its settings, where `k` is 1 or 10.
SHAPES = {
    "no grid": lambda k: {"world": "gambler,goal=" + str(30 * k), "algo": "sarsa", "runs": 20},
    "many actions": lambda k: {"world": f"bandit,arms={100 * k}", "algo": "ucb", "runs": 100},
    "long episodes": lambda k: {"world": f"maze{k}.txt", "algo": "monte-carlo", "episodes": 100},
    "many features": lambda k: {
        "world": "mountain-car",
        "features": "fourier",
        "order": 3 if k == 1 else 12,
        "episodes": 20,
    },
}


def seconds(folder: str, *arguments: str) -> float:
    def spent() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before = spent()
    command = ["env", f"NUMBA_CACHE_DIR={folder}", sys.executable, *arguments]
    subprocess.run(command, cwd=folder, check=True, capture_output=True, timeout=600)
    return spent() - before


def flags(given: dict[str, object]) -> list[str]:
    return [f"--{name}={value}" for name, value in given.items()]


def row(given: dict[str, object]) -> str:
    with tempfile.TemporaryDirectory() as folder:
        for k, side in ((1, 100), (10, 316)):
            Path(folder, f"maze{k}.txt").write_text("\n".join(random_maze(side, side, 0)))
        times = [seconds(folder, *PLAYGROUND, "run", *flags(given)) for _ in range(2)]
        times.append(seconds(folder, "-c", f"import tuiplay; tuiplay.run(**{given})"))
        live = flags({k: v for k, v in given.items() if k not in ("runs", "episodes")})
        with terminal((160, 48), folder, *PLAYGROUND, *live, NUMBA_CACHE_DIR=folder) as shown:
            shown.wait(60, "Settings")
            times.append(sum(shown.process.cpu_times()[:2]))
            shown.wait(5)
            return " | ".join([*(f"{each:.2f}" for each in times), f"{shown.cpu():.0f}%"])


if __name__ == "__main__":
    compileall.compile_dir(Path(tuiplay.__file__).parent, quiet=1)  # As any installer does.
    print("| Shape | `run`, first | `run`, second | Python, third | first frame | animating |")
    print("|---" * 6 + "|")
    for name in sys.argv[1:] or SHAPES:
        for k in (1, 10):
            print(f"| {name}, ×{k} | {row(SHAPES[name](k))} |", flush=True)
