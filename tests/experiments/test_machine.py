import os
import sys
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest

import tuiplay
from tuiplay.experiments import machine

GB = 10**9
V1 = "4:memory:/docker/abc\n2:cpu,cpuacct:/docker/abc\n0::/"
linux = pytest.mark.skipif(sys.platform != "linux", reason="control groups are Linux's")


@pytest.fixture
def container(monkeypatch):
    monkeypatch.setattr(machine, "MEMBERSHIP", Path("membership"))
    monkeypatch.setattr(machine, "GROUPS", Path("groups"))
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64))
    monkeypatch.setattr(os, "sysconf", {"SC_PAGE_SIZE": 1000, "SC_PHYS_PAGES": 256 * 10**6}.get)

    def make(membership, files):
        if membership:
            machine.MEMBERSHIP.write_text(membership)
        for name, text in files.items():
            (machine.GROUPS / name).parent.mkdir(parents=True, exist_ok=True)
            (machine.GROUPS / name).write_text(f"{text}\n")

    return make


def v1(quota, memory):
    cpu = {"cpu/cpu.cfs_quota_us": quota, "cpu/cpu.cfs_period_us": 100_000}
    return cpu | {"memory/memory.limit_in_bytes": memory}


@linux
@pytest.mark.parametrize(
    ("membership", "files", "cores", "gigabytes"),
    [
        (None, {}, 64, 256),
        ("0::/", {"cpu.max": "max 100000", "memory.max": "max"}, 64, 256),
        ("0::/", {"cpu.max": "150000 100000", "memory.max": 2 * GB}, 2, 2),
        ("0::/", {"cpu.max": "9000000 100000", "memory.max": 999 * GB}, 64, 256),
        ("0::/a/b", {"a/b/cpu.max": "1000 100000", "a/b/memory.max": 5 * GB}, 1, 5),
        ("0::/a/b", {"a/memory.max": 3 * GB, "a/b/memory.max": "max", "c/memory.max": 1}, 64, 3),
        (V1, v1(400_000, GB), 4, 1),
        (V1, v1(-1, 2**63 - 4096), 64, 256),
    ],
)
def test_limits(container, membership, files, cores, gigabytes):
    container(membership, files)
    assert (machine.cores(), machine.memory()) == (cores, gigabytes * GB)


@linux
def test_a_job_too_large_for_the_container_is_refused(container):
    container("0::/", {"memory.max": GB // 10})
    with pytest.raises(ValueError, match=r"has 0\.1 GB"):
        tuiplay.run(runs=20_000)


def test_memory_on_windows(monkeypatch):
    monkeypatch.setattr(machine, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=3 * GB))
    assert machine.memory() == 3 * GB
