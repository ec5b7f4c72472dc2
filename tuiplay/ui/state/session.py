"""All that the playground holds. It alone changes the world and the settings, for every screen."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any
from weakref import WeakKeyDictionary

from tuiplay.engine.core.algorithm import Algorithm, built_ins
from tuiplay.engine.features.settings import SETTINGS as FEATURES
from tuiplay.engine.world import World
from tuiplay.rules.fit import carried, offered, rivals_in
from tuiplay.rules.loading import load_algorithm
from tuiplay.rules.rivals import varied
from tuiplay.rules.setup import RESTARTING, Setup
from tuiplay.rules.shell import command_for
from tuiplay.simulation.simulation import Simulation
from tuiplay.ui.state.learners import Learners
from tuiplay.ui.state.player import Player
from tuiplay.ui.state.undo import History, Moment
from tuiplay.worlds.building import EDITED, is_unnamed

if TYPE_CHECKING:
    from tuiplay.ui.state.bench import Bench
    from tuiplay.ui.state.editor import Editor
    from tuiplay.ui.state.race import Race

UNDO, REDO = "Z", "Y"


@dataclass(eq=False)
class Trial:
    """A lesson's experiment, which has the playground on loan."""

    mode: str
    task: str
    """For the banner; empty once the reader has gone on."""
    stage: object
    bench: "Bench | None"
    before: Moment | None = None
    """What the lesson has replaced."""


