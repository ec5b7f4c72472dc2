"""The estimate that decides whether compiling pays, against a clock that the test sets."""

from collections import defaultdict
from functools import partial
from types import SimpleNamespace

from pytest import approx

import tuiplay
from tuiplay.engine.compile import kernels
from tuiplay.engine.compile.kernels import COMPILE_SECONDS
from tuiplay.engine.core.loop import advance
from tuiplay.simulation import pace


def estimates(monkeypatch, share_at, seconds):
    clock = SimpleNamespace(perf_counter=lambda: 0.0)
    monkeypatch.setattr(pace, "time", clock)
    job, found = pace.Pace(), []
    for tick in range(1, round(100 * seconds) + 1):
        clock.perf_counter = lambda now=tick / 100: now
        found.append(job.time_left(share_at(tick / 100)))
    return found


def test_a_long_job_is_known_at_once(monkeypatch):
    assert estimates(monkeypatch, lambda now: now / 60, 0.05)[-1] == approx(59.95)


def test_a_stall_is_not_taken_for_a_long_job(monkeypatch):
    def stalled(now):
        return min(now, 0.3) + max(0, now - 0.58)

    assert max(estimates(monkeypatch, stalled, 1.2)) < COMPILE_SECONDS


def test_a_job_near_its_end_is_not_compiled_but_many_short_ones_are(monkeypatch):
    monkeypatch.setattr(kernels, "_interpreted", defaultdict(float))
    monkeypatch.setattr(kernels, "_kernels", {})
    monkeypatch.setattr(kernels, "compiled", lambda *_: "a kernel")
    learner = tuiplay.Simulation().learner
    ask = partial(kernels.if_worthwhile, advance, learner.run, learner.rule)
    assert ask(spent=10, elapsed=10, remaining=0.01) is None
    assert ask(spent=0.01, elapsed=0.01, remaining=0.01) == "a kernel"


def test_a_middling_job_is_compiled_once_its_processes_have_lost_as_long_as_that_takes(monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", ".")
    monkeypatch.setattr(kernels, "IMPORT_SECONDS", 0)
    monkeypatch.setattr(kernels, "compiled", lambda *_: "a kernel")
    learner, seconds = tuiplay.Simulation().learner, 0.45 * COMPILE_SECONDS

    def in_a_new_process():
        for name, empty in {"_interpreted": defaultdict(float), "_kernels": {}, "_due": {}}.items():
            monkeypatch.setattr(kernels, name, empty)
        ask = partial(kernels.if_worthwhile, advance, learner.run, learner.rule)
        return [ask(spent=0.2, elapsed=0.2 * k, remaining=seconds) for k in (1, 2, 3)][-1]

    assert [in_a_new_process() for _ in range(3)] == [None, None, "a kernel"]
