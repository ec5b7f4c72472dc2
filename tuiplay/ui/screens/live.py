"""What Play and Compare share: live learners, their views, and what their curve shows."""

import time
from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import TYPE_CHECKING, ClassVar

from textual.binding import Binding, BindingType

from tuiplay.experiments.scores import is_of_values
from tuiplay.render.live_charts import MEASURES, Reading, measures_in, plain_reading
from tuiplay.render.views import VIEWS, views_in
from tuiplay.rules.rivals import usual_curve
from tuiplay.simulation.frame import Frame
from tuiplay.simulation.truth import Truth, find_truth
from tuiplay.ui.aside import aside
from tuiplay.ui.screens.page import Page, key
from tuiplay.ui.setup_controls import world_control
from tuiplay.ui.state.learners import Learners

if TYPE_CHECKING:
    from tuiplay.ui.state.meter import Meter

CURVE_KEYS: list[BindingType] = [
    key("y", "measure", "", f"Curve: the next of {', '.join(MEASURES)}"),
    key("x", "axis", "", "Curve: over episodes, or over steps"),
]


class LivePage(Page):
    PART: ClassVar[str]
    VIEWS: ClassVar[Sequence[str]] = VIEWS

    def __init__(self) -> None:
        super().__init__()
        self.view, self.by_steps = VIEWS[0], False
        self._measure = ""
        self._meter: Meter | None = None
        self.truths: list[Truth] = []
        self._solved: Sequence[Frame] = ()
        """What `truths` are of."""
        self._solving, self._solve_due = False, 0.0

    @property
    def learners(self) -> Learners:
        learners: Learners = getattr(self.session, self.PART)
        return learners

    @property
    def measure(self) -> str:
        setups = self.learners.setups
        offered = self._measure in measures_in(setups[0].world)
        return self._measure if offered else usual_curve(setups)

    @property
    def views(self) -> Sequence[str]:
        return views_in(self.learners.setups[0].world, self.VIEWS)

    def redraw(self) -> None:
        self.view = self.view if self.view in self.views else VIEWS[0]
        super().redraw()

    def command(self) -> str:
        return self.session.command(self.learners, measure=self.measure)

    def label(self, binding: Binding) -> str:
        playing = binding.action == "toggle_play" and self.learners.playing
        return "pause" if playing else binding.description

    @property
    def about(self) -> str:
        from tuiplay.render.guide import board_help

        setups, drawn = self.learners.setups, self.panels[self.PANELS[0]].drawn
        return (
            f"{board_help(setups[0].world, drawn, [s.algorithm for s in setups])}\n\n{self.ABOUT}"
        )

    def view_help(self) -> list[tuple[str, str]]:
        from tuiplay.render.guide import view_help

        return [view_help(view, self.learners.frames[0]) for view in self.views]

    def readings(self, frames: Sequence[Frame]) -> list[Reading]:
        """The measure as far as it is known. More of it is then worked out, off this thread."""
        if self.measure in MEASURES[:2]:
            return [plain_reading(frame, self.measure) for frame in frames]
        if not self._meter or self._meter.name != self.measure:
            from tuiplay.ui.state.meter import Meter

            self._meter = Meter(self.measure)
        meter = self._meter

        def measured(result: Callable[[], None]) -> None:
            meter.busy = False
            result()
            if self.is_active and (meter.behind or not self.learners.playing):
                self.redraw()

        if not meter.busy and (meter.behind or meter.frames != list(frames)):
            meter.busy = True
            aside(self, lambda: meter.follow(frames), measured)
        return meter.readings(frames)

    def has_solved(self, frames: Sequence[Frame]) -> bool:
        moment = attrgetter("setup", "steps", "curve")
        return [*map(moment, self._solved)] == [*map(moment, frames)]

    def solve(self, frames: Sequence[Frame]) -> None:
        """One solver at a time, always on the latest frames, and never on this thread."""
        alike = [id(each.setup) for each in self.truths] == [id(each.setup) for each in frames]
        early = alike and self.learners.playing and time.monotonic() < self._solve_due
        if self._solving or early or self.has_solved(frames):
            return

        def solve() -> tuple[list[Truth], float]:
            begun = time.thread_time()
            return [*map(find_truth, frames)], time.thread_time() - begun

        def solved(answer: Callable[[], tuple[list[Truth], float]]) -> None:
            (self.truths, seconds), self._solved, self._solving = answer(), frames, False
            # The first time also pays for the exact answer, which is kept.
            self._solve_due = time.monotonic() + 10 * seconds * alike
            if any(each.outdated for each in frames):
                self.learners.do(lambda: None)  # Every errand ends with fresh frames.
            if not self.learners.playing:
                self.redraw()

        self._solving = True
        aside(self, solve, solved)

    def action_measure(self) -> None:
        offered = measures_in(self.learners.setups[0].world)
        if all(setup.algorithm.plans for setup in self.learners.setups):
            offered = tuple(name for name in offered if is_of_values(name))
        at = offered.index(self.measure) if self.measure in offered else -1
        self._measure = offered[(at + 1) % len(offered)]

    def action_axis(self) -> None:
        self.by_steps = not self.by_steps

    def action_view(self, direction: int = 1) -> None:
        self.view = self.views[(self.views.index(self.view) + direction) % len(self.views)]

    def action_reset(self) -> None:
        self.session.restart(self.learners)

    def action_new_seed(self) -> None:
        self.apply("seed", self.learners.setups[0].settings.seed + 1)

    def action_world(self) -> None:
        self.open_control(world_control(self.learners.setups[0].world))
