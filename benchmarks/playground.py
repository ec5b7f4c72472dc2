"""The real playground in a pseudo-terminal: start-up, key to screen, CPU, rate and memory."""

import compileall
import os
import pty
import select
import statistics
import subprocess
import sys
import tempfile
import termios
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil
from engine import maze, rate

import tuiplay
from tuiplay.worlds.mazes import random_maze

EMPTY_APP = """
import numpy
from textual.app import App
from textual.widgets import Static
class Empty(App):
    def compose(self):
        yield Static("Settings")
Empty().run()
"""
PLAYGROUND = ("-m", "tuiplay")


class Terminal:
    def __init__(self, process: subprocess.Popen[bytes], screen: int) -> None:
        self.process, self.screen = psutil.Process(process.pid), screen

    def wait(self, seconds: float, text: str | None = None) -> float:
        """Read for that long, or until the text shows. Returns the time that it took."""
        begun, seen = time.perf_counter(), b""
        while (left := begun + seconds - time.perf_counter()) > 0:
            if select.select([self.screen], [], [], left)[0]:
                seen = seen[-100:] + os.read(self.screen, 2**16)
                if text and text.encode() in seen:
                    return time.perf_counter() - begun
        if text:
            raise TimeoutError(f"{text!r} never appeared")
        return seconds

    def press(self, keys: str, seconds: float = 0.3, text: str | None = None) -> float:
        os.write(self.screen, keys.encode())
        return self.wait(seconds, text)

    def latency(self) -> float:
        """The median milliseconds for a key that repaints the whole board."""
        times = []
        for _ in range(20):
            for key, text in (("V", "error"), ("v", "on-policy")):
                times.append(self.press(key, 10, text))
                self.wait(0.113)
        return 1e3 * statistics.median(times)

    def cpu(self) -> float:
        self.process.cpu_percent()
        self.wait(5)
        return self.process.cpu_percent()


@contextmanager
def terminal(
    size: tuple[int, int], folder: str, *arguments: str, **variables: str
) -> Iterator[Terminal]:
    screen, device = pty.openpty()
    termios.tcsetwinsize(device, size[::-1])
    environment = os.environ | {"COLORTERM": "truecolor", "TERM": "xterm-256color"} | variables
    environment["XDG_STATE_HOME"] = folder  # Leave the user's own sessions alone.
    streams = {"stdin": device, "stdout": device, "stderr": device}
    with subprocess.Popen(
        [sys.executable, *arguments], cwd=folder, env=environment, **streams
    ) as process:
        try:
            yield Terminal(process, screen)
        finally:
            process.kill()
    os.close(screen)
    os.close(device)


def first_frame(size: tuple[int, int], folder: str, *arguments: str) -> float:
    with terminal(size, folder, *arguments, NUMBA_CACHE_DIR=tempfile.mkdtemp(dir=folder)) as shown:
        return shown.wait(20, "Settings")


def measure(size: tuple[int, int], world: str, headless: float) -> dict[str, str]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "maze.txt").write_text("\n".join(random_maze(100, 100, 0)))
        command = (*PLAYGROUND, "--world", world)
        # Taken in turns, so that a busy moment of the machine falls on both.
        pairs = [
            [first_frame(size, folder, *c) for c in (command, ("-c", EMPTY_APP))] for _ in range(11)
        ]
        own, empty = map(statistics.median, zip(*pairs, strict=True))
        found = {"first frame": f"{own:.2f} s, {own / empty:.2f} × an empty app"}
        with terminal(size, folder, *command, NUMBA_CACHE_DIR=folder) as shown:
            shown.wait(3)
            found["CPU, animating"] = f"{shown.cpu():.0f}%"
            found["key to screen, animating"] = f"{shown.latency():.0f} ms"
            shown.press(" ", 2)
            found["CPU, paused"] = f"{shown.cpu():.1f}%"
            found["key to screen, paused"] = f"{shown.latency():.0f} ms"
            shown.press("f", 5, "compiling")
            found["key to screen, while compiling"] = f"{shown.latency():.0f} ms"
            shown.wait(15)
            found["key to screen, flat out"] = f"{shown.latency():.0f} ms"
            early, seconds = shown.process.memory_info().rss, shown.press("r", 30)
            for keys in " S\r":
                shown.press(keys, 1)
            steps = tuiplay.Simulation.load(Path(folder, "learner.tuiplay")).steps / seconds
            found["flat out"] = f"{steps / 1e6:.0f} M steps/s, {steps / headless:.2f} × headless"
            found["memory, before and after 30 s more"] = (
                f"{early >> 20}, {shown.process.memory_info().rss >> 20} MB"
            )
    return found


def crowd() -> float:
    """Seconds for Compare to lay 1,000 seeds behind its curves, once compiled."""
    with tempfile.TemporaryDirectory() as folder, terminal((80, 24), folder, *PLAYGROUND) as shown:
        shown.wait(2)
        shown.press("2", 4)
        shown.press("m", 60, "80% b")
        shown.press("m", 1)
        return shown.press("m", 60, "80% b")


if __name__ == "__main__":
    compileall.compile_dir(Path(tuiplay.__file__).parent, quiet=1)  # As any installer does.
    cliff, large = (
        rate("cliff", "sarsa", episodes=500, runs=5000),
        rate(maze(100), "sarsa", episodes=20_000, runs=1),
    )
    columns = {
        "cliff, 80×24": measure((80, 24), "cliff", cliff),
        "cliff, 160×48": measure((160, 48), "cliff", cliff),
        "100×100 maze, 160×48": measure((160, 48), "maze.txt", large),
    }
    print("| | " + " | ".join(columns) + " |\n|---|---|---|---|")
    for row in columns["cliff, 80×24"]:
        print(f"| {row} | " + " | ".join(column[row] for column in columns.values()) + " |")
    print(f"\n1,000 seeds in Compare: {crowd():.2f} s")
