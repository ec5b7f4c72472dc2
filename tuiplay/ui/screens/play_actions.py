"""What the keys of the Play screen do."""

from collections.abc import Callable
from functools import partial
from typing import Any, ClassVar

import numpy as np
from textual.binding import BindingType

from tuiplay.engine.core.algorithm import Algorithm
from tuiplay.render.glyphs import ARROWS
from tuiplay.render.subject import Drawn, position_in
from tuiplay.simulation.frame import Frame
from tuiplay.simulation.simulation import Simulation
from tuiplay.ui.screens.live import CURVE_KEYS, LivePage
from tuiplay.ui.screens.page import key
from tuiplay.ui.setup_controls import algorithm_control, speed_control
from tuiplay.ui.state.player import EVENTS, FLAT_OUT, SPEEDS
from tuiplay.ui.widgets.controls import Control


def moves_for(actions: list[str], pushes: bool = False) -> list[tuple[int, int]]:
    """Without a map, the arrows are the first four actions: by their names, or else in order.
    Two or three `pushes` go from left to right."""
    if pushes and len(actions) in (2, 3):
        return [(0, -1), *[(1, 0)] * (len(actions) - 2), (0, 1)]
    moves, first = list(ARROWS)[:4], [name.lower() for name in actions[:4]]
    for ways in (["up", "right", "down", "left"], ["north", "east", "south", "west"]):
        if set(first) <= set(ways):
            return [moves[ways.index(name)] for name in first]
    return moves[: len(actions)]


