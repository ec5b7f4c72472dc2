"""A script's table, laid out on the world that it is drawn in."""

import re
from collections.abc import Mapping

import numpy as np

from tuiplay.engine.routes import Route, find_route
from tuiplay.engine.storage import Array
from tuiplay.engine.world import World
from tuiplay.scripts.steps import Key, Outcome, key_of
from tuiplay.simulation.taxi import names_in
from tuiplay.watching.finding import Followed, Indexing
from tuiplay.watching.journal import Journal
from tuiplay.watching.places import Published, in_order, listed_world, name_of, seen_grid


class Board:
    def __init__(
        self,
        journal: Journal,
        published: Published,
        tables: list[Followed],
        indexing: Indexing | None,
        actions: set[Key],
    ) -> None:
        self.tables, self.indexing = tables, indexing
        self.binned = bool(indexing and not indexing.row)
        """Whether the script makes states of its own from the observations."""
        self.row = (indexing and indexing.row) or key_of
        self.actions = in_order(indexing.columns if indexing else actions)
        names = [re.sub(r"^(?=\d)", "a", name_of(action)) for action in self.actions]
        names = published.action_names if len(published.action_names) == len(names) else names
        self.world, self.index = self._place(journal, published, names)
        """The number of each state in that world."""
        self.rows = {self.row(state): k for state, k in self.index.items()} if indexing else {}
        """The same, by the state's row in the table."""
        called = self.world.action_names[0] if self.world else names
        self.action_names = dict(zip(self.actions, called, strict=False))
        self.exact = bool(self.world and self.world is published.world)
        unlike = "" if self.exact else "the table's rows are not the world's states"
        self.doubt = published.doubt or unlike
        self._shape = self.world.mdp.states if self.world else 0, len(self.actions)

    def _place(
        self, journal: Journal, published: Published, names: list[str]
    ) -> tuple[World | None, dict[Key, int]]:
        indexing = self.indexing
        if indexing and self.binned:
            states = {indexing.split(entry)[0] for each in self.tables for entry in each.changed}
        elif (world := published.world) and world.mdp.actions == len(self.actions):
            return world, {(k,): k for k in range(world.mdp.states)}
        else:
            by_cell = indexing and self.row((1, 1)) == (1, 1) and not indexing.action_first
            shape = self.tables[0].table.shape if by_cell else ()
            if grid := seen_grid(journal, self.actions, names, shape):
                return grid
            states = {state for state, *_ in journal.transitions}
        listed = in_order(states)
        index = {state: k for k, state in enumerate(listed)}
        return listed_world(listed, names) if listed and names else None, index

    def state_name(self, key: Key) -> str:
        """A cell is called by its row and column, as in the playground."""
        if self.world and key in self.index:
            return names_in(self.world).state_name(self.index[key])
        return name_of(key)

    def entry(self, state: Key, action: Key) -> Key:
        assert self.indexing
        return self.indexing.entry(self.row(state), self.indexing.columns.get(action, ()))

    def values(self) -> tuple[Array, Array]:
        """The mean of the tables, and which entries have changed. One that a dict lacks is 0."""
        q, changed = np.zeros(self._shape), np.zeros(self._shape)
        if not (self.indexing and (places := list(self.rows.values()))):
            return q, changed
        columns = [self.indexing.columns[action] for action in self.actions]
        entries = [self.indexing.entry(row, column) for row in self.rows for column in columns]
        for table in self.tables:
            values = np.reshape([table.get(entry) or 0.0 for entry in entries], (-1, len(columns)))
            q[places] += values / len(self.tables)
            written = np.reshape([entry in table.changed for entry in entries], values.shape)
            changed[places] += written & (values != 0)
        return q, changed

    def visits(self, taken: Mapping[tuple[Key, Key], int]) -> Array | None:
        if self.binned:
            return None
        visits = np.zeros(self._shape)
        for (state, action), times in taken.items():
            if state in self.index and action in self.actions:
                visits[self.index[state], self.actions.index(action)] += times
        return visits

    def route(self, q: Array, tried: Array) -> Route | None:
        """Only along actions that have been tried, and by a table that can be believed."""
        if not (self.world and self.tables and np.isfinite(q).all()):
            return None
        if self.doubt if self.exact else not self.world.grid:
            return None
        route = find_route(self.world.mdp, q, 0.0 if self.exact else np.nan)
        if not route.region and not all(tried[s, q[s].argmax()] for s in route.rests_on):
            return Route(route.states[:1], (), "undecided")
        return route

    def fall(self, state: Key, action: Key, outcome: Outcome) -> tuple[int, int] | None:
        """The pair, if the world's own table says that this step was a fall."""
        if not (self.world and self.exact and state):
            return None
        pair, mdp = (int(state[0]), int(action[0])), self.world.mdp
        falls = [(mdp.next_state[k], mdp.reward[k]) for k in mdp.outcomes(*pair) if mdp.fell[k]]
        return pair if (*outcome.observation, outcome.reward) in falls else None
