"""The world that a watched loop is drawn in: the one that it publishes, or what it has shown."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import permutations
from typing import Any

import numpy as np

from tuiplay.engine.mdp import MDP
from tuiplay.engine.world import Grid, Phase, Tile, World
from tuiplay.render.glyphs import ARROWS
from tuiplay.scripts.steps import Key
from tuiplay.watching.journal import Journal

Cell = tuple[int, int]
LARGEST_GRID = 40_000
NO_TABLE = "this world publishes no table"


class Published:
    """A world's own table, for as long as the steps that are seen bear it out."""

    def __init__(self, env: Any) -> None:
        self.world: World | None = None
        self.doubt, self.action_names = NO_TABLE, list[str]()
        """Why the table gives no exact answer; empty if it does."""
        if hasattr(env, "unwrapped") and hasattr(env, "spec"):
            from tuiplay.worlds.gym.published import as_published

            world, self.doubt, self.action_names = as_published(env)
            self.world = world and replace(world, spec={})
        self._checked: set[object] = set()

    def check(self, journal: Journal) -> None:
        if not self.world:
            return
        mdp, tries, outcomes = self.world.mdp, Counter[object](), Counter[Any]()
        offered = {(k,): range(count) for k, count in enumerate(mdp.action_counts.tolist())}
        branching = mdp.branching
        for (state, action, reward, after), times in journal.transitions.items():
            if branching:
                tries[state, action] += times
                outcomes[state, action, after] += times
            if (state, action, reward, after) in self._checked:
                continue
            self._checked.add((state, action, reward, after))
            if not (after in offered and len(action) == 1 and action[0] in offered.get(state, ())):
                self.world, self.doubt = None, self.doubt or "its steps are not those of its table"
                return
            listed = mdp.outcomes(int(state[0]), int(action[0]))
            if mdp.reachable[int(state[0])] and not any(
                mdp.next_state.item(k) == after[0]
                and math.isclose(mdp.reward.item(k), reward, rel_tol=1e-6)
                for k in listed
            ):
                self.doubt = self.doubt or "its steps do not follow its table"
        for (state, action, after), times in outcomes.items():
            listed, count = mdp.outcomes(int(state[0]), int(action[0])), tries[state, action]
            chance = sum(
                mdp.probability.item(k) for k in listed if mdp.next_state.item(k) == after[0]
            )
            if count * (times / count - chance) ** 2 > 12:  # Hoeffding: once in 1e10 if honest.
                self.doubt = self.doubt or "its steps do not follow the chances in its table"
        if not journal.countable:
            self.world, self.doubt = None, self.doubt or "its steps are not those of its table"


def in_order(keys: Any) -> list[Key]:
    def rank(key: Key) -> list[tuple[float, str]]:
        return [(x, "") if isinstance(x, int | float) else (math.inf, str(x)) for x in key]

    return sorted(keys, key=rank)


def name_of(key: Key) -> str:
    text = ",".join(str(getattr(x, "name", x)) for x in key)
    return f"({text})" if len(key) > 1 else text


def listed_world(states: Sequence[Key], names: Sequence[str]) -> World:
    """One row for each state. Nothing is claimed of where actions lead."""
    size = len(states)
    mdp = _mdp(np.full(size, 1 / size), len(names), {})
    drawn = "blackjack" * (names == ["stick", "hit"])
    return World("", (Phase(0, mdp),), (tuple(names),), tuple(map(name_of, states)), drawn=drawn)


