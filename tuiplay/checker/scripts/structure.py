"""Mistakes in which entries change, or in the table itself, whatever the rule."""

import re
from collections.abc import Callable, Sequence
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np

from tuiplay.checker.code import Line
from tuiplay.checker.scripts.findings import FEW, PLENTY
from tuiplay.checker.scripts.history import NAMES, History
from tuiplay.checker.scripts.reading import inverted_end
from tuiplay.checker.scripts.recording import Move, Recorder, Track
from tuiplay.checker.scripts.source import Source
from tuiplay.checker.scripts.targets import at, best
from tuiplay.checker.scripts.trainings import Candidate
from tuiplay.engine.storage import Array
from tuiplay.scripts.steps import Key, shown
from tuiplay.scripts.variables import short_name

SURELY_VALUES = r"_*q_?(table|values?|vals)?"
PLACES: list[tuple[str, Callable[[Key, Move, Move], Key]]] = [
    ("stale-state", lambda start, move, _: start + move.action),
    ("wrong-state", lambda _, move, __: move.outcome.observation + move.action),
    ("wrong-state", lambda _, __, following: following.observation + following.action),
    ("wrong-action", lambda _, move, following: move.observation + following.action),
]
"""The entry that each mistake updates, from the episode's first state, a move and the next."""


class Flaw(NamedTuple):
    cause: str
    detail: str
    line: Line | None


def misplaced(candidate: Candidate) -> Flaw | None:
    """If each update goes to some other pair than the one just taken."""
    moves, name = candidate.moves, candidate.tables[0].names[0]
    some = candidate.tables[0].updates[:4000]
    changed = [(t, key) for t, key in some if t + 1 < len(moves) and not moves[t].last]
    astray = [(t, key) for t, key in changed if key != moves[t].observation + moves[t].action]
    if len(astray) < PLENTY // 2:
        return None
    starts = {move.episode: move.observation for move in reversed(moves)}
    causes = [
        cause
        for cause, place in PLACES
        if all(key == place(starts[moves[t].episode], *moves[t : t + 2]) for t, key in changed)
    ]
    in_the_row = all(key[:-1] == moves[t].observation for t, key in changed)
    if in_the_row and re.fullmatch(SURELY_VALUES, name, re.I):
        steps, width = len({t for t, _ in changed}), len({key[-1] for _, key in changed})
        causes += ["whole-row"] * (width > 1 and len(changed) > 0.98 * width * steps)
    if not causes:
        return None
    t, key = astray[0]
    did = f"took action {shown(moves[t].action)} in state {shown(moves[t].observation)}"
    words = f"At step {t + 1:,} it {did}, and changed {name}{list(key)}."
    return Flaw(causes[0], words, candidate.writer(t))


def outside_the_loop(candidate: Candidate) -> Flaw | None:
    """If nothing writes to the table within an episode, and then only its last step is learned."""
    moves, table, source = candidate.moves, candidate.tables[0], candidate.source
    changed = table.updates[:4000]
    if not all(
        moves[t].last and key[:-1] in (moves[t].observation, moves[t].outcome.observation)
        for t, key in changed
    ):
        return None
    long = {t for t, _ in changed if t and moves[t - 1].episode == moves[t].episode}
    within = {line for move in moves if not move.last for line in move.lines}
    if len(long) < FEW or (line := candidate.writer(min(long))) in within:
        return None
    if (other := source.writer(within, table.names)) and source.writes(other, table.names):
        return None
    words = "That is once in each episode: the update must be inside the loop over the steps."
    return Flaw("one-step-only", words, line)


def out_of_step(h: History, candidate: Candidate) -> Flaw | None:
    """If its states or its actions do not keep up with the world."""
    cut_short = h.last[:-1].all() and not (h.terminated | h.truncated).any()
    if cut_short and len(h.S) > PLENTY and (h.S[0] == h.S).all() and (h.S != h.S2).any():
        return Flaw("stale-state", "It resets the world at every step.", h.moves[0].site[0])
    return _stale_start(h, candidate) or _stale_action(h, candidate) or _ahead(h, candidate)


def _stale_action(h: History, candidate: Candidate) -> Flaw | None:
    """If it keeps to each episode's first action, though it has learned of a better one."""
    if (h.A[h.begin] != h.A).any():
        return None
    rows = h.choices()[0]
    if (at(rows, h.A) < best(rows))[h.step > h.begin].sum() < 2 * PLENTY:
        return None
    return Flaw("stale-action", "It takes one action for a whole episode.", h.moves[0].site[0])


def _ahead(h: History, candidate: Candidate) -> Flaw | None:
    """If it files each step under the state that it led to, for an update that comes later."""
    pairs = list(zip(h.moves, h.layout.states, strict=True))
    moved = sum(move.observation not in ((), state) for move, state in pairs)
    if moved < PLENTY or any(move.outcome.observation != state for move, state in pairs):
        return None
    return Flaw("wrong-state", "It keeps each step under S′.", candidate.writer(0))


