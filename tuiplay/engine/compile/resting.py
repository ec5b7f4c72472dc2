"""Compiling is mostly Python, so in the background it would halve the speed of the screen."""

import time

_until = 0.0


def hold_back(seconds: float) -> None:
    """Have any compilation rest for so long, from its next stage."""
    global _until
    _until = time.monotonic() + seconds


def rest() -> None:
    if (left := _until - time.monotonic()) > 0:
        time.sleep(left)
