"""The cores and memory that this process may use: the machine's, or less in a container."""

import math
import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

MEMBERSHIP = Path("/proc/self/cgroup")
GROUPS = Path("/sys/fs/cgroup")


def cores() -> int:
    count = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    shares = [*_limits("", "cpu.max"), *_limits("cpu", "cpu.cfs_quota_us", "cpu.cfs_period_us")]
    return min([count or 1, *(math.ceil(quota / period) for quota, period in shares)])


def memory() -> int:
    """In bytes."""
    if sys.platform == "win32":
        import psutil

        return int(psutil.virtual_memory().total)
    limits = [*_limits("", "memory.max"), *_limits("memory", "memory.limit_in_bytes")]
    installed = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    return min([installed, *(limit for (limit,) in limits)])


def _limits(controller: str, *files: str) -> Iterator[list[int]]:
    """The numbers in these files, for our Linux control group and each one above it.

    Version 1 has a tree for each controller. Version 2 has one tree, with no name.
    """
    with suppress(OSError):
        for line in MEMBERSHIP.read_text("utf-8", "surrogateescape").splitlines():
            _, controllers, group = line.split(":", 2)
            if controller in controllers.split(","):
                own = Path(group.lstrip("/"))
                for level in (own, *own.parents):  # A container may see its own group as the top.
                    with suppress(OSError, ValueError):  # "max" and -1 both mean no limit.
                        texts = [(GROUPS / controller / level / f).read_text() for f in files]
                        numbers = [int(word) for word in " ".join(texts).split()]
                        if min(numbers) > 0:
                            yield numbers
