"""Play, for a user's own script: the same board, update and curve, and the keys that can apply."""

import math
import re
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any, ClassVar

from textual.binding import Binding, BindingType
from textual.geometry import Region

from tuiplay.render import words
from tuiplay.render.canvas import Canvas, Span, first_that_fits
from tuiplay.render.palette import BOLD
from tuiplay.render.pictures import room_for
from tuiplay.ui.aside import aside
from tuiplay.ui.screens.page import Page, key
from tuiplay.ui.screens.play_layout import play_layout
from tuiplay.ui.setup_controls import speed_control
from tuiplay.ui.state.player import FLAT_OUT, SPEEDS
from tuiplay.ui.widgets.bars import Spots
from tuiplay.watching import panels
from tuiplay.watching.script import Script
from tuiplay.watching.sight import Answers, Sight

SOLVE_SECONDS = 0.5
ESCAPES = re.compile(r"\x1b\[[\d;?]*[A-Za-z]")
NOT_OURS = "a,A,w,n,d,b,B,comma,full_stop"


class WatchScreen(Page):
    MODE = "watch"
    ABOUT = (
        "Your script runs unchanged, and is held between its steps. An update is shown as a sum "
        "only if the script's own numbers give the value that it stored. The algorithm, the "
        "settings and the world are the script's: edit it and press r."
    )
    PANELS = ("board", "answer", "equation", "curve", "readout", "script", "output")
    BINDINGS: ClassVar[list[BindingType]] = [
        key("space", "toggle_play", "play", "Play or pause"),
        key("s", "step", "step", "Let it take one step"),
        key("f", "flat_out", "fast", "Run flat out, or return to the speed before"),
        key("v", "view(1)", "view", "Next view"),
        key("c", "verdict", "check", "What `tuiplay check` says of the script"),
        key("o", "output", "output", "What the script has printed"),
        key("e", "episode", "episode", "Finish this episode"),
        key("r", "again", "rerun", "Run the script again, as it is now in its file"),
        key("V", "view(-1)", "", "Previous view"),
        key("plus,equals_sign,add", "speed(1)", "", "Faster. So is →"),
        key("minus,subtract", "speed(-1)", "", "Slower. So is ←"),
        key("y", "measure", "", "Curve: return, or steps"),
        Binding(NOT_OURS, "not_ours", show=False),
    ]

    def __init__(self, script: Script, again: Callable[[], Script]) -> None:
        super().__init__()
        self.script, self._again = script, again
        self.view, self.column, self.answers = "arrows", "returns", Answers()
        self.scrolled: int | None = None
        self._usual_speed, self._solve_due = script.speed, 0.0
        self._solved: Sight | None = None
        self._solving = False

    @property
    def can_undo(self) -> bool:
        return False

    def waiting(self) -> bool:
        return False

    def assignment(self) -> str:
        return self.script.trouble

    def tell_news(self) -> None:
        """Its only news is trouble, which stays in the banner."""

    def leisurely(self) -> bool:
        return self.script.speed <= 1000 and self.script.playing

    def advance(self) -> float | None:
        self.script.tick()
        return None if self.script.idle else 1 / 15

    @property
    def about(self) -> str:
        from tuiplay.render.guide import board_help

        if not (world := self.script.sight.world if self.script.sight else None):
            return self.ABOUT
        ends = " T is where episodes have ended." * bool(world.grid and not world.name)
        return f"{self.ABOUT}\n\n{board_help(world, self.panels['board'].drawn)}{ends}"

    def view_help(self) -> list[tuple[str, str]]:
        return list(panels.VIEWS.items())

    def label(self, binding: Binding) -> str:
        playing = binding.action == "toggle_play" and self.script.playing
        return "pause" if playing else binding.description

    def footer_first(self) -> list[tuple[str, str, str]]:
        return [("enter", "answer its question", "enter")] * self.script.asking

    def arrange_in(self, room: Region) -> Mapping[str, Region]:
        sight = self.script.sight
        grid = sight.world.grid if sight and sight.world else None
        wanted = room_for(sight.world if sight else None, self.view)
        if room.height < 36 or room.width < 130:
            areas = play_layout(room, grid, 0, self.view, False, wanted)
            return areas | ({"script": areas.pop("controls")} if "controls" in areas else {})
        # The board gets the whole width, which the exact answer can then share.
        board, below = room.split_horizontal(-max(17, room.height * 9 // 20))
        script, rest = below.split_vertical(40)
        middle, right = rest.split_vertical(-40)
        areas = dict(zip(("equation", "curve"), middle.split_horizontal(6), strict=True))
        areas |= dict(zip(("readout", "output"), right.split_horizontal(6), strict=True))
        if sight and not sight.doubt and self.view in ("arrows", "max Q"):
            board, areas["answer"] = board.split_vertical(board.width // 2)
        return areas | {"board": board, "script": script}

    def draw(self) -> None:
        script, sight = self.script, self.script.sight
        if sight and (verdict := script.verdict) and verdict.gamma is not None:
            known = sight.settings.get("γ", (0, "from"))[1]
            if known.startswith("from") and sight.settings.get("γ", (None,))[0] != verdict.gamma:
                sight = replace(
                    sight, settings={**sight.settings, "γ": (verdict.gamma, "by check")}
                )
        self.paint("script", lambda canvas: self._draw_script(canvas, sight))
        self.paint("output", self._draw_output, len(script.output))
        if not sight:
            for name in ("board", "equation", "curve", "readout"):
                self.paint(name, self._draw_nothing if name == "board" else Canvas.frame)
            return
        self._solve(sight)
        answers = (
            self.answers if self.answers.world is sight.world and not sight.doubt else Answers()
        )
        steady, view = script.playing and script.speed > 10, self.view
        self.paint(
            "board", lambda c: panels.draw_board(c, sight, answers, view, steady, self.scrolled)
        )
        followed = None if sight.world and sight.world.grid else (sight.path, steady, self.scrolled)
        self.paint(
            "answer",
            lambda c: panels.draw_answer(c, sight, answers, steady, self.scrolled),
            (answers.optimal, followed, "γ" in sight.settings, sight.steps * bool(followed)),
        )
        self.paint("equation", lambda canvas: panels.draw_update(canvas, sight))
        drawn = sight.curve, answers.best_return, self.column, sight.marks
        self.paint("curve", lambda c: panels.draw_curve(c, sight, answers, self.column), drawn)
        self.paint("readout", lambda canvas: panels.draw_readout(canvas, sight, answers))

    def _solve(self, sight: Sight) -> None:
        old, early = self._solved, self.script.playing and time.monotonic() < self._solve_due
        same = old and old.q is sight.q and old.settings == sight.settings
        if self._solving or same or early or sight.doubt:
            return

        def solve() -> Answers:
            from tuiplay.watching.answers import find_answers

            return find_answers(sight)

        def solved(answers: Callable[[], Answers]) -> None:
            self.answers, self._solving = answers(), False
            self._solve_due = time.monotonic() + SOLVE_SECONDS
            if not self.script.playing:
                self.redraw()

        self._solving, self._solved = True, sight
        aside(self, solve, solved)

    def _draw_nothing(self, canvas: Canvas) -> None:
        text = "Waiting for the script's first step."
        if self.script.status is not None:
            text = "It took no step in a world: one of Gymnasium's, or a class with step and reset."
        canvas.frame().inset().paragraph(1, text, canvas.palette.text)

    def _draw_script(self, canvas: Canvas, sight: Sight | None) -> None:
        palette, script, verdict = canvas.palette, self.script, self.script.verdict
        hint = [("←→", palette.accent | BOLD), (" speed", palette.dim)]
        inside = canvas.frame(Path(script.file).name, hint).inset()
        speed = speed_control(script.speed, SPEEDS, "").text
        rows = [("speed", [(speed, palette.text)])]
        rows += panels.setting_rows(canvas, sight) if sight else []
        for y, (label, value) in enumerate(rows):
            panels.draw_row(inside, y, label, value)
        y = len(rows) + (inside.height > 9)
        if not verdict:
            why = "checking…" if script.checking else "not checked: it is given arguments"
            inside.paragraph(y, why, palette.dim)
            return
        ink = {"right": palette.good, "wrong": palette.danger}.get(verdict.word, palette.text)
        panels.draw_row(inside, y, "check says", [(verdict.word, ink | BOLD)])
        follows = f"The steps checked follow {verdict.observed}." * bool(verdict.observed)
        explanation = words.capital(verdict.explanation) if follows else verdict.explanation
        whole = " ".join(filter(None, [follows, explanation]))
        texts = [
            whole,
            explanation or follows,
            f"{verdict.cause or verdict.algorithm}. Press c for more.",
        ]
        inside.part(0, y + 1, inside.width, inside.height).whole_paragraph(texts, palette.text)

    def _printed(self, size: int) -> list[str]:
        text = ESCAPES.sub("", self.script.output[-size:].decode(errors="replace"))
        return [line.rstrip("\r").rpartition("\r")[2] for line in text.rstrip().split("\n")]

    def _draw_output(self, canvas: Canvas) -> None:
        inside = canvas.frame("It has printed" + " nothing" * (not self.script.output)).inset()
        for y, line in enumerate(self._printed(4000)[-inside.height :]):
            inside.write(0, y, line, canvas.palette.text)

    def draw_top(self, canvas: Canvas, status: Sequence[Sequence[Span]]) -> Spots:
        palette = canvas.palette
        canvas.paper[:] = palette.surface
        x = canvas.write(0, 0, " tuiplay ", palette.strong)
        x = canvas.write(x, 0, " Watch ", palette.paper | BOLD, palette.accent)
        canvas.right(0, first_that_fits(status, canvas.width - x - 2), margin=1)
        return []

    def status(self) -> Sequence[Sequence[Span]]:
        script, sight, palette = self.script, self.script.sight, self.palette
        state = ("playing", palette.good) if script.playing else ("paused", palette.strong)
        if script.asking:
            state = "it waits for input: press enter", palette.accent | BOLD
        elif script.status is not None:
            state = ("failed", palette.danger) if script.status else ("finished", palette.strong)
        where = f"{sight.title} · step {words.tally(sight.steps)} · " if sight else ""
        return [[(where, palette.dim), state], [state]]

    def _unended(self) -> Script:
        if self.script.status is not None:
            raise ValueError("The script has ended. r runs it again.")
        return self.script

    def action_toggle_play(self) -> None:
        self._unended().play(not self.script.playing)

    def action_step(self) -> None:
        self._unended().step()

    def action_episode(self) -> None:
        self._unended().finish_episode()

    def action_flat_out(self) -> None:
        script = self._unended()
        if not math.isinf(script.speed):
            self._usual_speed, script.speed = script.speed, FLAT_OUT
        elif script.playing:
            script.speed = self._usual_speed
        script.play(True)

    def action_speed(self, direction: int) -> None:
        self.script.speed = speed_control(self.script.speed, SPEEDS, "").stepped(direction)

    def action_arrow(self, down: int, right: int) -> None:
        sight = self.script.sight
        if right:
            self.action_speed(right)
        elif sight and sight.world and not sight.world.grid:
            rows = sight.phase.mdp.reachable.nonzero()[0].tolist()
            at = rows.index(self.scrolled) + 3 * down if self.scrolled in rows else 0
            self.scrolled = rows[min(at, len(rows) - 1)] if at >= 0 else None

    def action_view(self, direction: int) -> None:
        views = list(panels.VIEWS)
        self.view = views[(views.index(self.view) + direction) % len(views)]

    def action_measure(self) -> None:
        self.column = "steps" if self.column == "returns" else "returns"

    def action_again(self) -> None:
        speed = self.script.speed
        self.script.close()
        self.script, self.scrolled = self._again(), None
        self.script.speed = speed

    def action_not_ours(self) -> None:
        self.app.tell("The script picks its algorithm, world and actions, and cannot be rewound.")

    def action_enter(self) -> None:
        from tuiplay.ui.screens.dialogs import Prompt

        if self.script.asking:
            asked, answer = self._printed(400)[-1], self.script.answer
            self.app.push_screen(Prompt("The script asks", asked, "", lambda t: answer(t + "\n")))

    def action_verdict(self) -> None:
        if verdict := self.script.verdict:
            self._read("tuiplay check, on a run of its own", verdict.lines())
        elif self.script.checking:
            self.app.tell("The check is still at work.")
        else:
            self.app.tell("The check gives a script no arguments, so it would judge another run.")

    def action_output(self) -> None:
        self._read("What the script has printed", self._printed(20_000)[-200:], end=True)

    def _read(self, title: str, lines: list[str], **where: Any) -> None:
        from tuiplay.ui.screens.dialogs import Reader

        self.app.push_screen(Reader(title, "\n".join(lines) or "Nothing.", **where))
