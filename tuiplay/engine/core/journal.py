"""The numbers that a rule uses, taken down as it uses them, in a step that someone will read."""

from collections.abc import Callable, Mapping
from dataclasses import field
from typing import Any, NamedTuple, TypeVar

from tuiplay.records import mutable

F = TypeVar("F", bound=Callable[..., None])


class Update(NamedTuple):
    """after = before + step_size × error"""

    state: int
    action: int
    before: float
    error: float
    step_size: float
    after: float
    weight: float = 1.0
    """The part of `step_size` that is not α, such as a trace."""
    table: str = "Q"
    notes: Mapping[str, Any] = {}
    """The latest note of each name, when the update was made."""
    gain: float = 1.0
    """x · x, which is part of both `weight` and `step_size` where features are not 0 or 1."""

    @property
    def target(self) -> float:
        return self.before + self.error


@mutable
class Journal:
    updates: list[Update] = field(default_factory=list)
    notes: Mapping[str, Any] = field(default_factory=dict)


def aside(function: F) -> F:
    """Marks a function that only writes to the journal: compiled code leaves its calls out."""
    vars(function)["aside"] = True
    return function


def is_aside(function: object) -> bool:
    return hasattr(function, "aside")


@aside
def note(agent: Any, name: str, value: Any) -> None:
    """Keep a number for `explain`."""
    if journal := agent.journal:
        journal.notes = {**journal.notes, name: value}
