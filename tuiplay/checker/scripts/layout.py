"""Which entry of the script's table stands for each step's state and action.

That is the observation and the action themselves, or else some variable of the script's, as when
it puts observations into bins. The right one is that which accounts for the entries that change.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from operator import add, attrgetter

from tuiplay.checker.scripts.recording import Move
from tuiplay.records import readonly
from tuiplay.scripts.steps import Key

SAMPLE = 600
FIRST_FEW = 100
Changed = Sequence[tuple[int, Key]]
"""Entries that changed, each with the move that it followed."""


@readonly
class Layout:
    states: list[Key]
    actions: list[Key]
    next_states: list[Key]
    """One for each move; empty where it is not known."""
    action_first: bool

    def entry(self, state: Key, action: Key) -> Key:
        return action + state if self.action_first else state + action

    def entries(self) -> Iterator[Key]:
        """Of each move."""
        parts = (self.actions, self.states) if self.action_first else (self.states, self.actions)
        return map(add, *parts)

    def split(self, entry: Key) -> tuple[Key, Key]:
        size = len(self.actions[0])
        return (entry[size:], entry[:size]) if self.action_first else (entry[:-size], entry[-size:])


def find_layout(moves: Sequence[Move], changed: Changed, shape: Key) -> Layout | None:
    every, changed = changed, changed[:: 1 + len(changed) // SAMPLE]
    best, most = None, 0.85
    for actions in _actions(moves, every):
        named = _states(moves, changed, len(actions[0]), shape)
        for states, action_first in _each_way(chain(named, _given_away(moves, actions, every))):
            layout = Layout(states, actions, [], action_first)
            if (share := _accounted_for(layout, moves, changed)) > most:
                best, most = layout, share
            if most == 1:
                break
        if most > 0.99:
            break
    return best and replace(best, next_states=_next(best.states, moves, shape))


def _each_way(candidates: Iterator[list[Key]]) -> Iterator[tuple[list[Key], bool]]:
    return ((states, action_first) for states in candidates for action_first in (False, True))


def _variables(
    moves: Sequence[Move], lengths: Container[int], suits: Callable[[list[Key]], bool] = bool
) -> Iterator[list[Key]]:
    """Each variable of such a length that `suits`, at each move: first as before it, and then as
    after it. Most can be ruled out by the first few moves."""
    for scopes in ([move.before for move in moves], [move.after for move in moves]):
        some = (each for scope in scopes[:: 1 + len(scopes) // 20] for each in scope.items())
        for name in {name: 0 for name, value in some if len(value) in lengths}:
            if suits([scope.get(name, ()) for scope in scopes[:FIRST_FEW]]):
                values = [scope.get(name, ()) for scope in scopes]
                yield from [values] * suits(values)


def _actions(moves: Sequence[Move], changed: Changed) -> Iterator[list[Key]]:
    """What the world is given, and then each variable that is another name for it."""
    given = [move.action for move in moves]
    seen = [given]
    if all(given):
        yield given

    def renames(values: list[Key]) -> bool:
        pairs = set(zip(values, given, strict=False))
        return all(values) and len(pairs) == len(set(values)) == len({a for _, a in pairs})

    for values in _variables(moves, (1, 2), renames):
        if values not in seen:
            seen.append(values)
            yield values
    columns = {moves[t].action: entry[-1:] for t, entry in changed}  # As in `step(MOVES[a])`.
    renamed = [columns.get(action, ()) for action in given]
    if all(renamed) and len({*columns.values()}) == len(columns) and renamed not in seen:
        yield renamed


def _states(moves: Sequence[Move], changed: Changed, size: int, shape: Key) -> Iterator[list[Key]]:
    yield [move.observation for move in moves]
    rows = {row for _, entry in changed for row in (entry[:-size], entry[size:])}
    for values in _variables(moves, {*map(len, rows)}):
        if not rows.isdisjoint(values := _wrapped(values, shape)):
            yield values
    yield [
        (str(move.observation if len(move.observation) != 1 else move.observation[0]),)
        for move in moves
    ]


def _given_away(moves: Sequence[Move], actions: list[Key], changed: Changed) -> Iterator[list[Key]]:
    """If no variable holds the row, take the one that changes when an observation comes up."""
    size = len(actions[0])
    if all(moves[t].last for t, _ in changed):
        steps = defaultdict[int, list[int]](list)
        for t, move in enumerate(moves):
            steps[move.episode].append(t)
        causes = [steps[moves[t].episode] for t, _ in changed]
    elif len(changed) < 1.2 * len({t for t, _ in changed}):
        some = changed[:SAMPLE]
        delay = max(
            range(17), key=lambda d: sum(t >= d and actions[t - d] == e[-size:] for t, e in some)
        )
        causes = [[t - delay] * (t >= delay and not (delay and moves[t].last)) for t, _ in changed]
    else:
        return
    together = Counter(
        (seen, entry[:-size])
        for (_, entry), among in zip(changed, causes, strict=True)
        for seen in {moves[t].observation for t in among if actions[t] == entry[-size:]}
    )
    sightings, updates = (
        Counter(m.observation for m in moves),
        Counter(e[:-size] for _, e in changed),
    )
    likely = sorted(
        together, key=lambda pair: together[pair] / (sightings[pair[0]] + updates[pair[1]])
    )
    rows = dict(likely)
    yield [rows.get(move.observation, ()) for move in moves]


def _wrapped(states: list[Key], shape: Key) -> list[Key]:
    """An array's index −1 is its last."""
    sizes = (*shape, *[0] * 64)
    moved = {
        s: tuple(i + n if type(i) is int and i < 0 else i for i, n in zip(s, sizes, strict=False))
        for s in (set(states) if shape else ())
        if any(type(i) is int and i < 0 for i in s)
    }
    return [moved.get(s, s) for s in states] if moved else states


def _accounted_for(layout: Layout, moves: Sequence[Move], changed: Changed) -> float:
    """The share of the changes that are to pairs of their episode, or else of an earlier one."""
    taken: dict[Key, int] = {}
    entries = zip(layout.entries(), map(attrgetter("episode"), moves), strict=True)
    done, total = 0, 0.0
    for number, (step, entry) in enumerate(changed):
        taken.update(islice(entries, step + 1 - done))
        done = step + 1
        total += 1 if taken.get(entry) == moves[step].episode else 0.95 * (entry in taken)
        if number - total > 0.15 * len(changed):
            break
    return total / len(changed)


def _next(states: list[Key], moves: Sequence[Move], shape: Key) -> list[Key]:
    """The state of the next move. After an episode's last, that has to be found another way."""
    if states == [move.observation for move in moves]:
        return [move.outcome.observation for move in moves]
    following = [
        () if move.last else each for move, each in zip(moves, [*states[1:], ()], strict=True)
    ]
    ends = [t for t, each in enumerate(following) if not each]

    def follows(values: list[Key]) -> bool:
        return all(a == b for a, b in zip(_wrapped(values, shape), following, strict=False) if b)

    # A variable that holds S′ may still hold S when the loop is left early.
    held = max(
        (_wrapped(each, shape) for each in _variables(moves, {*map(len, states)}, follows)),
        key=lambda values: sum(values[t] not in ((), states[t]) for t in ends),
        default=following,
    )
    known = {move.observation: state for move, state in zip(moves, states, strict=True)}
    for t in ends:
        following[t] = known.get(moves[t].outcome.observation, held[t])
    return following
