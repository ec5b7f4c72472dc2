"""The Compare screen: learners side by side, with their curves on one plot."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, ClassVar

from textual import on
from textual.binding import Binding, BindingType
from textual.geometry import Region

from tuiplay.engine.storage import Array
from tuiplay.render import words
from tuiplay.render.board import draw_board
from tuiplay.render.canvas import Span
from tuiplay.render.curves import race_chart, window_for
from tuiplay.render.glyphs import MARKERS
from tuiplay.render.palette import BOLD
from tuiplay.render.plot import plot
from tuiplay.render.views import VIEWS
from tuiplay.simulation.frame import Frame
from tuiplay.simulation.setups import command_for
from tuiplay.ui import setup_controls
from tuiplay.ui.screens.page import Page, key
from tuiplay.ui.screens.play_layout import side_width
from tuiplay.ui.state.background import Background
from tuiplay.ui.state.race import SPEEDS, crowd_bands
from tuiplay.ui.widgets.controls import Control
from tuiplay.ui.widgets.picture import Picture

LANES = "ABCD"
ALL = "all"
OWN_VIEWS = VIEWS[:4]


class CompareScreen(Page):
    MODE = "compare"
    ABOUT = (
        "Two to four learners on the same world and seed. Settings go to all of them, or to the "
        "one picked with tab or a click. One run can mislead: m lays the mean of 1,000 seeds "
        "behind each curve, with the band that holds 80% of them."
    )
    PANELS = (*LANES, "curve")
    BINDINGS: ClassVar[list[BindingType]] = [
        key("space", "toggle_play", "play", "Play or pause", show=True),
        key(
            "m", "crowd", "1,000 seeds", "Show or hide the mean and band of 1,000 seeds", show=True
        ),
        key("tab", "choose", "learner", "Change one learner, or all", show=True),
        key("r", "reset(0)", "reset", "Start again", show=True),
        key("n", "reset(1)", "seed", "Start again with the next seed", show=True),
        key("s", "step", "step", "One step of each learner", show=True),
        key("e", "episode", "episode", "One more episode of each learner", show=True),
        key("v", "view", "view", "Next view: " + ", ".join(OWN_VIEWS), show=True),
        key("w", "world", "world", "Choose a world", show=True),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.view = VIEWS[0]
        self.crowd: Background | None = None
        self.bands: list[tuple[Array, ...]] = []

    def label(self, binding: Binding) -> str:
        playing = binding.action == "toggle_play" and self.session.race.playing
        return "pause" if playing else binding.description

    def command(self) -> str:
        race = self.session.race
        return command_for(
            race.setups, self.session.name_for_command(race.setups[0].world), race.episodes
        )

    def advance(self) -> float | None:
        race, crowd = self.session.race, self.crowd
        race.tick()
        if crowd and list(crowd.jobs[0].plan.setups) != race.setups:
            self._drop_crowd()  # It describes settings that are gone.
        elif crowd and not crowd.running and not self.bands:
            if crowd.failure:
                self._drop_crowd()
                raise crowd.failure
            measure = race.setups[0].world.curve
            self.bands = crowd_bands(
                crowd.sweeps[0], measure, window_for(crowd.jobs[0].plan.episodes)
            )
        return 1 / 12 if race.playing or (self.crowd and not self.bands) else None

    def on_unmount(self) -> None:
        self._drop_crowd()

    def _drop_crowd(self) -> None:
        if self.crowd:
            self.crowd.cancel()
        self.crowd, self.bands = None, []

    def arrange_in(self, room: Region) -> Mapping[str, Region]:
        count, grid = len(self.session.race.lanes), self.session.race.setups[0].world.grid
        in_one_row = count == 2 or (grid is not None and grid.width < 1.4 * grid.height)
        across, down = (count, 1) if in_one_row else (2, 2)
        height = (room.height - max(9, room.height * 2 // 5)) // down
        if grid:
            rows = max(
                1,
                min((height - 2) // grid.height, (room.width // across - 2) // grid.width * 2 // 3),
            )
            height = min(height, rows * grid.height + 2)
        edges = [room.width * k // across for k in range(across + 1)]
        areas = {
            name: Region(
                edges[k % across],
                room.y + k // across * height,
                edges[k % across + 1] - edges[k % across],
                height,
            )
            for k, name in enumerate(LANES[:count])
        }
        curve, controls = room.split_horizontal(height * down)[1].split_vertical(-side_width(room))
        return areas | {"curve": curve, "controls": controls}

    def draw(self) -> None:
        race, palette = self.session.race, self.palette
        self.frames = frames = [Frame.of(lane) for lane in race.lanes]
        for k, frame in enumerate(frames):
            border = palette.accent if k == race.chosen else None
            board = partial(
                draw_board,
                frame=frame,
                truth=None,
                view=self.view,
                title=self._title(k, frame),
                border=border,
                steady=True,
            )
            self.paint(LANES[k], board)
        seeds = self.crowd.jobs[0].plan.runs if self.crowd else 0
        self.paint(
            "curve",
            lambda canvas: plot(canvas, race_chart(frames, self.bands, seeds, race.pause_at or 0)),
        )
        everyday, others = setup_controls.setting_controls([lane.setup for lane in race.targets])
        chosen = ALL if race.chosen is None else LANES[race.chosen]
        controls = [
            Control(
                "chosen",
                "change",
                chosen,
                chosen,
                (ALL, *LANES[: len(frames)]),
                help="Whose settings are below.",
            ),
            *everyday,
            *(
                setup_controls.algorithm_control(
                    name, f"learner {name}", frame.setup.algorithm, self.session.algorithms
                )
                for name, frame in zip(LANES, frames, strict=False)
            ),
            Control(
                "learners",
                "learners",
                str(len(frames)),
                len(frames),
                (2, 3, 4),
                help="A newcomer catches up.",
            ),
            setup_controls.speed_control(race.speed, SPEEDS, "episodes"),
            setup_controls.world_control(frames[0].setup.world),
            *others,
        ]
        self.controls.show(palette, "Settings", controls)

    def _title(self, lane: int, frame: Frame) -> list[Span]:
        palette, by_steps = self.palette, frame.setup.world.curve == "steps"
        recent = words.value(frame.curve.recent_mean("steps" if by_steps else "returns"))
        title = [
            (f"{MARKERS[lane]} {LANES[lane]} ", palette.colour(lane) | BOLD),
            (frame.setup.algorithm.title, palette.colour(lane) | BOLD),
            (f" {recent} steps" if by_steps else f" earns {recent}", palette.text),
        ]
        falls = words.counted(frame.falls, "fall", 5)
        fits = (
            len(falls) + sum(len(text) for text, _ in title) + 5
            <= self.panels[LANES[lane]].area.width
        )
        return title + [(f" {falls}", palette.danger)] * (fits and bool(frame.phase.mdp.fell.any()))

    def status(self) -> Sequence[Sequence[Span]]:
        race, palette = self.session.race, self.palette
        state = ("playing", palette.good) if race.playing else ("paused", palette.route | BOLD)
        if self.crowd and not self.bands:
            state = (
                f"seeds {self.crowd.share_done:.0%}" if self.crowd.share_done else "compiling…",
                palette.good,
            )
        where = f"{race.setups[0].world.title} · seed {race.setups[0].settings.seed} · "
        episode = f"episode {words.tally(race.episodes, 7)} · "
        return [[(text, palette.dim), state] for text in (where + episode, episode, "")]

    def set(self, name: str, value: Any) -> None:
        race = self.session.race
        if name == "chosen":
            race.chosen = None if value == ALL else LANES.index(value)
        elif name == "learners":
            race.resize(value)
        elif name == "speed":
            race.speed = value
        elif name in list(LANES):
            race.lanes[LANES.index(name)].change(algo=value)
        else:
            race.change(name, value)

    def action_toggle_play(self) -> None:
        race = self.session.race
        if race.playing:
            race.playing = False
        else:
            race.play()
        self.wake()

    def action_step(self) -> None:
        with self.reporting():
            self.session.race.step()
        self.wake()

    def action_episode(self) -> None:
        self.session.race.play(max(lane.episodes for lane in self.session.race.lanes) + 1)
        self.wake()

    def action_reset(self, seeds: int) -> None:
        self.apply("seed", self.session.race.setups[0].settings.seed + seeds)

    def action_choose(self) -> None:
        race = self.session.race
        following = 0 if race.chosen is None else race.chosen + 1
        race.chosen = following if following < len(race.lanes) else None
        self.redraw()

    def action_view(self) -> None:
        self.view = OWN_VIEWS[(OWN_VIEWS.index(self.view) + 1) % len(OWN_VIEWS)]
        self.redraw()

    def action_world(self) -> None:
        self.open_control(setup_controls.world_control(self.session.race.setups[0].world))

    def action_crowd(self) -> None:
        if self.crowd:
            self._drop_crowd()
        else:
            with self.reporting():
                self.crowd = Background([self.session.race.crowd_plan()])
        self.wake()

    @on(Picture.Pointed, "#A, #B, #C, #D")
    def _lane_clicked(self, event: Picture.Pointed) -> None:
        race, lane = self.session.race, LANES.index(event.picture.id or "")
        if event.kind == "press" and lane < len(race.lanes):
            race.chosen = None if race.chosen == lane else lane
            self.redraw()
