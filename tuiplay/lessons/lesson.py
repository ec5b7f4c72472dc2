"""A lesson: questions to predict, the experiment for each, and its explanation."""

import tomllib
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from tuiplay.engine.settings import canonical, unknown
from tuiplay.lessons import NAMES
from tuiplay.simulation.setups import Setup


@dataclass(frozen=True)
class Stage:
    ask: str
    choices: list[str]
    answer: int
    task: str
    explain: str
    """A template over the facts of the learners a, b, c and d, or of a sweep's algorithms."""
    learners: list[dict[str, Any]]
    episodes: int
    world: str = "cliff"
    speed: float = 200
    """Episodes a second in Compare."""
    sweep: dict[str, Any] = field(default_factory=dict)
    """`setting`, `values` and `runs`, if the experiment is a sweep."""
    then: list[dict[str, Any]] = field(default_factory=list)
    more_episodes: int = 0
    """If set, these follow `episodes` unseen ones and each learner's change in `then`."""

    @property
    def view(self) -> str:
        return "sweep" if self.sweep else "play" if len(self.learners) == 1 else "compare"

    def setups(self, seed: int = 0) -> list[Setup]:
        return [Setup.of(self.world, seed=seed, **learner) for learner in self.learners]


@dataclass(frozen=True)
class Lesson:
    name: str
    title: str
    about: str
    stages: tuple[Stage, ...]


@cache
def load_lesson(name: str) -> Lesson:
    """By its name or its number."""
    numbered = {str(number): each for number, each in enumerate(NAMES, 1)}
    found = numbered.get(name, canonical(name))
    if found not in NAMES:
        raise unknown("lesson", name, NAMES)
    text = tomllib.loads((Path(__file__).with_name("texts") / f"{found}.toml").read_text("utf-8"))
    return Lesson(
        found, text["title"], text["about"], tuple(Stage(**each) for each in text["stages"])
    )
