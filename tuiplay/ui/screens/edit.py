"""The Edit screen: paint a world, and hand it to the learner in mid-training."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, ClassVar

from textual import on
from textual.binding import BindingType
from textual.geometry import Region

from tuiplay.engine.settings import Setting
from tuiplay.engine.world import World
from tuiplay.render.board import draw_scroll_hints
from tuiplay.render.canvas import Canvas, Span
from tuiplay.render.grid.cells import Cells
from tuiplay.render.grid.overlays import draw_cursor
from tuiplay.render.grid.terrain import draw_world
from tuiplay.render.palette import BOLD
from tuiplay.ui.screens.dialogs import confirmation
from tuiplay.ui.screens.files import ask_to_save
from tuiplay.ui.screens.page import Page, key
from tuiplay.ui.screens.play_layout import side_width
from tuiplay.ui.setup_controls import control_for, world_control
from tuiplay.ui.state.editor import BRUSHES, Editor
from tuiplay.ui.widgets.bars import Spots
from tuiplay.ui.widgets.controls import Control
from tuiplay.ui.widgets.picture import Picture
from tuiplay.worlds.drafts import MAX_SIDE
from tuiplay.worlds.grids import MOVE_SETS
from tuiplay.worlds.loading import load_world, save_world

SIDES = (*range(2, 21), 25, 30, 40, 50, 100, MAX_SIDE)
CHANCES = (0, 0.05, 0.1, 0.2, 0.3, 0.4, 0.5, 2 / 3, 0.8, 1)
REWARDS = (-100, -50, -20, -10, -5, -2, -1, 0, 1, 2, 5, 10, 20, 50, 100)
KNOBS = {
    each.name: each
    for each in (
        Setting("width", 1, "width", "Columns come and go at the right.", 2, MAX_SIDE, stops=SIDES),
        Setting("height", 1, "height", "Rows come and go at the bottom.", 2, MAX_SIDE, stops=SIDES),
        Setting("slip", 0.0, "slip", "The chance that a move veers to one side.", stops=CHANCES),
        Setting(
            "wind",
            0,
            "wind here",
            "Cells of upward push in the cursor's column.",
            -100,
            100,
            stops=tuple(range(-3, 4)),
        ),
        Setting(
            "gusts", 0.0, "gusts", "The chance that wind is one stronger or weaker.", stops=CHANCES
        ),
        Setting(
            "step_reward",
            0.0,
            "step pays",
            "The reward of an ordinary step.",
            -1e9,
            1e9,
            stops=REWARDS,
        ),
        Setting(
            "goal_reward",
            0.0,
            "goal pays",
            "The reward of the step onto the goal.",
            -1e9,
            1e9,
            stops=REWARDS,
        ),
        Setting("reward", 0.0, "$ pays", "What the reward brush paints.", -1e9, 1e9, stops=REWARDS),
    )
}
RIGHT_BUTTON = 3


class EditScreen(Page):
    MODE = "edit"
    ABOUT = (
        "Paint with the mouse (the right button erases), or move with the arrows and press space. "
        "Tab moves between the map and its settings. Applying hands the world to the learner in "
        "Play, which keeps what it knows and has to adapt."
    )
    PANELS = ("brushes", "map")
    BINDINGS: ClassVar[list[BindingType]] = [
        key("space", "paint", "paint", "Paint with the brush", show=True),
        key("tab", "switch", "settings", "Move between the map and its settings", show=True),
        key("a", "apply", "apply", "Hand this world to the learner in Play", show=True),
        key("u", "undo", "undo", "Undo", show=True),
        key("S", "save", "save", "Save the world to a file", show=True),
        key("U", "redo", "redo", "Redo", show=True),
        key("x,backspace,delete", "paint('floor')", "erase", "Erase", show=True),
        key("m", "maze", "maze", "Make a random maze of this size", show=True),
        key("b", "brush(1)", "", "Next brush"),
        key("B", "brush(-1)", "", "Previous brush"),
    ]

    def __init__(self) -> None:
        super().__init__()
        self.on_map, self._mazes, self._stroke_began = True, itertools.count(1), False
        self._seen: World | None = None

    @property
    def editor(self) -> Editor:
        return self.session.editor

    def advance(self) -> None:
        """Take up the world of Play when that has changed, unless work would be lost."""
        with self.session.player.held() as simulation:
            world, phase = simulation.world, simulation.learner.run.world.phase
        if world is not self._seen and not self.editor.unsaved:
            self._follow(world, phase)
        self._seen = world

    def _follow(self, world: World, phase: int = 0) -> None:
        self.editor.follow(world, phase)
        self.redraw()

    def arrange_in(self, room: Region) -> Mapping[str, Region]:
        brushes, rest = room.split_horizontal(3)
        board, controls = rest.split_vertical(-side_width(room) + 2)
        return {"brushes": brushes, "map": board, "controls": controls}

    def draw(self) -> None:
        editor, grid = self.editor, self.editor.draft.grid
        self.paint("brushes", self._draw_brushes, editor.brush)
        self.paint("map", self._draw_map)
        values = {
            "width": grid.width,
            "height": grid.height,
            "slip": grid.slip,
            "wind": grid.wind[editor.cursor % grid.width] if grid.wind else 0,
            "gusts": grid.gusts,
            "step_reward": grid.tiles["."].reward,
            "goal_reward": grid.tiles["G"].reward,
            "reward": editor.reward,
        }
        moves, ends = str(editor.draft.spec.get("moves", "four")), "yes" if editor.ends else "no"
        controls = [
            *(control_for(KNOBS[name], value) for name, value in values.items()),
            Control(
                "ends",
                "$ ends it",
                ends,
                ends,
                ("no", "yes"),
                help="Whether a painted reward ends the episode.",
            ),
            Control(
                "moves",
                "moves",
                moves,
                moves,
                tuple(MOVE_SETS),
                help="Other moves mean learning from scratch.",
            ),
            *(world_control(world) for world in [editor.source] if world),
        ]
        self.controls.show(self.palette, "World", controls, not self.on_map)

    def _draw_brushes(self, canvas: Canvas) -> Spots:
        palette, x, spots = canvas.palette, 1, []
        inside = canvas.frame([("Brush", palette.text | BOLD), (" b picks the next", palette.dim)])
        for name, letter in BRUSHES.items():
            start, chosen = x, name == self.editor.brush
            look = (
                (palette.paper | BOLD, palette.accent)
                if chosen
                else (palette.text, palette.surface)
            )
            x = inside.write(x, 0, f" {letter} {name} ", *look) + (canvas.width > 75)
            spots.append((range(start + 1, x + 1), name))
        return spots

    def _draw_map(self, canvas: Canvas) -> Cells:
        editor, palette = self.editor, canvas.palette
        grid, world = editor.draft.grid, editor.draft.world
        place = "  ({},{})".format(*divmod(editor.cursor, grid.width))
        title = [(f"{grid.height}×{grid.width}", palette.text | BOLD), (place, palette.dim)]
        fine = [("the goal can be reached", palette.good)] if isinstance(world, World) else []
        inside = canvas.frame(title, fine, palette.accent if self.on_map else None)
        board = inside.part(0, 0, inside.width, inside.height - 2)
        cells = Cells.fitted(grid, board, editor.cursor)
        draw_world(board, cells)
        draw_cursor(board, cells, editor.cursor)
        draw_scroll_hints(canvas, cells)
        if isinstance(world, str):
            inside.inset().paragraph(board.height, f"× {world}", palette.danger | BOLD)
        else:
            inside.inset().paragraph(board.height, editor.notice, palette.route)
        return cells

    def status(self) -> Sequence[Sequence[Span]]:
        return [[("not saved", self.palette.route | BOLD)]] if self.editor.unsaved else ()

    def set(self, name: str, value: Any) -> None:
        editor, draft, grid = self.editor, self.editor.draft, self.editor.draft.grid
        self.on_map = False
        edits = {
            "width": lambda: draft.resized(grid.height, value),
            "height": lambda: draft.resized(value, grid.width),
            "wind": lambda: draft.with_wind(editor.cursor % grid.width, value),
            "goal_reward": lambda: draft.with_goal_reward(value),
            "moves": lambda: draft.with_moves(value),
        }
        if name == "reward":
            editor.reward, editor.brush = value, "reward"
        elif name == "ends":
            editor.ends, editor.brush = value == "yes", "reward"
        elif name == "world":
            self._start_from(load_world(value))
        else:
            editor.edit(edits[name]() if name in edits else draft.but(**{name: value}))

    def _start_from(self, world: World) -> None:
        if not self.editor.unsaved:
            self._follow(world)
            return
        question = confirmation(
            "The edited world is not saved",
            "Keep editing it",
            "Discard it",
            lambda: self._follow(world),
        )
        self.app.call_later(self.app.push_screen, question)  # After any prompt has closed.

    def action_arrow(self, down: int, right: int) -> None:
        if self.on_map:
            self.editor.cursor = self.editor.draft.grid.neighbour(self.editor.cursor, down, right)
            self.redraw()
        else:
            super().action_arrow(down, right)

    def action_enter(self) -> None:
        if self.on_map:
            self.action_paint()
        else:
            super().action_enter()

    def action_switch(self) -> None:
        self.on_map = not self.on_map
        self.redraw()

    def action_paint(self, brush: str | None = None, same_stroke: bool = False) -> None:
        with self.reporting():
            self.editor.edit(
                self.editor.painted(brush or self.editor.brush), same_stroke=same_stroke
            )
        self.redraw()

    def action_brush(self, direction: int) -> None:
        names = list(BRUSHES)
        self.editor.brush = names[(names.index(self.editor.brush) + direction) % len(names)]
        self.redraw()

    def action_undo(self) -> None:
        self.editor.undo()
        self.redraw()

    def action_redo(self) -> None:
        self.editor.redo()
        self.redraw()

    def action_maze(self) -> None:
        self.editor.edit(self.editor.draft.as_maze(next(self._mazes)))
        self.redraw()

    def _sound_world(self) -> World:
        if isinstance(world := self.editor.draft.world, str):
            raise ValueError(world)
        return world

    def action_apply(self) -> None:
        player = self.session.player
        with self.reporting():
            world = self._sound_world()
            if path := self.session.world_files.get(world):
                world = replace(world, name=path, title=path)
            if (misfit := player.setup.misfit(player.setup.but(world=world))) is None:
                with player.held() as simulation:
                    simulation.change(world=world)
            else:
                player.restart(world=world)
                self.app.tell(f"Learning starts afresh: {misfit}", "warning")
            self._seen = world
            self.session.applied = world if self.editor.unsaved else None
            self.app.action_show("play")

    def action_save(self) -> None:
        draft = self.editor.draft

        def write(path: str) -> None:
            save_world(draft.spec, path)
            self.editor.saved = draft
            if isinstance(draft.world, World):
                self.session.world_files[draft.world] = path

        with self.reporting():
            self._sound_world()
            ask_to_save(self, "Save this world", "world.toml", write)

    @on(Picture.Pointed, "#brushes")
    def _brush_clicked(self, event: Picture.Pointed) -> None:
        for columns, name in event.picture.drawn if event.kind == "press" else ():
            if event.x in columns:
                self.editor.brush = name
                self.redraw()

    @on(Picture.Pointed, "#map")
    def _map_pointed(self, event: Picture.Pointed) -> None:
        state = event.picture.drawn.state_at(event.x - 1, event.y - 1)
        if event.kind == "wheel":
            self.on_map = True
            self.action_arrow(3 * event.button, 0)
        elif event.kind in ("press", "drag") and state is not None:
            before = self.editor.draft
            self._stroke_began &= event.kind == "drag"
            self.on_map, self.editor.cursor = True, state
            self.action_paint("floor" if event.button == RIGHT_BUTTON else None, self._stroke_began)
            self._stroke_began |= self.editor.draft is not before
