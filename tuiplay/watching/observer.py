"""Following one world and the tables around it, and making a `Sight` of them when asked."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from types import FrameType, FunctionType
from typing import Any

import numpy as np

from tuiplay.engine.core.record import counted
from tuiplay.engine.core.sums import number
from tuiplay.engine.routes import Route, find_route
from tuiplay.engine.storage import Array
from tuiplay.engine.world import World
from tuiplay.render.glyphs import ARROWS
from tuiplay.scripts.running import own_frames
from tuiplay.scripts.steps import Key, Outcome, key_of
from tuiplay.scripts.variables import Variables
from tuiplay.watching.finding import Followed, Indexing, Tables, find_indexing
from tuiplay.watching.places import Published, in_order, listed_world, name_of, seen_grid
from tuiplay.watching.sight import Sight, Update
from tuiplay.watching.steps import Steps
from tuiplay.watching.updates import Sums


@dataclass
class Close:
    """A step with a look just before it and, once it has `changes`, another just after."""

    step: int
    observation: Key
    action: Key
    outcome: Outcome
    before: dict[str, Key]
    changes: dict[Followed, dict[Key, float | None]] | None = None
    next_action: Key = ()


def title_of(env: Any) -> str:
    core = getattr(env, "unwrapped", env)
    return str(getattr(getattr(core, "spec", None), "id", type(core).__name__))


class Observer:
    def __init__(self, env: Any, table: Any = None, gamma: float | None = None) -> None:
        self.env, self.gamma, self.steps = env, gamma, Steps()
        self._tables, self._sums = Tables(env, table), Sums()
        self._published: Published | None = None
        self._variables: dict[str, Key] = {}
        self._open: Close | None = None
        self._closed: Close | None = None
        self._last: Update | None = None
        self._holders = Counter[str]()
        """How often each variable has held the row that then changed."""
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
        return self.steps.count + len(self.steps.log) // 2 >= self._sample_at

    def look(self, frame: FrameType | None, action: Key = ()) -> None:
        """At the variables and the tables, when the script is about to take `action`."""
        steps = self.steps
        steps.digest()
        frames = list(own_frames(frame))[::-1]
        found = Variables(frames)
        if frames:
            self._variables = found.values
            self._outermost = [each for each in frames[:1] if each.f_locals is each.f_globals]
            self._sums.read(found.values, (x for each in frames for x in _constants(each)))
        self._tables.look(found, steps.count)
        if (close := self._open) and close.step == steps.count:
            close.changes = {each: each.before for each in self._tables.followed.values()}
            close.next_action = action if steps.under_way else ()
        self._closed, self._open = close if close and close.changes is not None else None, None
        chosen = self._tables.chosen()
        fresh = chosen and self._shown and not {*chosen} & {*self._shown}
        if fresh and steps.episodes - self._looked <= 1:  # Or it is not known when it came.
            self._marks.append(("new table", steps.episodes))
            steps.gather()
            self._earlier = steps.transitions.copy()
        for each in chosen:
            each.since = each.since or (len(self._marks), self._earlier)
        if len(chosen) == 2:  # Twins that took turns at first were no new training.
            kept, self._earlier = min((t.since for t in chosen if t.since), key=lambda s: s[0])
            del self._marks[kept:]
        self._shown, self._looked = chosen or self._shown, steps.episodes

    def take_closely(self, frame: FrameType | None, action: Key, outcome: Outcome) -> None:
        """Look, so that the next look can tell what this step changed."""
        self.look(frame, action)
        if self._closed and self.curious:
            sight = self.sight()
            known = sight.settings.get("γ", (0, ""))[1] == "observed"
            self._sample_at = np.inf if known else 1.5 * sight.steps + 100 + sight.q.size
        state = key_of(self.steps.observation)
        self._open = Close(self.steps.count + 1, state, action, outcome, self._variables)

    def peek(self) -> None:
        """Look at the tables alone, from outside the loop."""
        self.look(None)

    def finish(self) -> None:
        self.peek()
        self._sums.read(self._variables | Variables(self._outermost).values, ())
        self.steps.end_episode()

    def sight(self) -> Sight:
        """As of the latest look."""
        steps, tables = self.steps, self._shown
        steps.gather()
        published = self._published = self._published or Published(self.env)
        published.check(steps)
        taken = Counter[tuple[Key, Key]]()
        for (state, action, _, _), times in (steps.transitions - self._earlier).items():
            taken[state, action] += times
        every = {(k,) for k in range(self._tables.actions)}
        actions = every if steps.actions <= every else steps.actions
        lists = self._variables.values()
        indexing = find_indexing(tables[0], taken, actions, lists) if tables else None
        tables = tables if indexing else []
        order = in_order(indexing.columns if indexing else actions)
        names = [re.sub(r"^(?=\d)", "a", name_of(action)) for action in order]
        names = published.action_names if len(published.action_names) == len(names) else names
        world, index = self._place(published, indexing, order, names)
        q, tried, visits = (np.zeros((world.mdp.states if world else 0, len(order))) for _ in "...")
        if binned := bool(indexing and not indexing.row):
            taken.clear()
        for (state, action), times in taken.items():
            if state in index and action in order:
                visits[index[state], order.index(action)] += times
        rows, credit, path = {}, {}, [] if binned else steps.path
        if indexing:
            rows = {(indexing.row or key_of)(state): k for state, k in index.items()}
            _fill(q, tried, tables, indexing, rows, order)
        close = self._closed
        if close and close.changes is not None:
            split = indexing.split if indexing else None
            moved = [split(k)[0] for t in tables for k in close.changes.get(t, ()) if split]
            credit = {rows[row]: 1.0 for row in moved if row in rows}
            ends = self._ends(close, set(moved)) if binned else None
            path = [each for each in ends if each] if ends else path
            if not self._last or self._last.step != close.step:
                named = dict(zip(order, world.action_names[0] if world else names, strict=False))
                call = _caller(world, index)
                self._last = self._update(close, tables, indexing, ends, named, call)
        exact = bool(world and world is published.world)
        settings = self._sums.settings | (
            {} if self.gamma is None else {"γ": (self.gamma, "given")}
        )
        labels = " and ".join(each.label for each in tables)
        sight = Sight(
            title=title_of(self.env),
            steps=steps.count,
            curve=steps.curve,
            world=world,
            q=q,
            visits=None if binned else visits,
            tried=(tried + visits) * bool(tables),
            table="mean of " * (len(tables) > 1) + labels,
            doubt=published.doubt or "the table's rows are not the world's states" * (not exact),
            last=self._last,
            settings=settings,
            marks=tuple(self._marks[-40:]),
            path=tuple(index[each] for each in path if each in index),
            credit=credit,
        )
        if world and tables and (exact or world.grid):
            sight = replace(sight, route=_route(world, q, sight.tried, not sight.doubt, exact))
        return replace(sight, fall=_fall(world, close)) if world and exact and close else sight

    def _place(
        self, published: Published, indexing: Indexing | None, order: list[Key], names: list[str]
    ) -> tuple[World | None, dict[Key, int]]:
        """The world to draw, and the number there of each state."""
        if indexing and not indexing.row:
            states = {indexing.split(entry)[0] for each in self._shown for entry in each.changed}
        elif (world := published.world) and world.mdp.actions == len(order):
            return world, {(k,): k for k in range(world.mdp.states)}
        else:
            same = indexing and indexing.row and indexing.row((1, 1)) == (1, 1)
            shape = self._shown[0].table.shape if same and not indexing.action_first else ()  # type: ignore[union-attr]
            if grid := seen_grid(self.steps, order, names, shape):
                return grid
            states = {state for state, *_ in self.steps.transitions}
        listed = in_order(states)
        index = {state: k for k, state in enumerate(listed)}
        return listed_world(listed, names) if listed and names else None, index

    def _ends(self, close: Close, moved: set[Key]) -> tuple[Key, Key]:
        """S and S′, from the variable that is seen to hold the script's state."""
        if moved and (not self._last or self._last.step != close.step):
            self._holders.update(["", *(k for k, v in close.before.items() if v in moved)])
        held = [name for name, times in self._holders.items() if times > 0.9 * self._holders[""]]
        if len(held) < 2 or close.before.get(held[1]) not in moved:
            return (), ()
        return close.before[held[1]], self._variables.get(held[1], ()) if close.next_action else ()

    def _update(
        self,
        close: Close,
        tables: list[Followed],
        indexing: Indexing | None,
        ends: tuple[Key, Key] | None,
        names: dict[Key, str],
        call: Callable[[Key], str],
    ) -> Update:
        outcome, changes = close.outcome, close.changes or {}
        state, after = (
            ends or (close.observation, outcome.observation)
            if ends or self.steps.countable
            else ((), ())
        )
        action = names.get(close.action, name_of(close.action))
        to = "to" if action[-1:] in ARROWS.values() else "→"
        move = f"{call(state)} {action}".strip() + f" {to} {call(after)}" * bool(after)
        ending = "ended" if outcome.terminated else "time-out" * outcome.truncated
        update = Update(close.step, move, outcome.reward, ending, ())
        if not indexing:
            return update
        row, columns = indexing.row or key_of, indexing.columns
        own = indexing.entry(row(state), columns.get(close.action, ())) if state else ()
        made = [(t, k, old) for t in tables for k, old in changes.get(t, {}).items()]
        made.sort(key=lambda each: each[1] != own)
        ahead, onward, listed = [], [], ""
        for table in tables if after else ():
            entries = (indexing.entry(row(after), columns[action]) for action in names)
            ahead.append([changes.get(table, {}).get(k, table.get(k)) or 0.0 for k in entries])
            chosen = list(names).index(close.next_action) if close.next_action in names else None
            onward += self._sums.onward(ahead[-1], chosen)
        if len(ahead) == 1 and not outcome.terminated:
            listed = f"{tables[0].label}(S′, ·)" + "".join(
                f"  {'A′ = ' * (action == close.next_action)}{name} {number(value)}"
                for (action, name), value in zip(names.items(), ahead[0], strict=True)
            )
        lines = []
        for table, entry, old in made[:3]:
            new, worked = table.get(entry) or 0.0, ""
            if entry == own and outcome.terminated:
                worked = self._sums.explain(old or 0.0, new, outcome.reward, [], True)
            if entry == own and onward and not worked:
                worked = self._sums.explain(
                    old or 0.0, new, outcome.reward, onward, outcome.terminated
                )
            was = "new" if old is None else f"was {number(old)}"
            at = (entry[0] * len(names) + entry[1],) if table.flat else entry
            name = f"{table.label}[{', '.join(name_of((x,)) for x in at)}]"
            lines.append(f"{name} ← {worked or f'{number(new)}  ({was})'}")
        if len(made) > 1:
            lines.insert(1, f"{counted(len(made), 'value')} changed.")
        return replace(update, lines=(*lines,) or ("No value changed.",), next_values=listed)


