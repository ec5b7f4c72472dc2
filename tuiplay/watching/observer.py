"""Following one world and the tables around it, and making a `Sight` of them when asked."""

from collections import Counter
from collections.abc import Collection
from types import FrameType
from typing import Any

import numpy as np

from tuiplay.scripts.running import own_frames
from tuiplay.scripts.steps import Key, Outcome, key_of
from tuiplay.scripts.variables import Variables
from tuiplay.watching.boards import Board
from tuiplay.watching.finding import Followed, Tables, find_indexing
from tuiplay.watching.journal import Journal
from tuiplay.watching.places import Published
from tuiplay.watching.sight import Sight
from tuiplay.watching.sums import Sums, constants
from tuiplay.watching.updates import Close, Narrator


def title_of(env: Any) -> str:
    core = getattr(env, "unwrapped", env)
    return str(getattr(getattr(core, "spec", None), "id", type(core).__name__))


class Observer:
    def __init__(self, env: Any, table: Any = None, gamma: float | None = None) -> None:
        self.env, self.gamma, self.journal = env, gamma, Journal()
        self._tables, self._sums = Tables(env, table), Sums()
        self._published: Published | None = None
        self._variables: dict[str, Key] = {}
        self._open: Close | None = None
        self._closed: Close | None = None
        self._narrator = Narrator(self._sums)
        self._looked, self._earlier = 0, Counter[Any]()
        """Episodes at the latest look, and the steps that an earlier table learned from."""
        self._marks: list[tuple[str, float]] = []
        self._shown: list[Followed] = []
        self._sample_at = 0.0
        self._outermost: list[FrameType] = []
        """To hold an inner frame would keep its files open."""

    @property
    def curious(self) -> bool:
        """Whether it wants a close look, unasked. It takes ever fewer, until it has seen γ."""
        return self.journal.count + len(self.journal.log) // 2 >= self._sample_at

    def look(self, frame: FrameType | None, action: Key = ()) -> None:
        """At the variables and the tables, when the script is about to take `action`. From
        outside the loop there is no `frame`, and so only the tables."""
        journal = self.journal
        journal.digest()
        frames = own_frames(frame)[::-1]
        found = Variables(frames)
        if frames:
            self._variables = found.values
            self._outermost = [each for each in frames[:1] if each.f_locals is each.f_globals]
            self._sums.read(found.values, (x for each in frames for x in constants(each)))
        self._tables.look(found, journal.count)
        close, self._open = self._open, None
        self._closed = close if close and close.step == journal.count else None
        if self._closed:
            self._closed.changes = {each: each.before for each in self._tables.followed.values()}
            self._closed.next_action = action if journal.under_way else ()
        self._choose()

    def _choose(self) -> None:
        """The tables to show, with a mark on the curve if they start another training."""
        journal = self.journal
        chosen = self._tables.chosen()
        fresh = chosen and self._shown and not {*chosen} & {*self._shown}
        if fresh and journal.episodes - self._looked <= 1:  # Or it is not known when it came.
            self._marks.append(("new table", journal.episodes))
            journal.gather()
            self._earlier = journal.transitions.copy()
        for each in chosen:
            each.since = each.since or (len(self._marks), self._earlier)
        if len(chosen) == 2:  # Twins that took turns at first were no new training.
            kept, self._earlier = min((t.since for t in chosen if t.since), key=lambda s: s[0])
            del self._marks[kept:]
        self._shown, self._looked = chosen or self._shown, journal.episodes

    def take_closely(self, frame: FrameType | None, action: Key, outcome: Outcome) -> None:
        """Look, so that the next look can tell what this step changed."""
        self.look(frame, action)
        if self._closed and self.curious:
            sight = self.sight()
            known = sight.settings.get("γ", (0, ""))[1] == "observed"
            self._sample_at = np.inf if known else 1.5 * sight.steps + 100 + sight.q.size
        state = key_of(self.journal.observation)
        self._open = Close(self.journal.count + 1, state, action, outcome, self._variables)

    def finish(self) -> None:
        self.look(None)
        self._sums.read(self._variables | Variables(self._outermost).values, ())
        self.journal.end_episode()

    def sight(self) -> Sight:
        """As of the latest look."""
        journal, close = self.journal, self._closed
        journal.gather()
        published = self._published = self._published or Published(self.env)
        published.check(journal)
        taken = Counter[tuple[Key, Key]]()
        for (state, action, _, _), times in (journal.transitions - self._earlier).items():
            taken[state, action] += times
        board = self._board(published, taken)
        (q, changed), visits = board.values(), board.visits(taken)
        tried = (changed + (0 if visits is None else visits)) * bool(board.tables)
        moved = close.moved_rows(board) if close else set()
        path = [] if board.binned else journal.path
        if close:
            ends = self._narrator.follow(close, board, self._variables, journal.countable)
            path = list(ends) if board.binned else path
        given = {} if self.gamma is None else {"γ": (self.gamma, "given")}
        labels = " and ".join(each.label for each in board.tables)
        return Sight(
            title=title_of(self.env),
            steps=journal.count,
            curve=journal.curve,
            world=board.world,
            q=q,
            visits=visits,
            tried=tried,
            table="mean of " * (len(board.tables) > 1) + labels,
            doubt=board.doubt,
            last=self._narrator.last,
            settings=self._sums.settings | given,
            marks=tuple(self._marks[-40:]),
            route=board.route(q, tried),
            path=tuple(board.index[each] for each in path if each in board.index),
            fall=board.fall(close.observation, close.action, close.outcome) if close else None,
            credit={board.rows[row]: 1.0 for row in moved if row in board.rows},
        )

    def _board(self, published: Published, taken: Collection[tuple[Key, Key]]) -> Board:
        every = {(k,) for k in range(self._tables.actions)}
        actions = every if self.journal.actions <= every else self.journal.actions
        tables, lists = self._shown, self._variables.values()
        indexing = find_indexing(tables[0], taken, actions, lists) if tables else None
        return Board(self.journal, published, tables if indexing else [], indexing, actions)
