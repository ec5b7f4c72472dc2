"""The Edit screen: paint a world, and hand it to the learner in mid-training."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from textual import on
from textual.binding import BindingType
from textual.geometry import Region

from tuiplay.engine.world import World
from tuiplay.render.canvas import Canvas, Span
from tuiplay.render.grid.cells import Cells
from tuiplay.render.grid.overlays import draw_cursor
from tuiplay.render.grid.terrain import draw_world
from tuiplay.render.palette import BOLD
from tuiplay.render.stage import draw_scroll_hints
from tuiplay.ui.screens.edit_controls import edit_controls, set_control
from tuiplay.ui.screens.files import ask_to_save
from tuiplay.ui.screens.page import Page, key
from tuiplay.ui.screens.play_layout import side_width
from tuiplay.ui.setup_controls import world_control
from tuiplay.ui.state.editor import BRUSHES, Editor
from tuiplay.ui.widgets.bars import Spots
from tuiplay.ui.widgets.picture import Picture
from tuiplay.worlds.loading import save_world

RIGHT_BUTTON = 3


class EditScreen(Page):
    MODE = "edit"
    ABOUT = (
        "Paint with the mouse (the right button erases), or move with the arrows and press space. "
        "Tab moves between the map and its settings. When you leave, every screen gets the world. "
        "Learners keep what they know, and have to adapt."
    )
    PANELS = ("brushes", "map")
    BINDINGS: ClassVar[list[BindingType]] = [
        key("space", "paint", "paint", "Paint with the brush"),
        key("tab", "switch", "settings", "Move between the map and its settings"),
        key("a", "apply", "apply", "Apply this world, and go to Play"),
        key("u", "undo", "", "Undo an edit"),
        key("S", "save", "save", "Save the world to a file"),
        key("U", "redo", "", "Redo an edit"),
        key("x,backspace,delete", "paint('floor')", "erase", "Erase"),
        key("m", "maze", "maze", "Make a random maze of this size"),
        key("b", "brush(1)", "", "Next brush"),
        key("B", "brush(-1)", "", "Previous brush"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.on_map, self._mazes, self._stroke_began = True, itertools.count(1), False
        self._on_stroke, self._focus = False, 0
        """The cell that the view keeps in sight. The mouse leaves it be, or the map would slide."""

    @property
    def editor(self) -> Editor:
        return self.session.editor

    @property
    def can_undo(self) -> bool:
        return self.editor.pending or super().can_undo

    def undo(self) -> None:
        """Edits that have not been handed on go first, one at a time."""
        if self.editor.pending and self.editor.done:
            self.editor.undo()
        else:
            super().undo()

    def redo(self) -> None:
        if self.editor.undone and (self.editor.pending or not self.session.history.undone):
            self.editor.redo()
        else:
            super().redo()

    def command(self) -> str:
        self.session.apply_edits()
        return super().command()

    def arrange_in(self, room: Region) -> Mapping[str, Region]:
        brushes, rest = room.split_horizontal(3)
        board, controls = rest.split_vertical(-side_width(room) + 2)
        return {"brushes": brushes, "map": board, "controls": controls}

    def draw(self) -> None:
        self.paint("brushes", self._draw_brushes, self.editor.brush)
        self.paint("map", self._draw_map)
        controls = [*edit_controls(self.editor), world_control(self.session.setup.world)]
        self.controls.show(self.palette, "World", controls, not self.on_map)

    def _draw_brushes(self, canvas: Canvas) -> Spots:
        palette, x, spots = canvas.palette, 1, []
        inside = canvas.frame([("Brush", palette.strong), (" b picks the next", palette.dim)])
        for name, letter in BRUSHES.items():
            start, chosen = x, name == self.editor.brush
            look = (palette.text, palette.surface)
            look = (palette.paper | BOLD, palette.accent) if chosen else look
            x = inside.write(x, 0, f" {letter} {name} ", *look) + (canvas.width > 75)
            spots.append((range(start + 1, x + 1), f"take('{name}')"))
        return spots

    def _draw_map(self, canvas: Canvas) -> Cells:
        editor, palette = self.editor, canvas.palette
        grid, world = editor.draft.grid, editor.draft.world
        place = "  ({},{})".format(*divmod(editor.cursor, grid.width))
        title = [(f"{grid.height}×{grid.width}", palette.strong), (place, palette.dim)]
        inside = canvas.frame(title, self._verdict(), palette.accent if self.on_map else None)
        board = inside.part(0, 0, inside.width, inside.height - 2)
        cells = Cells.fitted(grid, board, self._focus)
        if not cells.shows(editor.cursor):
            cells, self._focus = Cells.fitted(grid, board, editor.cursor), editor.cursor
        draw_world(board, cells)
        draw_cursor(board, cells, editor.cursor)
        draw_scroll_hints(canvas, cells)
        if isinstance(world, str):
            inside.inset().paragraph(board.height, f"× {world}", palette.danger | BOLD)
        else:
            inside.inset().paragraph(board.height, editor.notice, palette.accent)
        return cells

    def _verdict(self) -> list[Span]:
        draft, palette = self.editor.draft, self.palette
        if isinstance(draft.world, str):
            return []
        limit = self.session.setup.but(world=draft.world).fitted().settings.max_steps
        if draft.steps_to_goal is None and draft.world.spec.get("continuing"):
            return [("it goes on for ever, and needs no G", palette.good)]
        if draft.steps_to_goal is None:
            return [("no way leads to a G", palette.danger | BOLD)]
        if draft.steps_to_goal > limit:
            return [(f"G is past the limit of {limit:,} steps", palette.danger | BOLD)]
        return [("the goal can be reached", palette.good)]

    def status(self) -> Sequence[Sequence[Span]]:
        unsaved = self.editor.unsaved and not self.session.served
        return [[("not saved", self.palette.strong)]] if unsaved else ()

    def set(self, name: str, value: Any) -> None:
        self.on_map = False
        if name == "world":
            self.session.change(name, value)
        else:
            set_control(self.editor, name, value)

    def action_arrow(self, down: int, right: int) -> None:
        if self.on_map:
            self.editor.cursor = self.editor.draft.grid.neighbour(self.editor.cursor, down, right)
        else:
            super().action_arrow(down, right)

    def action_enter(self) -> None:
        if self.on_map:
            self.action_paint()
        else:
            super().action_enter()

    def action_switch(self) -> None:
        self.on_map = not self.on_map

    def action_paint(self, brush: str | None = None) -> None:
        self._paint(brush, [self.editor.cursor])

    def _paint(self, brush: str | None, states: Sequence[int], same_stroke: bool = False) -> None:
        with self.app.reporting():
            painted = self.editor.painted(brush or self.editor.brush, states)
            self.editor.edit(painted, same_stroke=same_stroke)

    def action_brush(self, direction: int) -> None:
        names = list(BRUSHES)
        self.editor.brush = names[(names.index(self.editor.brush) + direction) % len(names)]

    def action_take(self, brush: str) -> None:
        self.editor.brush = brush

    def action_undo(self) -> None:
        self.editor.undo()

    def action_redo(self) -> None:
        self.editor.redo()

    def action_maze(self) -> None:
        self.editor.edit(self.editor.draft.as_maze(next(self._mazes)))

    def _sound_world(self) -> World:
        if isinstance(world := self.editor.draft.world, str):
            raise ValueError(world)
        return world

    def action_apply(self) -> None:
        self._sound_world()
        self.app.action_show("play")

    def action_save(self) -> None:
        editor, draft, world = self.editor, self.editor.draft, self._sound_world()

        def write(path: str) -> None:
            save_world(draft.spec, path)
            editor.saved, self.session.world_files[world] = draft, path

        ask_to_save(self, "Save this world", "world.toml", write)

    @on(Picture.Pointed, "#map")
    def _map_pointed(self, event: Picture.Pointed) -> None:
        state = event.picture.drawn.state_at(event.x - 1, event.y - 1)
        if event.kind == "wheel":
            self.on_map = True
            self.action_arrow(3 * event.button, 0)
        elif event.kind in ("press", "drag") and state is not None:
            editor, before = self.editor, self.editor.draft
            self._stroke_began &= event.kind == "drag"
            start = editor.cursor if event.kind == "drag" and self._on_stroke else state
            self.on_map, editor.cursor = True, state
            brush = "floor" if event.button == RIGHT_BUTTON else None
            self._paint(brush, _line(start, state, before.grid.width), self._stroke_began)
            self._stroke_began |= editor.draft is not before
        self._on_stroke = event.kind in ("press", "drag") and state is not None


def _line(start: int, end: int, width: int) -> list[int]:
    """The mouse reports only some of the cells that it crosses. Each here touches the last."""
    down, right = end // width - start // width, end % width - start % width
    moves = [
        ((k + 0.5) / abs(span), unit if span > 0 else -unit)
        for span, unit in ((down, width), (right, 1))
        for k in range(abs(span))
    ]
    return list(itertools.accumulate((move for _, move in sorted(moves)), initial=start))
