"""What has been found out about one training."""

from dataclasses import dataclass, replace
from typing import NamedTuple

FEW = 8
"""With fewer telling updates than this, nothing is said."""
PLENTY = 50
"""With this many, more would not change what is said."""


class Slip(NamedTuple):
    """A wrong update."""

    step: int
    made: int
    """The step after which it was made."""
    entry: int
    expected: float
    working: str = ""


@dataclass(frozen=True)
class Finding:
    passed: bool | None = None
    cause: str | None = None
    detail: str = ""
    """More about the cause, or why it cannot be told."""
    slip: Slip | None = None
    algorithm: str | None = None
    rule: str = ""
    """In words."""
    alpha: tuple[float, float] | None = None
    """The first and the last."""
    by_visits: bool = False
    gamma: float | None = None
    lam: float | None = None
    notes: tuple[str, ...] = ()
    instead: tuple[str, Slip] | None = None
    """How it differs from the rule that it is checked against."""
    settled: bool = False
    """Whether watching for longer could change nothing."""
    ends_seen: bool = True
    time_outs_seen: bool = True
    """Whether it is known what it does when an episode is cut short."""

    def wrong(self, cause: str, slip: Slip | None = None, detail: str = "") -> "Finding":
        return replace(self, passed=False, cause=cause, slip=slip, detail=detail, settled=True)

    def unknown(self, why: str, slip: Slip | None = None) -> "Finding":
        return replace(self, passed=None, detail=why, slip=slip, settled=True)

    def noting(self, note: str) -> "Finding":
        return replace(self, notes=(*self.notes, note))


TOO_LITTLE = Finding(
    detail="Too few of its updates drew on a value that it had learned, so any rule would fit. "
    "It needs more episodes, or more rewards."
)
COSTS = Finding().unknown("It seems to minimise costs, where the rules maximise rewards.")
