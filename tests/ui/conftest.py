import sys

import pytest

from tuiplay.engine.compile import kernels
from tuiplay.engine.core.loop import advance


@pytest.fixture(autouse=True)
def keys_come_first():
    """As in the playground's own process."""
    usual = sys.getswitchinterval()
    sys.setswitchinterval(0.001)
    yield
    sys.setswitchinterval(usual)


@pytest.fixture(autouse=True)
def compile_learners(monkeypatch):
    """Live learners are not compiled unless a test calls this: most would be done by then."""
    prepare, if_worthwhile = kernels.prepare, kernels.if_worthwhile

    def only_for_jobs(task, state, rule, *seconds):
        if task is advance:
            return kernels.ready(task, state, rule)
        return if_worthwhile(task, state, rule, *seconds)

    def allow(wait=False):
        monkeypatch.setattr(kernels, "prepare", kernels.compiled if wait else prepare)

    monkeypatch.setattr(kernels, "prepare", lambda *_: None)
    monkeypatch.setattr(kernels, "if_worthwhile", only_for_jobs)
    return allow
