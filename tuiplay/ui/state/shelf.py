"""The state folder: the lessons done, and the last few sessions, for `tuiplay --resume`.

A session is a folder of ordinary saved learners and an index. It is never changed once written.
"""

import json
import shutil
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from platformdirs import user_state_path

from tuiplay.engine.core.algorithm import Algorithm, built_in
from tuiplay.files import read_text, write_text
from tuiplay.rules.loading import load_algorithm
from tuiplay.simulation.simulation import Simulation
from tuiplay.ui.state.learners import Learners
from tuiplay.ui.state.player import Player
from tuiplay.ui.state.session import UNDO, Session
from tuiplay.ui.state.undo import Moment

INDEX = "index.json"
NEWEST_KEPT = 4
GLANCE_SECONDS = 30
MAX_TABLE_WITH_PAST = 2**16
"""Bytes of Q beyond which writing the past as well would hold up quitting."""


class NeedsCode(ValueError):
    pass


class Shelf:
    def __init__(self) -> None:
        self.folder = user_state_path("tuiplay", appauthor=False)
        self.report = ""
        """One line on how putting the session away went."""
        self._lessons: set[str] | None = set()
        self._writer: threading.Thread | None = None

    def watch(self, session: Session) -> None:
        """Give a session the lessons done, and note how it starts."""
        self._session, self._begun, self._first = session, time.monotonic(), _outline(session)
        path = self.folder / "lessons.json"
        try:
            with _reading(path):
                self._lessons = {*json.loads(read_text(path, 1))} if path.exists() else set()
                session.finished_lessons |= {name for name in self._lessons if name.strip()}
        except ValueError as error:
            self._lessons, session.news = None, str(error)

    def resume(self, algo: str | None = None) -> Session:
        """The latest session, with those before it behind the undo key."""
        folders = self._sessions()
        if not folders:
            raise ValueError("there is nothing to resume: start with plain `tuiplay`")
        rule = load_algorithm(algo) if algo else None
        moment, index = _read(folders.pop(), rule)
        if "player" not in moment.parts:
            moment.parts = {**moment.parts, "player": Player(Simulation.of(moment.setup))}
        session = Session(moment.parts["player"].simulation, served=False)
        session.setup, session.mode = moment.setup, str(index.get("mode"))
        session.own_lesson = str(index.get("lesson", ""))
        vars(session).update(moment.parts)
        session.history.earlier = [partial(_earlier, folder, rule) for folder in folders]
        session.news = "Resumed." + f" {UNDO} goes to the session before." * bool(folders)
        if rule and rule.source is not None:
            session.own_algorithms[rule.name] = rule
        if rule and not index["code"]:
            session.change_lanes(session.player, [0], algo=rule)
        return session

    def put_away(self) -> threading.Thread:
        """Start writing, once, while the screen closes."""
        if not self._writer:
            self._session.close()
            self._writer = threading.Thread(target=self._put_away)
            self._writer.start()
        return self._writer

    def _put_away(self) -> None:
        session = self._session
        try:
            if session.finished_lessons != self._lessons:
                self.folder.mkdir(parents=True, exist_ok=True)
                write_text(self.folder / "lessons.json", json.dumps([*session.finished_lessons]))
            parts = {n: vars(session)[n] for n in session.PARTS if session.has(n)}
            now, folders = Moment("", session.setup, parts), self._sessions()
            glance = time.monotonic() - self._begun < GLANCE_SECONDS
            untouched = _outline(session) == self._first
            if glance and untouched and folders and now.work <= _work(folders[-1]):
                self.report = "tuiplay --resume still goes on from the session before"
                return
            # Quitting after a slip of the finger must not make it final.
            replaced = session.history.past + session.history.undone
            dearest = max([now, *replaced], key=lambda each: each.work)
            edits = [each for each in replaced if each.edited and each.learners]
            for moment in reversed(dict.fromkeys([now, *edits[-1:], dearest])):
                _write(self.folder / f"{time.time_ns():020}-{moment.work}", moment, session)
            older = self._sessions()[:-NEWEST_KEPT]
            for folder in sorted(older, key=_work)[:-1]:
                shutil.rmtree(folder, ignore_errors=True)
            self.report = "tuiplay --resume goes on from here"
        except (ValueError, OSError) as error:
            self.report = f"tuiplay: this session could not be kept for --resume: {error}"

    def _sessions(self) -> list[Path]:
        """Oldest first."""
        found = (path.parent for path in self.folder.glob(f"*-*/{INDEX}"))
        return sorted(folder for folder in found if folder.name.replace("-", "", 1).isdecimal())


