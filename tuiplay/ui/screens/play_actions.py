"""What the keys of the Play screen do."""

from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
from textual.binding import Binding, BindingType

from tuiplay.render.glyphs import ARROWS
from tuiplay.render.views import VIEWS
from tuiplay.simulation.frame import Frame
from tuiplay.simulation.setups import RESTARTING
from tuiplay.simulation.simulation import Simulation
from tuiplay.ui.screens.page import Page, key
from tuiplay.ui.setup_controls import algorithm_control, speed_control, world_control
from tuiplay.ui.state.player import FLAT_OUT, SPEEDS

EVENTS = {
    "fall": "the next fall",
    "exploration": "the next exploratory action",
    "route": "the next change of greedy route",
}


class PlayActions(Page):
    BINDINGS: ClassVar[list[BindingType]] = [
        key("space", "toggle_play", "play", "Play or pause", show=True),
        key("s", "step", "step", "Take one step", show=True),
        key("a", "next_algorithm", "algo", "Switch to the next algorithm", show=True),
        key("f", "flat_out", "fast", "Run flat out, or return to the speed before", show=True),
        key("v", "view(1)", "view", "Next view: " + ", ".join(VIEWS), show=True),
        key("r", "reset", "reset", "Forget everything and start again", show=True),
        key("e", "episode", "episode", "Finish this episode", show=True),
        key("b", "back", "back", "Go back one step", show=True),
        key("w", "world", "world", "Choose a world", show=True),
        key("i", "inspect", "inspect", "Inspect states: the arrows move the cursor", show=True),
        key(
            "d",
            "drive",
            "drive",
            "Drive: the arrows take actions, and enter lists them all",
            show=True,
        ),
        key(
            "u",
            "until",
            "until",
            "Run until a fall, an exploratory action or a new route",
            show=True,
        ),
        key("n", "new_seed", "seed", "Start again with the next seed", show=True),
        key("A", "algorithms", "", "Choose an algorithm, or open your own"),
        key("V", "view(-1)", "", "Previous view"),
        key("plus,equals_sign", "speed(1)", "", "Faster"),
        key("minus", "speed(-1)", "", "Slower"),
        key("B", "back_episode", "", "Go back one episode"),
        key("comma", "scrub(-1)", "", "Scrub back along the curve"),
        key("full_stop", "scrub(1)", "", "Scrub forward again"),
        key("z", "zoom", "", "Curve: all episodes, or the latest 200"),
        key("y", "measure", "", "Curve: returns, or steps per episode"),
        key("S", "save", "", "Save this learner to a file"),
        key("o", "open", "", "Open a saved learner"),
        Binding("escape", "leave", show=False),
    ]
    frame: Frame

    def __init__(self) -> None:
        super().__init__()
        self.view, self.zoomed, self.driving = VIEWS[0], False, False
        self.measure: str | None = None
        self.cursor: int | None = None
        self._usual_speed = 100.0

    def label(self, binding: Binding) -> str:
        playing = binding.action == "toggle_play" and self.session.player.playing
        return "pause" if playing else binding.description

    def set(self, name: str, value: Any) -> None:
        player = self.session.player
        changes = {"algo": self.session.latest(player.setup.algorithm), name: value}
        if name == "speed":
            player.speed = value
        elif name in RESTARTING:
            player.restart(**changes)
        else:
            with player.held() as simulation:
                simulation.change(**changes)

    def paused(self, act: Callable[[Simulation], object]) -> None:
        with self.reporting():
            self.session.player.pause()
            with self.session.player.held() as simulation:
                act(simulation)
        self.wake()

    def action_toggle_play(self) -> None:
        if self.session.player.playing:
            self.paused(lambda _: None)
        else:
            self._play()

    def _play(self, **goal: Any) -> None:
        self.driving = False
        self.session.player.play(**goal)
        self.wake()

    def action_step(self) -> None:
        self.paused(Simulation.step)

    def action_episode(self) -> None:
        with self.session.player.held() as simulation:
            following = simulation.episodes + 1
        self._play(until_episode=following)

    def action_until(self) -> None:
        from tuiplay.ui.screens.dialogs import Menu

        self.app.push_screen(
            Menu("Run until", list(EVENTS.values()), lambda k: self._play(until=list(EVENTS)[k]))
        )

    def action_flat_out(self) -> None:
        player = self.session.player
        if player.speed != FLAT_OUT:
            self._usual_speed, player.speed = player.speed, FLAT_OUT
        elif player.playing:
            player.speed = self._usual_speed
        self._play()

    def action_speed(self, direction: int) -> None:
        self.apply("speed", speed_control(self.session.player.speed, SPEEDS, "").stepped(direction))

    def action_reset(self) -> None:
        self.apply("seed", self.session.player.setup.settings.seed)

    def action_new_seed(self) -> None:
        self.apply("seed", self.session.player.setup.settings.seed + 1)

    def action_next_algorithm(self) -> None:
        known, current = self.session.algorithms, self.session.player.setup.algorithm
        self.apply("algo", algorithm_control("", "", current, known).stepped(1))

    def action_algorithms(self) -> None:
        self.open_control(algorithm_control("algo", "", self.session.player.setup.algorithm, ()))

    def action_world(self) -> None:
        self.open_control(world_control(self.session.player.setup.world))

    def action_view(self, direction: int) -> None:
        self.view = VIEWS[(VIEWS.index(self.view) + direction) % len(VIEWS)]
        self.redraw()

    def action_zoom(self) -> None:
        self.zoomed = not self.zoomed
        self.redraw()

    def action_measure(self) -> None:
        shown = self.measure or self.session.player.setup.world.curve
        self.measure = "steps" if shown == "return" else "return"
        self.redraw()

    def action_back(self) -> None:
        self.paused(lambda simulation: simulation.seek(simulation.steps - 1))

    def action_back_episode(self) -> None:
        def back(simulation: Simulation) -> None:
            at_its_end = simulation.steps == simulation.learner.run.episode_start
            simulation.seek_episode(simulation.episodes - at_its_end)

        self.paused(back)

    def action_scrub(self, direction: int) -> None:
        self.scrub_to(self.frame.curve.episodes + direction * max(1, self._last_episode() // 25))

    def scrub_to(self, episode: int) -> None:
        self.paused(lambda simulation: simulation.seek_episode(min(episode, self._last_episode())))

    def _last_episode(self) -> int:
        frame = self.frame
        return max(
            frame.curve.episodes, frame.ghost.episodes if frame.ghost and frame.in_the_past else 0
        )

    def action_inspect(self) -> None:
        self.driving = False
        self.cursor = self.frame.path[-1] if self.cursor is None else None
        self.redraw()

    def action_drive(self) -> None:
        self.driving, self.cursor = not self.driving, None
        self.paused(lambda _: None)

    def action_leave(self) -> None:
        self.driving, self.cursor = False, None
        self.redraw()

    def driving_keys(self) -> str:
        grid = self.frame.phase.grid
        return "←↑→↓, esc ends" if grid and len(grid.moves) <= 4 else "←↑→↓ or enter"

    def action_arrow(self, down: int, right: int) -> None:
        grid = self.frame.phase.grid
        if self.driving:
            # Without a map, the arrows are the first four actions, in the usual order.
            moves = grid.moves if grid else list(ARROWS)
            if (down, right) in moves:
                self._drive(moves.index((down, right)))
        elif self.cursor is None:
            super().action_arrow(down, right)
        elif grid:
            self.cursor = grid.neighbour(self.cursor, down, right)
            self.redraw()
        else:
            states = np.flatnonzero(self.frame.phase.mdp.reachable)
            self.cursor = int(
                states[(np.searchsorted(states, self.cursor) + down + right) % len(states)]
            )
            self.redraw()

    def action_enter(self) -> None:
        from tuiplay.ui.screens.dialogs import Menu

        if self.driving:
            with self.session.player.held() as simulation:
                world, state = simulation.world, simulation.state
            names = [world.action_name(state, a) for a in range(world.mdp.action_counts[state])]
            self.app.push_screen(Menu(f"In {world.state_name(state)}", names, self._drive))
        elif self.cursor is None:
            super().action_enter()

    def drive_toward(self, state: int | None) -> None:
        """A click: toward that cell on a map, and otherwise the list of actions."""
        grid = self.frame.phase.grid
        if grid is None or state is None:
            self.action_enter()
            return
        with self.session.player.held() as simulation:
            way = np.subtract(divmod(state, grid.width), divmod(simulation.state, grid.width))
        moves = np.array(grid.moves)
        units = moves / np.maximum(np.hypot(*moves.T), 1)[:, None]
        if way.any() or (0, 0) in grid.moves:
            self._drive(int((units @ way).argmax()) if way.any() else grid.moves.index((0, 0)))

    def _drive(self, action: int) -> None:
        self.apply("algo", self.session.latest(self.session.player.setup.algorithm))
        self.paused(lambda simulation: simulation.step(action))

    def action_save(self) -> None:
        from tuiplay.ui.screens.files import ask_to_save

        def write(path: str) -> None:
            with self.session.player.held() as simulation:
                simulation.save(path)

        ask_to_save(self, "Save this learner", "learner.tuiplay", write)

    def action_open(self) -> None:
        from tuiplay.ui.screens.files import ask_to_open

        def read(path: str) -> None:
            opened = Simulation.load(path, known=self.session.own_algorithms.values())
            self.session.player.pause()
            self.session.player.replace(opened)

        ask_to_open(self, "Open a saved learner", ".tuiplay", read)
