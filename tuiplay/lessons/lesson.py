"""A lesson: questions to predict, the experiment for each, and its explanation."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from tuiplay.experiments.planning import make_plan
from tuiplay.experiments.plans import Plan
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
    world: Any = "cliff"
    """A name, or the world of a file or a map."""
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
        return [Setup.of(self.world, **{"seed": seed, **learner}) for learner in self.learners]

    def plan(self) -> Plan:
        """Its sweep."""
        algorithms = [setup.algorithm for setup in self.setups()]
        settings = {**self.learners[0], self.sweep["setting"]: self.sweep["values"].split()}
        sizes = {"episodes": self.episodes, "runs": self.sweep["runs"], "keep": "summary"}
        return make_plan(self.world, **settings | sizes | {"algo": algorithms})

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
    """For a lesson of one's own, the full path of its file."""
    title: str
    about: str
    stages: tuple[Stage, ...]


def paragraphs(text: str) -> list[str]:
    """Each on one line, but for equations and tables: they are indented, and keep their lines."""
    parts = re.split(r"\n[ \t]*\n\n*", text.expandtabs(4).strip("\n").rstrip())
    return [each if each.startswith("  ") else " ".join(each.split()) for each in parts]