def _work(folder: Path) -> int:
    return int(folder.name.partition("-")[2] or 0)


def _outline(session: Session) -> object:
    """What a user changes by doing more than look."""
    edited = session.has("editor") and session.editor.pending
    history = session.history
    changes = len(history.past + history.undone)
    return session.setup, session.player.setup, edited, changes, session.own_lesson


def _write(folder: Path, moment: Moment, session: Session) -> None:
    index: dict[str, Any] = {"mode": session.mode, "given": dict(moment.setup.given), "code": {}}
    index["lesson"] = session.own_lesson
    folder.mkdir(parents=True)
    try:
        for name, part in moment.parts.items():
            if isinstance(part, Learners):
                small = part.frames[0].table_bytes <= MAX_TABLE_WITH_PAST
                for k, lane in enumerate(part.copies(to_read=True)):
                    lane.save(folder / f"{name}-{k}.tuiplay", with_past=small)
                    if lane.setup.algorithm.source is not None:
                        index["code"][f"{name}-{k}"] = lane.setup.algorithm.name
                index[name] = [frame.steps if frame.in_the_past else None for frame in part.frames]
        if race := moment.parts.get("race"):
            index["pause_at"] = race.pause_at
        if editor := moment.parts.get("editor"):
            index["draft"] = editor.draft.spec
        if bench := moment.parts.get("bench"):
            from tuiplay.ui.state.bench import CHOSEN

            index["own_swept"] = any(each.source for each in bench.algorithms)
            index["sweep"] = {name: getattr(bench, name) for name in CHOSEN}
            index["swept"] = [each.name for each in bench.algorithms if each.source is None]
        write_text(folder / INDEX, json.dumps(index))
    finally:
        if not (folder / INDEX).exists():
            shutil.rmtree(folder, ignore_errors=True)


def _earlier(folder: Path, rule: Algorithm | None) -> Moment:
    return _read(folder, rule)[0]


def _read(folder: Path, rule: Algorithm | None) -> tuple[Moment, dict[str, Any]]:
    from tuiplay.ui.state.bench import CHOSEN, Bench
    from tuiplay.ui.state.editor import Editor
    from tuiplay.ui.state.race import Race
    from tuiplay.worlds.drafts import Draft

    with _reading(folder):
        index = json.loads((folder / INDEX).read_bytes())
        if index["code"] and not rule:
            name = next(iter(index["code"].values()))
            raise NeedsCode(
                f"that session ran {name}, and resuming never runs code by itself: "
                f"use tuiplay --resume --algo {name}"
            )

        def lanes(part: str) -> list[Simulation]:
            names = [f"{part}-{k}" for k in range(len(index.get(part, ())))]
            rules = {name: rule if name in index["code"] else None for name in names}
            return [Simulation.load(folder / f"{n}.tuiplay", algo) for n, algo in rules.items()]

        played, raced, parts = lanes("player"), lanes("race"), dict[str, Any]()
        first = [*played, *raced][0].setup
        setup = replace(first, given=index["given"]).suited(first.algorithm)
        if played:
            if (rewound_to := index["player"][0]) is not None:  # It keeps its future.
                played[0].seek(rewound_to)
            parts["player"] = Player(played[0])
        if raced:
            parts["race"] = Race(raced, pause_at=int(index["pause_at"]))
            parts["race"].halt()
        if "draft" in index:
            parts["editor"] = Editor(setup.world)
            parts["editor"].edit(Draft(index["draft"]))
        if "sweep" in index:
            swept = [rule] if rule and index.get("own_swept") else []
            swept += map(built_in, index["swept"])
            bench = parts["bench"] = Bench(setup, swept or [built_in("sarsa")])
            vars(bench).update({k: v for k, v in index["sweep"].items() if k in CHOSEN})
            bench.follow(setup)
            bench.command("")  # Fail here, and not when it is first drawn.
        return Moment("the later session", setup, parts), index


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except NeedsCode:
        raise
    except Exception as error:  # Damaged data can fail in any way at all.
        raise ValueError(f"cannot read {path}: it is damaged") from error
