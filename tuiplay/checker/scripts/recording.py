"""Taking down what a script does: each step, and what it changed before the next."""

import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from importlib.machinery import SourceFileLoader
from itertools import count
from types import CodeType, FrameType, ModuleType
from typing import Any

from tuiplay.checker.code import Line
from tuiplay.scripts.running import is_own
from tuiplay.scripts.steps import Key, Outcome, first_observation, key_of, state_and_action
from tuiplay.scripts.tables import Change, Table
from tuiplay.scripts.variables import Variables

Stack = list[FrameType]
"""The script's own frames, innermost first."""


@dataclass(slots=True)
class Move:
    observation: Key
    action: Key
    outcome: Outcome
    episode: int
    site: tuple[Line, ...]
    """The script's calls that led to this step."""
    before: dict[str, Key]
    after: dict[str, Key] = field(default_factory=dict)
    """The script's variables, and what its functions returned."""
    lines: frozenset[Line] = frozenset()
    """Those that ran after it."""
    last: bool = False
    staged: bool = False
    """Whether the check made it a time-out, to see what the script does with one."""


@dataclass(eq=False)
class Track:
    """The history of one table."""

    table: Table
    names: list[str]
    since: int
    """The move at which it was found."""
    changes: dict[int, list[Change]] = field(default_factory=dict)
    """By the number of the move that they followed."""
    replaced: bool = False
    """Whether the script makes a new object for each update, as `Q = Q + …` does."""
    ended: bool = False
    wiped: int | None = None
    """The move after which it was cleared for a new start, so that its update was not seen."""