def seen_grid(
    journal: Journal, actions: Sequence[Key], names: Sequence[str], shape: Key
) -> tuple[World, dict[Key, int]] | None:
    """The grid that the steps have shown, if they plainly move on one, and each state's cell."""
    states = {each for state, _, _, after in journal.transitions for each in (state, after)}
    if not (cells := _cells(states, journal)) or not (moves := _moves(cells, journal, actions)):
        return None
    corners = np.array([*cells.values(), *[(0, 0), np.subtract(shape[:2], 1)] * (len(shape) == 3)])
    (top, left), (height, width) = corners.min(0).clip(max=0), corners.max(0) + 1
    if top or left or height * width > LARGEST_GRID:
        return None
    index = {state: row * int(width) + column for state, (row, column) in cells.items()}
    acted = {state for state, *_ in journal.transitions}
    letters, start = ["."] * (height * width), np.zeros(height * width)
    start[[index[each] for each in journal.starts & states] or [min(index.values())]] = 1
    if start.sum() == 1 and journal.starts:
        letters[start.argmax()] = "S"
    for state in journal.ends & states - acted:
        letters[index[state]] = "T"
    found = defaultdict[Cell, Counter[tuple[int, bool]]](Counter)
    for (state, action, _, after), times in journal.transitions.items():
        ends = letters[index[after]] == "T"
        found[index[state], actions.index(action)][index[after], ends] += times
    rows = tuple("".join(letters[k : k + width]) for k in range(0, len(letters), width))
    grid = Grid(rows, {".": Tile(0), "S": Tile(0), "T": Tile(0, ends=True)}, moves)
    names = [f"{name}{ARROWS[move]}" for name, move in zip(names, moves, strict=True)]
    mdp = _mdp(start / start.sum(), len(actions), found)
    return World("", (Phase(0, mdp, grid),), (tuple(names),)), index


def _cells(states: set[Key], journal: Journal) -> dict[Key, Cell]:
    whole = all(type(x) is int or (type(x) is float and x % 1 == 0) for s in states for x in s)
    sizes = set(map(len, states))
    if whole and sizes == {2}:
        return {state: (int(state[0]), int(state[1])) for state in states}
    if not whole or sizes != {1}:
        return {}
    # Numbered row by row, a move changes the state by 1 or by the width.
    hops = {(int(s[0]), int(after[0])) for s, _, _, after in journal.transitions}
    leaps = Counter(abs(a - b) for a, b in hops if abs(a - b) > 1)
    width = max(leaps, key=leaps.__getitem__, default=0)
    if not width or any(abs(a - b) == 1 and a // width != b // width for a, b in hops):
        return {}
    return {state: divmod(int(state[0]), width) for state in states}


def _moves(cells: Mapping[Key, Cell], journal: Journal, actions: Sequence[Key]) -> tuple[Cell, ...]:
    hops = {action: Counter[Cell]() for action in actions}
    for state, action, _, after in journal.transitions:
        (a, b), (c, d) = cells[state], cells[after]
        hops[action][c - a, d - b] += (a, b) != (c, d)
    near = [{hop: n for hop, n in each.items() if n and hop in ARROWS} for each in hops.values()]
    moved = sum(each.total() for each in hops.values())
    if sum(sum(each.values()) for each in near) < 0.6 * moved or not moved:
        return ()
    if len(actions) == 4 and sum(map(bool, near)) >= 3:
        # On ice or in wind an action has several outcomes: each gets the arrow that suits it best.
        def fit(moves: Sequence[Cell]) -> int:
            pairs = zip(moves, near, strict=True)
            return sum(n * (m[0] * h[0] + m[1] * h[1]) for m, e in pairs for h, n in e.items())

        moves = max(permutations(list(ARROWS)[:4]), key=fit)
        if all(move in each or not each for move, each in zip(moves, near, strict=True)):
            return moves
    moves = tuple(max(each, key=each.__getitem__, default=(0, 0)) for each in near)
    return moves if len(set(moves)) == len(moves) > 1 and (0, 0) not in moves[:4] else ()


def _mdp(start: Any, actions: int, found: Mapping[Cell, Counter[tuple[int, bool]]]) -> MDP:
    """Outcomes as often as they were seen. An action that has not been tried ends in a fall."""
    rows, first = list[tuple[float, int, bool, bool]](), [0]
    for state in range(len(start)):
        for action in range(actions):
            if seen := found.get((state, action)):
                rows += [(times / seen.total(), *each, False) for each, times in seen.items()]
            else:
                rows.append((1.0, state, True, True))
            first.append(len(rows))
    chance, after, ends, fell = map(np.array, zip(*rows, strict=True))
    counts, nothing = np.full(len(start), actions), np.zeros(len(rows))
    return MDP(start, counts, np.array(first), chance, after, nothing, nothing, ends, fell)