def _constants(frame: FrameType) -> Iterator[object]:
    """The numbers that are written in its file, as far as its functions and classes show them."""
    yield from frame.f_code.co_consts
    for each in list(frame.f_globals.values()):
        for held in list(vars(each).values()) if isinstance(each, type) else [each]:
            if type(held) is FunctionType and held.__globals__ is frame.f_globals:
                yield from (*held.__code__.co_consts, *(held.__defaults__ or ()))


def _caller(world: World | None, index: dict[Key, int]) -> Callable[[Key], str]:
    """A cell is called by its row and column, as in the playground."""
    return lambda key: world.state_name(index[key]) if world and key in index else name_of(key)


def _fill(
    q: Array,
    tried: Array,
    tables: list[Followed],
    indexing: Indexing,
    rows: dict[Key, int],
    order: list[Key],
) -> None:
    """An entry that a dict lacks counts as 0."""
    places = list(rows.values())
    entries = [indexing.entry(row, indexing.columns[action]) for row in rows for action in order]
    for table in tables if places else ():
        values = np.reshape([table.get(entry) or 0.0 for entry in entries], (-1, len(order)))
        q[places] += values / len(tables)
        changed = np.reshape([entry in table.changed for entry in entries], values.shape)
        tried[places] += changed & (values != 0)


def _route(world: World, q: Array, tried: Array, sure: bool, published: bool) -> Route | None:
    """Only along actions that have been tried, and by a table that can be believed."""
    if np.isnan(q).any() or np.isinf(q).any() or (published and not sure):
        return None
    route = find_route(world.mdp, q, 0.0 if published else np.nan)
    if any(not tried[state, q[state].argmax()] for state in route.rests_on * (not route.region)):
        return Route(route.states[:1], (), "undecided")
    return route


def _fall(world: World, close: Close) -> tuple[int, int] | None:
    if not close.observation:
        return None
    state, action, mdp = int(close.observation[0]), int(close.action[0]), world.mdp
    happened = (
        mdp.fell[k] and (mdp.next_state[k], mdp.reward[k]) == (*close.outcome[0], close.outcome[1])
        for k in mdp.outcomes(state, action)
    )
    return (state, action) if any(happened) else None