class Recorder:
    def __init__(self) -> None:
        self.moves: list[Move] = []
        """The latest is not complete until the next `look`."""
        self.tracks: list[Track] = []
        self.work = 0
        """Changes taken down so far."""
        self.resets: list[Line] = []
        """Where it has reset a world since the latest step."""
        self._open: dict[int, Track] = {}
        self._named: dict[str, Track] = {}
        self._no_tables: set[str] = set()
        self._playing: dict[int, tuple[Key, Move | None]] = {}
        self._reset_at: dict[tuple[Line, ...], int] = {}
        """The world that each call has reset last."""
        self._episodes = count()
        self._frames: dict[CodeType, FrameType] = {}
        self._returned: dict[str, Any] = {}
        self._lines: set[Line] = set()
        """Since the last look."""
        self._earlier: set[Line] = set()
        self._interned: dict[frozenset[Line], frozenset[Line]] = {}

    def reset(self, world: Any, result: Any, stack: Stack) -> None:
        _, move = self._playing.get(id(world), ((), None))
        # A new world in the place of the last ends its episode, as a reset of that one would.
        _, left = self._playing.get(self._reset_at.get(place := site(stack), 0), ((), None))
        move = left if left and left is self.moves[-1] else move
        self._reset_at[place] = id(world)
        self._playing[id(world)] = first_observation(result), None
        self.resets += place[:1]
        if move:
            move.last = True
            self.look(stack)

    def step(
        self, world: Any, arguments: tuple[Any, ...], outcome: Outcome, staged: bool, stack: Stack
    ) -> None:
        observation, previous = self._playing.get(id(world), ((), None))
        state, action = state_and_action(arguments)
        if state is not None:
            observation = state
        elif previous and previous.last:
            observation = ()
        episode = previous.episode if previous and not previous.last else next(self._episodes)
        move = Move(observation, action, outcome, episode, site(stack), self.look(stack))
        move.last, move.staged = outcome.terminated, staged
        self.moves.append(move)
        self.resets.clear()
        self._playing[id(world)] = outcome.observation, move

    def look(self, stack: Stack) -> dict[str, Key]:
        """Note what has changed since the last look, and give the script's variables."""
        running = {}
        for frame in stack:
            running[frame.f_code] = self._frames[frame.f_code] = frame
        found = Variables([*self._frames.values()])
        for name, value in self._returned.items():
            found.values[f"{name}:()"] = key_of(value)
        if self.moves:
            move = self.moves[-1]
            lines = move.lines.union(self._lines)
            move.after = move.after or found.values
            move.lines = self._interned.setdefault(lines, lines)
        self._earlier |= self._lines
        self._frames, self._returned, self._lines = running, {}, set()
        self._follow(found.tables | found.flat)
        return found.values

    def _follow(self, tables: dict[str, Any]) -> None:
        present = {*map(id, tables.values())}
        ending = not self.moves or self.moves[-1].last
        for name, values in tables.items():
            if name in self._no_tables:
                continue
            track = self._open.get(id(values))
            if track and track is self._named.get(name):
                continue
            if not track and (track := self._named.get(name)):
                if track.ended or (ending and not track.replaced):
                    track = None
                elif self._open.pop(id(track.table.values), None):
                    track.table.values, track.replaced = values, True
            if not track:
                track = Track(Table(values), [name], len(self.moves))
            self._open[id(values)] = self._named[name] = track
            if name not in track.names:
                track.names.append(name)
        for key, track in list(self._open.items()):
            changes = track.table.changes()
            if changes is None:
                self._no_tables.update(track.names)
                track.changes.clear()
            if changes is None or _starts_again(changes, track, ending):
                track.ended, track.wiped = True, len(self.moves) - 1
            elif changes and self.moves:
                if not track.changes:
                    self.tracks.append(track)
                track.changes.setdefault(len(self.moves) - 1, []).extend(changes)
                self.work += len(changes) - 1
            if track.ended or not (key in present or track.changes):
                del self._open[key]
            elif key not in present and len(self._open) > 12:  # Out of sight, and probably done.
                track.ended = bool(self._open.pop(key))

    def idle(self) -> list[Track]:
        """The tables that have not changed."""
        return [track for track in self._open.values() if not track.changes]

    @property
    def ran(self) -> set[Line]:
        return self._earlier | self._lines

    @property
    def size(self) -> int:
        """In steps, counting those that change much as several."""
        return len(self.moves) + self.work // 50

    def trace(self, stack: Stack) -> None:
        """Note the lines that run from now on, and the frames of the functions that are called."""
        for frame in stack:
            frame.f_trace = self._ran
        sys.settrace(self._called)

    def _called(self, frame: FrameType, _event: str, _value: Any) -> Callable[..., Any] | None:
        code = frame.f_code
        if not is_own(code.co_filename) or (code.co_name[0] == "<" and code.co_name != "<module>"):
            return None
        self._frames[code] = frame
        return self._ran

    def _ran(self, frame: FrameType, event: str, value: Any) -> Callable[..., Any]:
        if event == "line":
            self._lines.add((frame.f_code.co_filename, frame.f_lineno))
        elif event == "return":
            self._returned[frame.f_code.co_name] = value
        return self._ran


def leave_imports_untraced() -> None:
    """A library takes twice as long to load if its calls are traced, and none of them matter."""
    load = SourceFileLoader.exec_module

    def exec_module(loader: SourceFileLoader, module: ModuleType) -> None:
        if is_own(loader.path):
            return load(loader, module)
        tracing = sys.gettrace()
        sys.settrace(None)
        try:
            return load(loader, module)
        finally:
            sys.settrace(tracing)

    SourceFileLoader.exec_module = exec_module  # type: ignore[assignment, method-assign]


def site(stack: Stack) -> tuple[Line, ...]:
    return tuple([(each.f_code.co_filename, each.f_lineno) for each in stack])


def _starts_again(changes: list[Change], track: Track, ending: bool) -> bool:
    """Whether a table that had been learned has been wiped."""
    level = ending and len(changes) > 8 and len({value for _, value in changes}) == 1
    wiped = level and bool(track.table.shape or track.table.first) and len(track.changes) > 1
    return wiped or track.table.has_shrunk()
