"""A lesson: questions to predict, the experiment for each, and its explanation."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from tuiplay.engine.core.settings import canonical, unknown
from tuiplay.lessons import NAMES
from tuiplay.rules.setup import Setup
from tuiplay.simulation.frame import Frame
from tuiplay.simulation.simulation import Simulation


@dataclass(frozen=True, eq=False)
class Stage:
    """Its fields are the keys of a `[[stages]]` table, which are checked against these types."""

    ask: str
    choices: list[str]
    answer: int
    task: str
    explain: str
    """A template over the facts of the learners a, b, c and d, or of a sweep's algorithms.

    They are those of the experiment as set up here, so its claims hold whatever a reader does.
    """
    learners: list[dict[str, Any]]
    episodes: int
    yours: str = ""
    """The same over the reader's learners. They may be any at all, so it must claim nothing."""
    world: str = "cliff"
    shows: str = "arrows"
    control: str = ""
    """The setting that ← and → move at first."""
    paused: bool = False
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

    def lead_in(self, lanes: Sequence[Simulation]) -> None:
        for lane, change in zip(lanes, self.then, strict=False):
            lane.run_episodes(self.episodes)
            lane.change(**change)

    @cached_property
    def outcome(self) -> list[Frame]:
        """The learners as they are when the experiment pauses, if it is left alone."""
        lanes = [Simulation.of(setup) for setup in self.setups()]
        self.lead_in(lanes)
        for lane in lanes:
            lane.run_episodes(self.more_episodes or self.episodes)
        return [Frame.of(lane) for lane in lanes]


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
