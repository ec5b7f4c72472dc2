"""A script that is being watched, from outside its process."""

import json
import math
import os
import pickle
import subprocess
import sys
import threading
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

import psutil

from tuiplay.checker.processes import MEMORY, Child, family_of, kill
from tuiplay.checker.verdict import Verdict
from tuiplay.watching.sight import Sight

MOST_OUTPUT = 64 * 2**20
"""Bytes. Beyond it the oldest are dropped."""
SLICE_SECONDS = 0.1
CHECK_SECONDS = 60


class Script:
    def __init__(
        self,
        file: str,
        arguments: Sequence[str] = (),
        table: str | None = None,
        gamma: float | None = None,
    ) -> None:
        self.file, self.arguments = file, arguments
        self.sight: Sight | None = None
        self.output = bytearray()
        self.speed, self.playing = 100.0, True
        self.held = self.asking = False
        """Whether it waits for an order, and for a line of input."""
        self.status: int | None = None
        self.trouble = ""
        self.verdict: Verdict | None = None
        self._check: Child | None = None
        self._owed, self._ticked, self._until = 0.0, time.monotonic(), 0
        options = table or "", "" if gamma is None else str(gamma)
        self._process = psutil.Popen(
            [sys.executable, "-Pum", "tuiplay.watching.child", *options, file, *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=os.environ | {"PYTHONIOENCODING": "utf-8"},
            start_new_session=True,
        )
        self._readers = [threading.Thread(target=f, daemon=True) for f in (self._hear, self._read)]
        for reader in self._readers:
            reader.start()

    def _hear(self) -> None:
        with suppress(EOFError, pickle.UnpicklingError), self._process.stdout as channel:
            while True:
                kind, what = pickle.load(channel)
                if kind in ("sight", "paused"):
                    sight, same = what
                    self.sight = (
                        replace(sight, world=self.sight.world) if same and self.sight else sight
                    )
                    self.held |= kind == "paused"
                elif kind == "input":
                    self.asking = True
                else:
                    self.trouble = what

    def _read(self) -> None:
        with self._process.stderr as printed:
            while text := printed.read1():
                self.output += text
                del self.output[:-MOST_OUTPUT]

    def _send(self, order: object) -> None:
        with suppress(OSError, ValueError):  # It has ended.
            self._process.stdin.write(json.dumps(order).encode() + b"\n")
            self._process.stdin.flush()

    def check(self) -> None:
        """Have the checker run a copy, which is given no arguments and writes to no real file."""
        if not self.arguments:
            self._check = Child(self.file, None, CHECK_SECONDS, MEMORY)
            self._check.start(heard=False)

    @property
    def checking(self) -> bool:
        return self._check is not None

    def answer(self, line: str) -> None:
        self.asking = False
        self.output += line.encode(errors="replace")
        self._send(line)

    def play(self, playing: bool) -> None:
        self.playing, self._owed, self._until = playing, float(playing), 0
        self._ticked = time.monotonic()

    def step(self) -> None:
        self.playing, self._owed, self._until = False, 1 + self._owed * (not self.playing), 0

    def finish_episode(self) -> None:
        self.play(False)
        self._until = self.sight.curve.episodes + 1 if self.sight else 1

    @property
    def idle(self) -> bool:
        paused = self.held and not (self.playing or self._until or self._owed >= 1)
        return (paused or self.status is not None) and not self.checking

    def tick(self) -> None:
        now, then = time.monotonic(), self._ticked
        if self._check and (verdict := self._check.poll()):
            self._check.close()
            self.verdict, self._check = verdict, None
        if self.status is None and (status := self._process.poll()) is not None:
            for reader in self._readers:
                reader.join(1)
            self.status, self.playing, self.asking = status, False, False
            if status and not self.trouble:
                self.trouble = f"It ended with exit status {status}."
        if not self.held or self.status is not None:
            return
        self._ticked = now
        if self.sight and self.sight.curve.episodes >= self._until:
            self._until = 0
        if self._until or (self.playing and math.isinf(self.speed)):
            due = 10**12
        else:
            if self.playing:
                self._owed += self.speed * min(now - then, max(0.5, 1 / self.speed))
            due = int(self._owed + 0.05)  # Timers run a little early too.
            self._owed -= due
        if due:
            self.held = False
            self._send([due, self._until, SLICE_SECONDS])

    def close(self) -> None:
        """End it and all that it has started."""
        if self._check:
            self._check.close()
            self._check = None
        kill(self._process, family_of(self._process))
        self._process.wait()
        with suppress(OSError):
            self._process.stdin.close()
        for reader in self._readers:
            reader.join(1)