class PlayActions(LivePage):
    PART = "player"
    BINDINGS: ClassVar[list[BindingType]] = [
        key("space", "toggle_play", "play", "Play or pause"),
        key("s", "step", "step", "Take one step"),
        key("a", "next_algorithm", "algo", "Switch to the next algorithm"),
        key("f", "flat_out", "fast", "Run flat out, or return to the speed before"),
        key("v", "view(1)", "view", "Next view"),
        key("r", "reset", "reset", "Reset: forget everything and start again"),
        key("e", "episode", "episode", "Finish this episode"),
        key("b", "back", "back", "Rewind one step"),
        key("w", "world", "world", "Choose a world"),
        key("i", "inspect", "inspect", "Inspect states: the arrows move the cursor"),
        key("d", "drive", "drive", "Drive: the arrows take actions, and enter lists them all"),
        key("u", "until", "until", "Run until a fall, an exploratory action or a new route"),
        key("n", "new_seed", "seed", "Reset with the next seed"),
        key("A", "algorithms", "", "Choose an algorithm"),
        key("V", "view(-1)", "", "Previous view"),
        key("plus,equals_sign,add", "speed(1)", "", "Faster"),
        key("minus,subtract", "speed(-1)", "", "Slower"),
        key("B", "back_episode", "", "Rewind one episode"),
        key("comma", "scrub(-1)", "", "Rewind along the curve"),
        key("full_stop", "scrub(1)", "", "Go forward along the curve"),
        key("z", "zoom", "", "Curve: all episodes, or the latest 200"),
        *CURVE_KEYS,
        key("S", "save", "", "Save this learner to a file"),
        key("o", "open", "", "Open a saved learner"),
        key("escape", "leave", "", "Close the inspector, or stop driving"),
    ]
    frame: Frame

    def __init__(self) -> None:
        super().__init__()
        self.zoomed = self.driving = False
        self.cursor: int | None = None
        self._usual_speed = 100.0

    def footer_first(self) -> list[tuple[str, str, str]]:
        closes = "stop driving" if self.driving else "close inspector"
        return [("esc", closes, "leave")] * (self.driving or self.cursor is not None)

    def set(self, name: str, value: Any) -> None:
        session, player = self.session, self.session.player
        if name == "speed":
            player.speed = value
        elif name == "algo":
            session.change_lanes(player, [0], algo=value)
        else:
            session.change(name.strip(), value, player)

    def paused(self, act: Callable[[Simulation], object] = Simulation.explain) -> None:
        with self.app.reporting():
            self.session.player.pause(act)

    def action_toggle_play(self) -> None:
        if self.session.player.playing:
            self.paused()
        else:
            self._play()

    def _play(self, **goal: Any) -> None:
        self.session.player.play(**goal)
        self.driving = False

    def action_step(self) -> None:
        self.paused(Simulation.step)

    def action_episode(self) -> None:
        self._play(until_episode=self.frame.curve.episodes + 1)

    def action_until(self) -> None:
        from tuiplay.ui.screens.dialogs import Menu

        events = [f"the next {event}" for event in EVENTS.values()]
        self.app.push_screen(Menu("Run until", events, lambda k: self._play(until=list(EVENTS)[k])))

    def action_flat_out(self) -> None:
        player = self.session.player
        if player.speed != FLAT_OUT:
            self._usual_speed, player.speed = player.speed, FLAT_OUT
        elif player.playing:
            player.speed = self._usual_speed
        self._play()

    def action_speed(self, direction: int) -> None:
        self.apply("speed", speed_control(self.session.player.speed, SPEEDS, "").stepped(direction))

    def action_next_algorithm(self) -> None:
        self.apply("algo", self.algorithm_control(self.session.player.setup.algorithm).stepped(1))

    def action_algorithms(self) -> None:
        self.open_control(self.algorithm_control(self.session.player.setup.algorithm))

    def algorithm_control(self, current: Algorithm) -> Control:
        return algorithm_control("algo", "algorithm", current, lambda: self.session.algorithms)

    def action_zoom(self) -> None:
        self.zoomed = not self.zoomed

    def action_back(self) -> None:
        self.paused(lambda simulation: simulation.seek(simulation.steps - 1))

    def action_back_episode(self) -> None:
        def back(simulation: Simulation) -> None:
            at_its_end = simulation.steps == simulation.learner.run.episode_start
            simulation.seek_episode(simulation.episodes - at_its_end)

        self.paused(back)

    def action_scrub(self, direction: int) -> None:
        now = self.frame.steps if self.by_steps else self.frame.curve.episodes
        self.scrub_to(now + direction * max(1, self._furthest() // 25))

    def scrub_to(self, x: int) -> None:
        seek = Simulation.seek if self.by_steps else Simulation.seek_episode
        x = min(x, self._furthest())
        self.paused(lambda simulation: seek(simulation, x))

    def _furthest(self) -> int:
        frame = self.frame
        curve = frame.ghost if frame.ghost and frame.in_the_past else frame.curve
        return frame.furthest if self.by_steps else curve.episodes

    def action_inspect(self) -> None:
        self.driving = False
        here = None if self.frame.phase.grid else position_in(self.frame)
        here = self.frame.path[-1] if here is None else here
        self.cursor = here if self.cursor is None else None

    def action_drive(self) -> None:
        self.frame.setup.algorithm.require_acting("Driving")
        self.driving, self.cursor = not self.driving, None
        self.paused()

    def action_leave(self) -> None:
        self.driving, self.cursor = False, None

    def driving_keys(self) -> str:
        if grid := self.frame.phase.grid:
            return "←↑→↓" if len(grid.moves) <= 4 else "←↑→↓ or enter"
        names = self._action_names()
        named = [
            f"{ARROWS[move]} {name}" for move, name in zip(self._moves(), names[:4], strict=False)
        ]
        return ", ".join(named) + " or enter" * (len(names) > 4)

    def _moves(self) -> list[tuple[int, int]]:
        return moves_for(self._action_names(), bool(self.frame.setup.world.box))

    def _action_names(self) -> list[str]:
        world = self.frame.setup.world
        state = 0 if world.box else self.session.player.state
        return [world.action_name(state, a) for a in range(world.mdp.action_counts[state])]

    def action_arrow(self, down: int, right: int) -> None:
        grid = self.frame.phase.grid
        if self.driving:
            moves = grid.moves if grid else self._moves()
            if (down, right) in moves:
                self._drive(moves.index((down, right)))
        elif self.cursor is None:
            super().action_arrow(down, right)
        elif grid:
            self.cursor = grid.neighbour(self.cursor, down, right)
        elif isinstance(drawn := self.panels["board"].drawn, Drawn):
            self.cursor = drawn.neighbour(self.cursor, down, right)
        else:
            states = np.flatnonzero(self.frame.phase.mdp.reachable)
            index = np.searchsorted(states, self.cursor) + down + right
            self.cursor = int(states[index % len(states)])

    def action_enter(self) -> None:
        from tuiplay.ui.screens.dialogs import Menu

        if self.driving:
            where = self.frame.names.state_name(self.session.player.state)
            self.app.push_screen(Menu(f"In {where}", self._action_names(), self._drive))
        elif self.cursor is None:
            super().action_enter()

    def drive_toward(self, state: int | None) -> None:
        """A click: toward that cell on a map, and otherwise the list of actions."""
        grid = self.frame.phase.grid
        if grid is None or state is None:
            self.action_enter()
            return
        way = np.subtract(divmod(state, grid.width), divmod(self.session.player.state, grid.width))
        moves = np.array(grid.moves)
        units = moves / np.maximum(np.hypot(*moves.T), 1)[:, None]
        if way.any() or (0, 0) in grid.moves:
            self._drive(int((units @ way).argmax()) if way.any() else grid.moves.index((0, 0)))

    def _drive(self, action: int) -> None:
        with self.app.reporting():
            self.session.change_lanes(self.session.player, [0])
        with self.session.keeping_future(self.session.player):
            self.paused(lambda simulation: simulation.step(action))

    def action_save(self) -> None:
        from tuiplay.ui.screens.files import ask_to_save

        ask_to_save(self, "Save this learner", "learner.tuiplay", self.session.player.save)

    def action_open(self) -> None:
        from tuiplay.ui.screens.files import ask_to_open

        read = partial(Simulation.load, known=list(self.session.own_algorithms.values()))
        take = partial(self.session.open, "opening the file")
        ask_to_open(self, "Open a saved learner", ".tuiplay", read, take)
