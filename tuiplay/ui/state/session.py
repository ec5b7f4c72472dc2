"""All that the playground holds, shared by its screens."""

from functools import cached_property
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

from tuiplay.engine import algorithms
from tuiplay.engine.algorithm import Algorithm, built_in
from tuiplay.engine.world import World
from tuiplay.simulation.simulation import Simulation
from tuiplay.simulation.user_code import load_algorithm
from tuiplay.ui.state.player import Player
from tuiplay.worlds.drafts import EDITED

if TYPE_CHECKING:
    from tuiplay.ui.state.bench import Bench
    from tuiplay.ui.state.course import Course
    from tuiplay.ui.state.editor import Editor
    from tuiplay.ui.state.race import Race


class Session:
    """Each screen's state is made when it is first needed, from what Play has at that moment."""

    def __init__(self, simulation: Simulation, served: bool) -> None:
        self.player, self.served = Player(simulation), served
        first = simulation.setup.algorithm
        self.own_algorithms = {first.name: first} if first.source is not None else {}
        self.applied: World | None = None
        self.world_files: WeakKeyDictionary[World, str] = WeakKeyDictionary()

    @cached_property
    def race(self) -> "Race":
        from tuiplay.ui.state.race import Race

        rivals = [*self.own_algorithms.values(), "sarsa", "q-learning"][:2]
        return Race([self.player.setup.but(algo=algo) for algo in rivals])

    @cached_property
    def bench(self) -> "Bench":
        from tuiplay.ui.state.bench import Bench

        usual = map(built_in, algorithms.NAMES[:3])
        return Bench(self.player.setup, [*self.own_algorithms.values(), *usual])

    @cached_property
    def editor(self) -> "Editor":
        from tuiplay.ui.state.editor import Editor

        return Editor()

    @cached_property
    def course(self) -> "Course":
        from tuiplay.ui.state.course import Course

        return Course(self)

    def has(self, part: str) -> bool:
        return part in vars(self)

    @property
    def unsaved_world(self) -> bool:
        """Undoing on the Edit screen can leave Play with the only copy."""
        playing = self.player.setup.world
        only_in_play = playing is self.applied and playing not in self.world_files
        return only_in_play or (self.has("editor") and self.editor.unsaved)

    @property
    def algorithms(self) -> list[Algorithm]:
        return [*map(built_in, algorithms.NAMES), *self.own_algorithms.values()]

    def require_files(self) -> None:
        """Everything that touches a file asks here first."""
        if self.served:
            raise ValueError("a served playground cannot read, write or run files")

    def load_own(self, path: str) -> Algorithm:
        self.require_files()
        algorithm = load_algorithm(path)
        if algorithm.source is not None:
            self.own_algorithms[algorithm.name] = algorithm
        return algorithm

    def latest(self, algorithm: Algorithm) -> Algorithm:
        """A rewind may have gone back past a reload, to code that is no longer on disk."""
        return self.own_algorithms.get(algorithm.name, algorithm)

    def reload_own(self) -> None:
        """Read the user's files again. Every learner that runs one goes on with the new code."""
        if not self.own_algorithms:
            raise ValueError("there is nothing to reload: start with --algo mine.py")
        for name in list(self.own_algorithms):
            self.load_own(name)
        with self.player.held() as playing:
            for simulation in [playing, *(self.race.lanes if self.has("race") else ())]:
                simulation.change(algo=self.latest(simulation.setup.algorithm))
        if self.has("bench"):
            self.bench.change("algorithms", [*map(self.latest, self.bench.algorithms)])

    def name_for_command(self, world: World) -> str:
        if (name := self.world_files.get(world, world.name)) == EDITED:
            raise ValueError(
                "a command needs a file: save the edited world first, on the Edit screen"
            )
        return name

    def close(self) -> None:
        self.player.playing = False
        if self.has("bench"):
            self.bench.cancel()
