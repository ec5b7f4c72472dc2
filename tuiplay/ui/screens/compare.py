"""The Compare screen: learners side by side, with their curves on one plot."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from textwrap import wrap
from typing import Any, ClassVar

from textual import on
from textual.binding import Binding, BindingType
from textual.geometry import Region

from tuiplay.experiments.result_charts import label_of
from tuiplay.render import words
from tuiplay.render.board import draw_board
from tuiplay.render.canvas import Canvas, Span, first_that_fits
from tuiplay.render.glyphs import MARKERS
from tuiplay.render.grid.cells import Cells
from tuiplay.render.live_charts import draw_refusal, race_chart
from tuiplay.render.palette import BOLD
from tuiplay.render.pictures import room_for
from tuiplay.render.plot import plot
from tuiplay.render.report.verdicts import score_of
from tuiplay.render.subject import Drawn
from tuiplay.render.table import Rows
from tuiplay.render.views import VIEWS
from tuiplay.rules.rivals import episode_word, varied
from tuiplay.rules.setup import RESTARTING
from tuiplay.simulation.frame import Frame
from tuiplay.simulation.simulation import Simulation
from tuiplay.ui.screens.live import CURVE_KEYS, LivePage
from tuiplay.ui.screens.page import key
from tuiplay.ui.screens.play_layout import side_width
from tuiplay.ui.setup_controls import (
    algorithm_control,
    setting_controls,
    speed_control,
    world_control,
)
from tuiplay.ui.state.race import SPEEDS, Crowd, seeds_in
from tuiplay.ui.widgets.controls import chooser
from tuiplay.ui.widgets.picture import Picture

LANES = "ABCD"
ALL = "all"


class CompareScreen(LivePage):
    PART = "race"
    MODE = "compare"
    ABOUT = (
        "Two to four learners on the same world and seed. Settings go to all of them, or to the "
        "one picked with tab or a click. One run can mislead: m lays the mean of many seeds "
        "behind each curve, with the band that holds 80% of them."
    )
    VIEWS = VIEWS[:4]
    PANELS = (*LANES, "curve", "means")
    BINDINGS: ClassVar[list[BindingType]] = [
        key("space", "toggle_play", "play", "Play or pause"),
        key("m", "crowd", "seeds", "Show or hide the mean and band of many seeds"),
        key("tab", "choose", "learner", "Change one learner, or all"),
        key("r", "reset", "reset", "Reset: start every learner again"),
        key("n", "new_seed", "seed", "Reset with the next seed"),
        key("s", "step", "step", "One step of each learner"),
        key("e", "episode", "episode", "One more episode of each learner"),
        key("v", "view", "view", "Next view"),
        key("w", "world", "world", "Choose a world"),
        *CURVE_KEYS,
    ]

    def __init__(self) -> None:
        super().__init__()
        self.crowd: Crowd | None = None
        """The race's, once it is done. Read once a tick, so that all panels agree."""
        self._above = 0
        """Rows for the learners' names, above their lanes."""

    def _names(self, brief: bool) -> list[str]:
        setups = self.session.race.setups
        differing = varied(setups)
        return [label_of(setup, differing, brief=brief) for setup in setups]

    def label(self, binding: Binding) -> str:
        seeds = f"{seeds_in(self.session.race.setups[0].world):,} "
        return seeds * (binding.action == "crowd") + super().label(binding)

    def advance(self) -> float | None:
        race, crowd = self.session.race, self.session.race.crowd
        self.crowd = crowd if crowd and not (crowd.running or crowd.failure) else None
        race.tick()
        if crowd and crowd.failure:
            race.crowd = None
            raise crowd.failure
        return 1 / 12 if race.playing or crowd is not self.crowd else None

    def arrange_in(self, room: Region) -> Mapping[str, Region]:
        count, world = len(self.session.race.frames), self.session.race.setups[0].world
        tallest, grid = room.height - max(9, room.height * 2 // 5), world.grid
        wanted = room_for(world, self.view)
        in_one_row = count == 2 or (count == 3 and not grid and room.width >= 150)
        if wanted and not grid:
            tallest = max(tallest, min(wanted.least_height + 2, room.height - 7))
            narrowest = 36 if world.bandit else 20 if world.box else 26
            in_one_row |= tallest // 2 < 10 and room.width // count >= narrowest
        if grid:
            cropped = grid.height + 2 > tallest // 2 and grid.width + 2 <= room.width // count
            in_one_row |= cropped or grid.width < 1.4 * grid.height
        across, down = (count, 1) if in_one_row else (2, 2)
        # A name that its lane's border cannot hold goes above the lane, and so do the others.
        width, names = room.width // across, self._names(brief=True)
        crowded = in_one_row and any(len(f"● A {name}") + 4 > width for name in names)
        self._above = crowded * min(2, max(len(wrap(name, width - 1)) for name in names))
        height = (tallest - self._above) // down
        if grid:
            widest = (room.width // across - 2) // grid.width
            rows = max(1, min((height - 2) // grid.height, widest * 2 // 3))
            height = min(height, max(rows * grid.height, 8 * bool(wanted)) + 2)
        elif wanted:
            height = min(height, wanted.height + 2)
        areas, height = {}, height + self._above
        for k, name in enumerate(LANES[:count]):
            row, column = divmod(k, across)
            left, right = room.width * column // across, room.width * (column + 1) // across
            areas[name] = Region(left, room.y + row * height, right - left, height)
        curve, controls = room.split_horizontal(height * down)[1].split_vertical(-side_width(room))
        if self.crowd:
            curve, areas["means"] = curve.split_horizontal(-2 - len(self.crowd.plan.setups))
            if curve.height < 9:  # The curves and means matter more than the settings' last rows.
                curve = curve.union(areas["means"])
                controls, areas["means"] = controls.split_horizontal(-areas["means"].height)
                if controls.height < 5 and not self.crowd.describes(self.session.race.setups):
                    controls = controls.union(areas.pop("means"))  # But earlier means do not.
        return areas | {"curve": curve, "controls": controls}

    def draw(self) -> None:
        race, palette = self.session.race, self.palette
        frames, crowd = race.frames, self.crowd
        world = frames[0].setup.world
        if room_for(world) and not (world.grid or world.stepped):  # Its picture has the answer too.
            self.solve(frames)
        for k, frame in enumerate(frames):
            self.paint(LANES[k], partial(self._draw_lane, k, frame))
        current = crowd and crowd.describes(race.setups)
        usual = crowd and self.measure == crowd.measure and not self.by_steps
        bands, seeds = (crowd.bands, crowd.plan.runs) if crowd and current and usual else ([], 0)
        readings = self.readings(frames)
        if all(each.refusal for each in readings):
            self.paint("curve", lambda canvas: draw_refusal(canvas, readings[0]))
        else:
            chart = race_chart(frames, readings, self.by_steps, bands, seeds, race.last)
            self.paint("curve", lambda canvas: plot(canvas, chart))
        if crowd:
            self.paint("means", lambda canvas: self._draw_means(canvas, crowd), (crowd, current))
        targets = [frames[k] for k in race.targets]
        everyday, others = setting_controls(
            [each.setup for each in targets], None if targets[1:] else targets[0].altered
        )
        chosen = ALL if race.chosen is None else LANES[race.chosen]
        lanes, known = LANES[: len(frames)], lambda: self.session.algorithms
        controls = [
            chooser("chosen", "change", chosen, (ALL, *lanes), "Whose settings are below."),
            *everyday,
            *(
                algorithm_control(name, f"learner {name}", frame.setup.algorithm, known)
                for name, frame in zip(lanes, frames, strict=True)
            ),
            chooser("learners", "learners", len(frames), (2, 3, 4), "A newcomer catches up."),
            speed_control(race.speed, SPEEDS, f"{episode_word(race.setups)}s"),
            world_control(self.session.setup.world),
            *others,
        ]
        self.controls.show(palette, "Settings", controls)

    def _draw_lane(self, lane: int, frame: Frame, canvas: Canvas) -> Cells | Rows | Drawn:
        """Figures for which the title has no room go below."""
        palette, by_steps = self.palette, frame.setup.world.curve == "steps"
        recent = words.value(frame.curve.recent_mean("steps" if by_steps else "returns"))
        ink = palette.colour(lane) | BOLD
        # On the Play screen `earns` is discounted, and these curves are not.
        verb = "earns" if all(s.settings.gamma == 1 for s in self.session.race.setups) else "return"
        score = [(f" {recent} steps" if by_steps else f" {verb} {recent}", palette.text)]
        rule = frame.setup.algorithm
        if not frame.curve.episodes:
            score = [(f" first {episode_word([frame.setup])}", palette.dim)]
        if following := rule.only_v or rule.starts_elsewhere:
            score = [(f" predicts {words.value(frame.prediction)}", palette.text)]
        falls = [(" " + words.counted(frame.falls, "fall", 5), palette.danger)]
        mark = f"{MARKERS[lane]} {LANES[lane]}"
        full, brief = ([(f"{mark} {self._names(brief)[lane]}", ink)] for brief in (False, True))
        if self._above:
            heading = canvas.part(1, 0, canvas.width, self._above)
            heading.paragraph(0, self._names(brief=True)[lane], ink)
            canvas = canvas.part(0, self._above, canvas.width, canvas.height)
            full = brief = [(mark, ink)]
        figures = score + falls * (frame.phase.mdp.has_falls and not rule.plans)
        figures += [(" · random starts", palette.dim)] * rule.starts_elsewhere
        forms = full + figures, full + score, brief + figures, brief + score, full
        title = [*first_that_fits(forms, canvas.width - 4)] or brief
        # Down there, a bare number of steps would be taken for the route's.
        if by_steps and frame.curve.episodes and not following:
            figures[0] = f"takes {recent} steps", palette.text
        footing = [(text.lstrip(" ·") + "  ", ink) for text, ink in figures[len(title) - 1 :]]
        footing = [*first_that_fits([footing, footing[:1]], canvas.width - 4)]
        border = palette.accent if lane == self.session.race.chosen else None
        truth = next((replace(t, greedy=None) for t in self.truths if t.setup is frame.setup), None)
        return draw_board(
            canvas, frame, truth, self.view, title, border=border, steady=True, footing=footing
        )

    def _draw_means(self, canvas: Canvas, crowd: Crowd) -> None:
        """Settings that have changed since are named, as are those in which learners differ."""
        palette, plan, setups = canvas.palette, crowd.plan, self.session.race.setups
        by_steps = plan.setups[0].world.curve == "steps"
        measure, what = ("steps", "steps") if by_steps else ("final_return", "return")
        what = "reward" if plan.noun == "pull" else what
        first = 1 if by_steps else plan.length - 99
        if by_error := crowd.measure.endswith("error"):
            measure, what, first = (
                crowd.measure,
                "RMS error" if crowd.measure == "error" else "√VE",
                1,
            )
        title = [(f"Mean {what}, {plan.runs:,} seeds", palette.strong)]
        span = (f"{plan.noun}s {first:,}–{plan.length:,}", palette.dim)
        old = [(" · earlier", palette.danger)] * (not crowd.describes(setups))
        full = [
            span,
            (", ± 95%", palette.dim),
            *old,
            *[(": m runs them anew", palette.dim)] * len(old),
        ]
        footing = first_that_fits([full, [span, *old], old], canvas.width - 4)
        inside = canvas.frame(title, footing).inset()
        names = varied([*plan.setups, *setups[: len(plan.setups)]])
        settings = [name for name in names if name != "algo"]
        for k, result in enumerate(crowd.sweeps[0]):
            ink = palette.colour(k)
            start = [
                (f"{MARKERS[k]} {LANES[k]} ", ink),
                (score_of(result, measure), palette.strong),
            ]
            if not by_error and result.setup.algorithm.starts_elsewhere:
                start.append((" from random starts", palette.dim))
            labels = label_of(result.setup, names), label_of(result.setup, settings, brief=True)
            forms = [[*start, (f" {label}", ink)] for label in labels]
            inside.spans(0, k, first_that_fits(forms, inside.width) or start)

    def status(self) -> Sequence[Sequence[Span]]:
        race, palette = self.session.race, self.palette
        state = self.pace(race)
        if race.crowd and not self.crowd:
            done = race.crowd.share_done
            state = f"seeds {done:.0%}" if done else "compiling…", palette.good
        where = f"{race.setups[0].world.title} · seed {race.setups[0].settings.seed} · "
        episode = f"{episode_word(race.setups)} {words.tally(race.episodes, 7)} · "
        return [[(text, palette.dim), state] for text in (where + episode, episode, "")]

    def set(self, name: str, value: Any) -> None:
        session, race = self.session, self.session.race
        if name == "chosen":
            race.chosen = None if value == ALL else LANES.index(value)
        elif name == "learners" and value > len(race.frames):
            race.add(value)
        elif name == "learners":
            session.replace("removing a learner", session.setup, race=race.twin(value))
        elif name == "speed":
            race.speed = value
        elif name in list(LANES):
            session.change_lanes(race, [LANES.index(name)], algo=value)
        elif race.chosen is None or name in ("world", "seed"):
            session.change(name.strip(), value, race)
        elif name in RESTARTING:
            session.restart(race, [race.chosen], **{name: value})
        else:
            session.change_lanes(race, [race.chosen], **{name.strip(): value})

    def action_toggle_play(self) -> None:
        race = self.session.race
        if race.playing:
            race.playing = False
        else:
            race.play()

    def action_step(self) -> None:
        self.session.race.pause(Simulation.step)

    def action_episode(self) -> None:
        self.session.race.play(self.session.race.ahead + 1)

    def action_choose(self) -> None:
        race = self.session.race
        following = 0 if race.chosen is None else race.chosen + 1
        race.chosen = following if following < len(race.frames) else None

    def action_crowd(self) -> None:
        race = self.session.race
        old, race.crowd = race.crowd, None
        if old:
            old.cancel()
        if not (old and old.describes(race.setups)):
            race.crowd = Crowd(race.setups, race.episodes)

    @on(Picture.Pointed, "#A, #B, #C, #D")
    def _lane_clicked(self, event: Picture.Pointed) -> None:
        race, lane = self.session.race, LANES.index(event.picture.id or "")
        if event.kind == "press" and lane < len(race.frames):
            race.chosen = None if race.chosen == lane else lane
