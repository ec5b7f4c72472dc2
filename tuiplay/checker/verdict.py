"""What the checker has found in one file."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any


@dataclass(frozen=True)
class Difference:
    """The first wrong update."""

    settings: dict[str, Any]
    step: int
    state: Any
    action: Any
    reward: float
    next_state: Any
    next_action: Any
    terminated: bool
    truncated: bool
    next_values: list[float]
    table: str
    pair: tuple[Any, ...]
    """A state, and an action if the table has those."""
    before: float
    expected: float
    got: float
    episode: int | None = None
    """Of a script's own training."""
    working: str = ""
    """The sum that gives `expected`."""


@dataclass(frozen=True)
class Verdict:
    file: str
    against: str | None = None
    passed: bool | None = None
    """None if it cannot be told."""
    steps: int = 0
    """Steps that agreed."""
    cause: str | None = None
    explanation: str = ""
    difference: dict[str, Any] | None = None
    """The fields of a `Difference`."""
    algorithm: str | None = None
    """The nearest built-in."""
    alpha: float | None = None
    gamma: float | None = None
    epsilon: float | None = None
    """As a script is seen to use them; the first values, if they decay."""
    observed: str = ""
    """The rule and its settings in words, with any decay."""
    line: int | None = None
    """The one that is at fault."""
    code: list[str] = field(default_factory=list)
    """That line and those that feed it, each after its number."""
    notes: list[str] = field(default_factory=list)
    stages: list[dict[str, Any]] = field(default_factory=list)
    """Of a lesson: each one's `ask`, `choices`, `answer`, `task` and `explanation`."""
    epsilon_estimated: bool = False
    """Whether ε comes from counting its choices, and is none of the script's own numbers."""

    def __repr__(self) -> str:
        return f"<Verdict: {self._headline()[:-1]}{f' ({self.cause})' * bool(self.cause)}>"

    def __str__(self) -> str:
        return "\n".join(self.lines())

    @property
    def word(self) -> str:
        if self.cause in ("error", "timeout"):
            return self.cause
        return {True: "right", False: "wrong", None: "cannot tell"}[self.passed]

    def lines(self) -> list[str]:
        found = _numbers(self.difference) if self.difference else []
        named = self.word == "wrong" and bool(found or self.code or self.explanation[:1].islower())
        return [
            self._headline(),
            *[f"  {'It follows' if self.passed else 'Nearest rule:'} {self.observed}."]
            * bool(self.observed),
            *found,
            *(f"  {line}" for line in self.code),
            *["Likely cause: " * named + self.explanation] * bool(self.explanation),
            *(f"Note: {note}" for note in self.notes),
            *(line for k, stage in enumerate(self.stages, 1) for line in _stage(k, stage)),
        ]

    def _headline(self) -> str:
        name, rule, found = self.file, self.against or self.algorithm, self.difference
        if is_lesson(name):
            return f"{name} {'runs to its end' if self.passed else 'cannot be given as it is'}."
        if self.passed:
            watched = " watched" * bool(self.observed)
            return f"{name} agrees with {rule} on all {self.steps:,} steps{watched}."
        if self.word != "wrong":
            against = f" against {self.against}" * bool(self.against)
            return f"{name} could not be checked{against}."
        if not found:
            return f"{name} differs from {rule}." if rule else f"{name} is wrong."
        run = f", in episode {found['episode']:,}" if found["episode"] else " of a test run"
        return f"{name} differs from {rule} at step {found['step']:,}{run}."


Tell = Callable[[Verdict, bool], None]
"""Hands in a verdict, and whether it is final."""


def is_lesson(file: str) -> bool:
    return file.lower().endswith(".toml")


def _stage(number: int, stage: dict[str, Any]) -> list[str]:
    choices = enumerate(stage["choices"])
    return [
        *("", f"Stage {number}: {stage['ask']}"),
        *(f"  - {choice}" + " (the answer)" * (k == stage["answer"]) for k, choice in choices),
        *(f"Task: {stage['task']}", ""),
        *stage["explanation"].splitlines(),
    ]


def _numbers(found: dict[str, Any]) -> list[str]:
    ending = ", terminated" * found["terminated"] + ", truncated" * found["truncated"]
    taken = "" if found["next_action"] is None else f", A′ taken = {found['next_action']}"
    values = ", ".join(f"{each:.6g}" for each in found["next_values"])
    by_state = len(found["pair"]) == 1
    settings = ", ".join(f"{name} = {value}" for name, value in found["settings"].items())
    return [
        *[f"  {settings}"] * (not found["episode"]),
        "  S = {state}, A = {action}, R = {reward:g}, S′ = {next_state}".format(**found)
        + taken
        + ending,
        *[f"  V(S′) = {values}" if by_state else f"  Q(S′, ·) = [{values}]"] * bool(values),
        f"  {found['table']}{list(found['pair'])} was "
        + "{before:.6g}, should become {expected:.6g}, and became {got:.6g}".format(**found),
        *["  {expected:.6g} = {working}".format(**found)] * bool(found["working"]),
    ]
