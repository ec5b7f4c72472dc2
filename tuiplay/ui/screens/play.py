"""The Play screen's panels. What its keys do is in `play_actions`."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np
from textual import on
from textual.geometry import Region

from tuiplay.render import words
from tuiplay.render.axes import Axes
from tuiplay.render.board import draw_board
from tuiplay.render.canvas import Canvas, Span, first_that_fits
from tuiplay.render.equation import draw_equation
from tuiplay.render.live_charts import draw_refusal, learning_chart
from tuiplay.render.palette import BOLD
from tuiplay.render.pictures import room_for
from tuiplay.render.plot import plot
from tuiplay.render.readout import draw_readout, policy_words
from tuiplay.render.views import view_name
from tuiplay.simulation.frame import Frame
from tuiplay.simulation.truth import Truth
from tuiplay.ui.screens.play_actions import PlayActions
from tuiplay.ui.screens.play_layout import play_layout
from tuiplay.ui.setup_controls import (
    setting_controls,
    speed_control,
    world_control,
)
from tuiplay.ui.state.player import FLAT_OUT, SPEEDS
from tuiplay.ui.widgets.picture import Picture

SLOW_PANEL_SECONDS = 0.5
"""While playing, the curve and the exact answers are brought up to date this often."""


class PlayScreen(PlayActions):
    MODE = "play"
    ABOUT = (
        "↑↓ pick a setting, ←→ change it and enter types it. With the mouse, drag a slider, click "
        "a state to inspect it, or drag along the curve to rewind."
    )
    PANELS = ("board", "equation", "curve", "readout", "inspector")

    def __init__(self) -> None:
        super().__init__()
        self._scrubbed: Axes | None = None
        self._slow: Frame | None = None
        self._pinned = False
        self._slow_due = 0.0

    def advance(self) -> float | None:
        player = self.session.player
        player.tick()
        return player.period if player.playing else None

    def leisurely(self) -> bool:
        player = self.session.player
        return player.speed <= 1000 and not player.hurrying

    def arrange_in(self, room: Region) -> Mapping[str, Region]:
        world = self.frame.setup.world
        rows = 0 if world.grid else int(world.mdp.reachable.sum()) * -(-world.mdp.actions // 4)
        wanted = room_for(world, self.view)
        rule, inspecting = self.frame.setup.algorithm, self.cursor is not None
        numbered = rule.only_v and not inspecting
        return play_layout(room, world.grid, rows, self.view, inspecting, wanted, numbered)

    def redraw(self) -> None:
        self.frame = frame = self.session.player.frame
        if self.cursor is not None and self.cursor >= len(frame.visits):
            self.cursor = None
        self.driving &= not frame.setup.algorithm.plans
        if frame.overflowed:
            self.session.player.playing = False
        super().redraw()

    def draw(self) -> None:
        frame, player, slow, now = self.frame, self.session.player, self._slow, time.monotonic()
        if not (slow and player.playing and slow.setup is frame.setup and now < self._slow_due):
            self._slow, self._slow_due = frame, now + SLOW_PANEL_SECONDS
            # Through the app, which is slower to start: SciPy must not hold up the first frame.
            self.app.call_after_refresh(lambda: self.solve([self.frame]))
        slow = self._slow or frame
        world, truth = frame.setup.world, self.truth
        if truth and truth.mdp is not frame.phase.mdp:
            changing = world.stepped or world.drifts
            truth = truth if changing and truth.setup.world is world else None
        (reading,), shape = self.readings([slow]), (self.by_steps, self.zoomed)

        def curve(canvas: Canvas) -> Axes | None:
            if reading.refusal:
                draw_refusal(canvas, reading)
                return None
            return plot(canvas, *learning_chart(slow, truth, reading, *shape, canvas.width < 76))

        title, hurried = self._title(), player.playing and player.speed > 10
        stale = not (player.playing or self.is_solved)
        # The board has no room to mark an older table's chance of arriving, so it goes without.
        sure = replace(truth, greedy=None) if truth and stale else truth
        self.paint(
            "board",
            lambda c: draw_board(c, frame, sure, self.view, title, self.cursor, steady=hurried),
        )
        self.paint("equation", lambda canvas: draw_equation(canvas, frame))
        drawn = (slow.curve, slow.steps * self.by_steps, slow.setup, reading, shape)
        self.paint("curve", curve, (drawn, truth))
        self.paint("readout", lambda c: draw_readout(c, slow, truth, stale), (slow, truth, stale))
        if (state := self.cursor) is not None:
            from tuiplay.render.inspector import draw_inspector

            self.paint("inspector", lambda c: draw_inspector(c, frame, truth, state))
        everyday, others = setting_controls([frame.setup], slow.altered)
        controls = [
            self.algorithm_control(frame.setup.algorithm),
            *everyday,
            speed_control(player.speed, SPEEDS, "steps"),
            world_control(frame.setup.world),
            *others,
        ]
        self.controls.show(self.palette, "Settings", controls, not self.driving and state is None)

    def _title(self) -> list[Span]:
        frame, palette = self.frame, self.palette
        title = [(frame.setup.algorithm.title, palette.strong)]
        if self.session.latest(frame.setup.algorithm) is not frame.setup.algorithm:
            title.append((" before the reload", palette.danger | BOLD))
        if self.driving:
            keys = (self.driving_keys(), palette.accent | BOLD)
            forms = (
                [*title, (" · you drive: ", palette.dim), keys],
                [("drive: ", palette.dim), keys],
            )
            return [*first_that_fits(forms, self.panels["board"].area.width - 4)] or [keys]
        about = policy_words(frame) if self.view == "arrows" else view_name(self.view, frame)
        unit = "sweep" if frame.setup.algorithm.plans else "episode"
        # A sweep's number names the values on show, as the book's k does.
        done = unit == "sweep" and bool(frame.last and frame.last.terminated)
        episode = f" · {unit} {words.tally(frame.curve.episodes + (not done), 7)}"
        if frame.setup.world.bandit:
            about = view_name(self.view, frame)
            episode = f" · {words.counted(frame.steps, 'pull', 7)}"
        title += (" · ", palette.dim), (about, palette.accent)
        room = self.panels["board"].area.width - 4 - len(" V rms 0.00") * (self.view == "error")
        return [*first_that_fits([[*title, (episode, palette.dim)]], room)] or title

    def status(self) -> Sequence[Sequence[Span]]:
        player, frame, palette = self.session.player, self.frame, self.palette
        doing = "playing"
        if player.compiling:
            doing = "compiling…"
        elif player.until:
            doing = f"to next {player.until}"
        elif player.speed == FLAT_OUT:
            doing = f"{words.tally(player.rate, 5)} steps/s"
        state = self.pace(player, doing)
        where = f"{frame.setup.world.title} · seed {frame.setup.settings.seed} · "
        steps = [f"step {words.tally(frame.steps, width)} · " for width in (15, 6)]
        return [[(text, palette.dim), state] for text in (where + steps[0], *steps, "")]

    @property
    def truth(self) -> Truth | None:
        return next(iter(self.truths), None)

    @property
    def is_solved(self) -> bool:
        """Whether `truth` is of the learner on screen."""
        return self.has_solved([self.frame])

    @on(Picture.Pointed, "#board")
    def _board_pointed(self, event: Picture.Pointed) -> None:
        state = event.picture.drawn.state_at(event.x - 1, event.y - 1)
        if event.kind == "wheel" and self.cursor is not None:
            self.action_arrow(event.button, 0)
        elif event.kind == "press" and self.driving:
            self.drive_toward(state)
        elif event.kind == "press":
            self.cursor = None if state == self.cursor and self._pinned else state
            self._pinned = True
        elif self.cursor is not None and state not in (None, self.cursor) and not self._scrolls():
            self.cursor, self._pinned = state, False
            self.redraw()

    def _scrolls(self) -> bool:
        """Where the board follows the cursor, hovering would chase its own tail."""
        shown = self.panels["board"].drawn.states
        return not np.isin(np.flatnonzero(self.frame.phase.mdp.reachable), shown).all()

    @on(Picture.Pointed, "#curve")
    def _curve_pointed(self, event: Picture.Pointed) -> None:
        if event.kind == "press":
            axes = event.picture.drawn
            self._scrubbed = axes if axes and axes.contains(event.x, event.y) else None
        if event.kind in ("press", "drag") and self._scrubbed:
            self.scrub_to(round(self._scrubbed.x_at(event.x)))