class Session:
    """Its parts are made when first needed, and give way only through `replace`, for undo."""

    PARTS = ("player", "race", "bench", "editor")
    trial: Trial | None = None
    own_lesson = ""
    """The file of a lesson that is listed with the built-ins."""

    def __init__(self, simulation: Simulation, served: bool) -> None:
        self.setup = simulation.setup
        """The world and the settings. Each screen has algorithms of its own."""
        self.player, self.served = Player(simulation), served
        self.history, self.finished_lessons = History(), set[str]()
        self.mode = "play"
        """The screen in use."""
        self.news = ""
        """For the user, until a screen has told it."""
        first = simulation.setup.algorithm
        self.own_algorithms = {first.name: first} if first.source is not None else {}
        self.world_files: WeakKeyDictionary[World, str] = WeakKeyDictionary()

    @cached_property
    def race(self) -> "Race":
        from tuiplay.ui.state.race import Race

        rivals = rivals_in(self.setup.world, self.own_algorithms.values())[:2]
        return Race([Simulation.of(self.setup.suited(algo)) for algo in rivals])

    @cached_property
    def bench(self) -> "Bench":
        from tuiplay.ui.state.bench import Bench

        own = self.own_algorithms.values()
        return Bench(self.setup, rivals_in(self.setup.world, own)[: 3 + len(own)])

    @cached_property
    def editor(self) -> "Editor":
        from tuiplay.ui.state.editor import Editor

        world, phase = self.setup.world, self.player.frame.phase
        return Editor(world, world.phases.index(phase) if phase in world.phases else 0)

    def has(self, part: str) -> bool:
        return part in vars(self)

    @property
    def learners(self) -> dict[str, Learners]:
        return {name: getattr(self, name) for name in ("player", "race") if self.has(name)}

    # The world and the settings.

    def change(self, name: str, value: Any, here: Learners | None = None) -> None:
        """A new world or setting, chosen beside the learners `here`, if any."""
        beside = here.setups if here else self.bench.setups if self.has("bench") else []
        rules = (each.algorithm for each in beside if name in each.algorithm.settings)
        rule = next(rules, self.setup.algorithm)  # Its declaration says what the value may be.
        wanted = self.setup.suited(rule).but(**{name: value})
        if name == "world":
            if not same_world(wanted.world, self.setup.world):
                (rule,) = carried([rule], self.setup.world, wanted.world)
                # Features are made to measure: the new world has its own.
                given = {k: v for k, v in wanted.given.items() if k not in FEATURES}
                self.replace("the new world", replace(wanted, given=given).suited(rule))
        elif name in RESTARTING and here:
            now = {vars(each.settings).get(name) for each in here.setups if each.uses(name)}
            if now != {wanted.given[name]}:
                self.restart(here, **{name: value})
        else:
            if rule.predicts and name in rule.settings:
                wanted.require_sound()
            for setup in [each.but(**{name: value}) for each in beside if each.uses(name)]:
                (setup.fitted(name) if name in FEATURES else setup).with_sound_features()
            self._own(wanted.fitted())
            for each in self.learners.values() if name not in RESTARTING else ():
                # From another screen, neither end a comparison nor cut off a rewound future.
                if each is here or not (name in varied(each.setups) or each.frames[0].in_the_past):
                    lanes = [k for k, lane in enumerate(each.setups) if _suits(lane, name, value)]
                    self.change_lanes(each, lanes, **{name: value})

    def change_lanes(self, learners: Learners, lanes: Sequence[int], **changes: Any) -> None:
        """These learners alone take the changes, and the latest code of their algorithm."""
        for k in lanes:
            rule = (before := learners.setups[k]).algorithm
            reloaded = {} if self.latest(rule) is rule else {"algo": self.latest(rule)}
            new = (reloaded | changes).get("algo")
            if new and (after := learners.setups[k].suited(new)).features != before.features:
                self.restart(learners, [k], algo=new)
                why = "has features" if after.features else "needs a table"
                self.news = f"{after.algorithm.title} {why}, so it starts afresh. {UNDO} undoes it."
            elif reloaded or changes:
                with self.keeping_future(learners):
                    learners.change([k], self.setup, **reloaded | changes)

    def restart(self, here: Learners, lanes: Sequence[int] = (), **changes: Any) -> None:
        """Start these learners afresh. The changes go to `lanes`, or to all and to later starts."""
        setups = [
            each.suited(self.latest(each.algorithm)).but(world=self.setup.world)
            for each in here.setups
        ]
        fresh = [
            Simulation.of(each.but(**changes).fitted(*changes) if k in lanes or not lanes else each)
            for k, each in enumerate(setups)
        ]
        cause = "the new seed" if "seed" in changes else "the reset"
        cause = "the new features" if changes.keys() & FEATURES else cause
        name = next(name for name, each in self.learners.items() if each is here)
        shared = self.setup if lanes else self.setup.but(**changes).fitted(*changes)
        self.replace(cause, shared, carry=False, **{name: here.with_lanes(fresh)})

    def open(self, cause: str, simulation: Simulation) -> None:
        """Put a learner in Play, paused. Its world and settings become everyone's."""
        self.replace(cause, simulation.setup, player=Player(simulation, self.player.speed))

    def apply_edits(self) -> None:
        """Hand on the world of the Edit screen. Learners keep what they know, where it fits."""
        editor = self.editor
        if not editor.pending:
            return
        if isinstance(world := editor.draft.world, str):
            raise ValueError(f"The edited world is not in use: {world}")
        if path := self.world_files.get(world):
            world = replace(world, name=path, title=path)
        wanted = self.setup.but(world=world).fitted()
        misfit, following = self.setup.misfit(wanted), editor.handed_on()
        self.replace("the edit", wanted, carry=not misfit, editor=following)
        afresh = f", and learning starts afresh: {misfit}" if misfit else ""
        self.news = f"Every screen has the edited world{afresh}. {UNDO} undoes it."

    def catch_up(self) -> None:
        """A rewind to before an edit, and a change there, leave Play in the older world."""
        frame = self.player.frame
        settled = not (frame.in_the_past or self.player.busy)
        if settled and not same_world(frame.setup.world, self.setup.world):
            self.replace("the older world", frame.setup, player=self.player)

    # Undo.

    def replace(self, cause: str, setup: Setup, *, carry: bool = False, **parts: Any) -> Moment:
        """Take up a world, settings and new parts. The others follow; one undo restores all."""
        old = self._swap(Moment(cause, setup, parts), carry)
        self.history.add(old)
        if old.work or old.handiwork:
            self.news = f"{UNDO} undoes {cause}."
        return old

    @contextmanager
    def keeping_future(self, learners: Learners) -> Iterator[None]:
        """A change to a rewound learner cuts off what it had gone on to learn. Undo restores it."""
        if not learners.frames[0].in_the_past:
            yield
            return
        whole = learners.twin()
        learners.playing, whole.playing = whole.playing, False
        yield
        if learners.busy or not learners.frames[0].in_the_past:
            self.history.add(Moment("the branch", whole.setups[0], {"player": whole}))
            self.news = f"This branches here. {UNDO} brings back the later steps."

    def undo(self) -> None:
        if not self.history.can_undo:
            raise ValueError("there is nothing to undo")
        moment = self.history.take()
        self.history.undone.append(self._swap(moment))
        self.news = f"Undid {moment.cause}. {REDO} redoes it."

    def redo(self) -> None:
        if not self.history.undone:
            raise ValueError("there is nothing to redo")
        moment = self.history.undone.pop()
        self.history.past.append(self._swap(moment))
        self.news = f"Redid {moment.cause}."

    def _swap(self, new: Moment, carry: bool = False) -> Moment:
        from tuiplay.ui.state.following import moved_to, with_changes

        setup, parts = new.setup, dict(new.parts)
        moved = not same_world(setup.world, self.setup.world)
        if not moved:  # The same world from a file is another object, and would seem a change.
            setup = setup.but(world=self.setup.world)
        for name, each in self.learners.items():
            if name in parts:
                continue
            if moved and not carry:
                rules = [self.latest(lane.algorithm) for lane in each.setups]
                parts[name] = moved_to(each, rules, self.setup, setup)
            elif changed := with_changes(each, self.setup, setup):
                parts[name] = changed
        if moved:
            parts.setdefault("editor", None)
        old = Moment(new.cause, self.setup, {name: vars(self).pop(name, None) for name in parts})
        vars(self).update({name: part for name, part in parts.items() if part})
        for name, part in old.parts.items():
            if part and name not in ("editor", "trial") and part is not parts[name]:
                part.halt()
        self._own(setup)
        return old

    def _own(self, setup: Setup) -> None:
        self.setup = setup
        if self.has("bench"):
            self.bench.follow(setup)

    # Files, and users' algorithms.

    @property
    def algorithms(self) -> list[Algorithm]:
        """Those that suit the world."""
        return offered(self.setup.world, [*built_ins(), *self.own_algorithms.values()])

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
        self.require_files()
        if not self.own_algorithms:
            raise ValueError("there is nothing to reload: start with --algo mine.py")
        for name in list(self.own_algorithms):
            self.load_own(name)
        for each in self.learners.values():
            self.change_lanes(each, range(len(each.frames)))
        if self.has("bench"):
            self.bench.change("algorithms", [*map(self.latest, self.bench.algorithms)])

    def name_for_command(self, world: World) -> str:
        if (name := self.world_files.get(world, world.name)) == EDITED:
            remedy = "" if self.served else ": save it first, on the Edit screen"
            raise ValueError(f"no command can name the edited world{remedy}")
        if name == world.name and is_unnamed(world):
            raise ValueError("no command can name this world, which has no file")
        return name

    def command(self, learners: Learners, **more: Any) -> str:
        world = self.name_for_command(learners.setups[0].world)
        return command_for(learners.setups, world, learners.episodes, **more)

    def close(self) -> None:
        for name in filter(self.has, ("player", "race", "bench")):
            getattr(self, name).halt()


def _suits(lane: Setup, name: str, value: Any) -> bool:
    """An α above 1 is only for those with tiles."""
    return name != "alpha" or name in lane.but(alpha=value).fitted("features").given


def same_world(a: World, b: World) -> bool:
    return a is b or a.spec == b.spec