def _stale_start(h: History, candidate: Candidate) -> Flaw | None:
    """If it is where the world says, but for each episode's first step. A script may also have put
    the world there, which the step then bears out."""
    moves, states = h.moves, h.layout.states
    apart = [t for t, move in enumerate(moves) if move.observation not in ((), states[t])]
    if len(apart) < 3 or any(h.begin[t] != t for t in apart):
        return None
    later = (move for t, move in enumerate(moves) if h.begin[t] != t)
    seen = {(move.observation, move.action, move.outcome.observation) for move in later}
    its_own, the_worlds = (
        sum((start(t), moves[t].action, moves[t].outcome.observation) in seen for t in apart)
        for start in (states.__getitem__, lambda t: moves[t].observation)
    )
    left_over = all(t and states[t] == moves[t - 1].outcome.observation for t in apart[1:])
    if not (left_over or the_worlds > 2 + 10 * its_own):
        return None
    t, world = apart[0], shown(moves[apart[0]].observation)
    words = f"Episode {h.episode[t] + 1} starts in {world}, but it updates {shown(states[t])}."
    return Flaw("stale-start", words, candidate.writer(t))


def stunted(candidate: Candidate) -> Flaw | None:
    """If only the steps that are paid learn, though the way to them is taken again and again."""
    moves, (table, *others) = candidate.moves, candidate.tables
    paid = {move.observation + move.action for move in moves if move.outcome.reward > 0}
    fined = {move.observation + move.action for move in moves if move.outcome.reward < 0}
    settings = (each for move in moves[:1] for each in move.before.items())
    if any(v == (0,) and re.search(NAMES["gamma"], short_name(k), re.I) for k, v in settings):
        return None
    since: dict[Key, int] = {}
    for t, key in table.updates:
        if key in paid:
            since.setdefault(key, t)
        elif key not in fined:
            return None
    due = [
        t
        for t, (move, following) in enumerate(pairwise(moves))
        if since.get(following.observation + following.action, t) < t
        and not (move.last or (pair := move.observation + move.action) in paid or pair in fined)
    ]
    words = "No value ever passes back from a reward to the steps before it."
    if len(due) >= (PLENTY if others else FEW) and (
        inverted := inverted_end(moves, candidate.source)
    ):
        return Flaw("inverted-end", words, inverted.line)
    if len(due) < PLENTY or others:
        return None
    line = candidate.writer(due[0])
    cause = "wrong-values" if line in moves[due[0]].lines else "wrong-return"
    return Flaw(cause, words, line)


def one_episode(recorder: Recorder) -> Flaw | None:
    """If it goes on resetting its world, and never steps it again."""
    moves, resets = recorder.moves, recorder.resets
    if len(resets) < FEW or len(moves) < 2 or moves[0].episode != moves[-1].episode:
        return None
    if not (moves[-1].outcome.terminated or moves[-1].outcome.truncated):
        return None
    return Flaw("one-episode", f"It resets {len(resets):,} more times.", resets[-1])


def unsound_table(recorder: Recorder, source: Source) -> Flaw | None:
    """One whose rows are all the same row, or that is made anew for each episode."""
    moves, tracks = recorder.moves, _of_values(recorder.tracks)
    for track, name in tracks:
        if _shares_rows(track.table.values):
            return Flaw("shared-rows", "", source.maker(recorder.ran, name))
    learned = [track.changes.keys() for track, _ in tracks if track.changes]
    single = [steps for steps in learned if len({moves[t].episode for t in steps}) == 1]
    ended = {move.episode for move in moves if move.outcome.terminated or move.outcome.truncated}
    episodes = {moves[min(steps)].episode for steps in single}
    fresh = len({*chain.from_iterable(_start(track) for track, _ in tracks)}) <= 1
    if fresh and len(single) == len(learned) and len(episodes & ended) >= FEW // 2:
        # A training may be one episode long, and then the next has a right to a new table.
        end = [move for move in moves if move.episode == min(episodes)][-1]
        if not source.leaves_episodes(end.site, end.lines):
            return Flaw("table-forgotten", "", source.maker(end.lines, tracks[0][1]))
    return None


def untouched(recorder: Recorder, source: Source) -> Flaw | None:
    """A table that stays as it was made, in a script that means to learn."""
    means_to = re.search(NAMES["gamma"], source.text, re.I)
    for track, name in _of_values(recorder.idle()) if means_to else ():
        if len(values := _start(track)) == 1:
            line = source.writer(recorder.ran, [name])
            line = line if line and source.writes(line, [name]) else None
            cause = "integer-table" if line and values.dtype.kind == "i" else "never-updates"
            steps = len(recorder.moves)
            line = source.maker(recorder.ran, name) if cause == "integer-table" else line
            return Flaw(cause, f"After {steps:,} steps, all of {name} is {values[0]:g}.", line)
    return None


def _of_values(tracks: Sequence[Track]) -> list[tuple[Track, str]]:
    named = ((track, short_name(track.names[0])) for track in tracks)
    return [(track, name) for track, name in named if re.fullmatch(SURELY_VALUES, name, re.I)]


def _start(track: Track) -> Array:
    """The different values that it began with."""
    first = track.table.first
    return np.unique(first if track.table.shape else list(first.values()))


def _shares_rows(table: Any) -> bool:
    if not isinstance(table, dict | list) or len(table) < 3:
        return False
    rows = list(table.values() if isinstance(table, dict) else table)
    is_row = isinstance(rows[0], dict | list | np.ndarray)
    return is_row and (all(row is rows[0] for row in rows) or _shares_rows(rows[0]))
