"""Playing an environment, to see whether it does what its table says."""

import copy
import io
import math
import random
import time
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout, suppress
from typing import Any

import numpy as np

from tuiplay.engine.storage import Array
from tuiplay.engine.world import World

STEPS = 20_000
MAX_STEPS = 200_000
RESETS = 3000
SECONDS = 2.0
"""For each of the trials, so that a slow environment is played less."""
EVIDENCE = 30.0
"""A count that an honest environment gives with a chance of about exp(−30) is held against it."""


class _Mismatch(Exception):
    pass


def mismatch(layers: Sequence[Any], world: World, limit: int | None) -> str | None:
    """How the environment differs from `world`, if that shows. `layers` run from outside in."""
    with _borrowed(layers):
        try:
            _Probe(layers[0], world, limit or math.inf).run()
        except _Mismatch as found:
            return str(found)
        except Exception as error:  # It is the user's code.
            return f"playing it to check P failed: {' '.join(repr(error).split())}"
    return None


@contextmanager
def _borrowed(layers: Sequence[Any]) -> Iterator[None]:
    """Swap every attribute for a copy. A copy of the whole would not do: its patched methods
    would still reach the original."""
    kept = [dict(vars(layer)) for layer in layers]
    python, numpy = random.getstate(), np.random.get_state()
    copies = {id(layer): layer for layer in layers}
    try:
        for layer, attributes in zip(layers, kept, strict=True):
            for name, value in attributes.items():
                with suppress(Exception):  # A window, a lock or a file cannot be copied.
                    vars(layer)[name] = copy.deepcopy(value, copies)
        vars(layers[-1])["render_mode"] = None
        random.seed(0)
        np.random.seed(0)
        with warnings.catch_warnings(action="ignore"), redirect_stdout(io.StringIO()):
            yield
    finally:
        for layer, attributes in zip(layers, kept, strict=True):
            vars(layer).clear()
            vars(layer).update(attributes)
        random.setstate(python)
        np.random.set_state(numpy)


class _Probe:
    def __init__(self, env: Any, world: World, limit: float) -> None:
        self.env, self.limit, spec = env, limit, world.spec
        self.start, self.reachable = world.mdp.start, world.mdp.reachable
        numbers: dict[int, dict[object, int]] = {}
        merged = Counter[tuple[int, int, int, float]]()
        for row in spec["transitions"]:
            offered = numbers.setdefault(row["state"], {})
            action = offered.setdefault(row["action"], len(offered))
            following = -1 if row["ends"] else row["next"]
            merged[row["state"], action, following, row["reward"]] += row["probability"]
        merged = +merged  # Without what cannot happen.
        self.listed: dict[tuple[int, int], list[tuple[int, int, float]]] = {}
        for k, (state, action, following, reward) in enumerate(merged):
            self.listed.setdefault((state, action), []).append((k, following, reward))
        states, actions, self.following, rewards = map(np.array, zip(*merged, strict=True))
        self.chance = np.array(list(merged.values()), float)
        self.pair = np.cumsum(np.diff(states * (actions.max() + 1) + actions, prepend=-1) > 0) - 1
        sizes = [len(numbers.get(state, ())) for state in spec["states"]]
        self.first = np.cumsum([0, *sizes]).tolist()
        self.kind = np.unique(rewards + 1j * (self.following < 0), return_inverse=True)[1]
        self.seen, self.started = np.zeros(len(merged)), np.zeros(len(self.start))

    def run(self) -> None:
        self.reset(seed=0)
        self.walk(min(STEPS + 10 * len(self.seen), MAX_STEPS), self.novelty, restarts=True)
        # Long episodes show a time limit, or a rule that depends on the clock.
        self.walk(STEPS // 2, lambda: self.following >= 0, restarts=False)
        self.jump_to_the_rest()
        for _ in _until_late(RESETS):
            self.reset()
        if _surprise(self.started, self.start, np.zeros(len(self.start), int)).max() > EVIDENCE:
            raise _Mismatch("reset does not pick starts as often as initial_state_distrib says")
        surprise = _surprise(self.seen, self.chance, self.pair)
        if surprise.max() > EVIDENCE:
            state, action = list(self.listed)[surprise[:-1].argmax()]
            raise _Mismatch(f"step does not follow the probabilities in P[{state}][{action}]")

    def novelty(self) -> Array:
        """Outcomes seen least are worth most, above all those with a reward not yet seen."""
        unseen = np.bincount(self.kind, self.seen)[self.kind] == 0
        return np.asarray((1 + self.seen) ** -2 + 1e9 * unseen)

    def walk(self, steps: int, worth: Callable[[], Array], *, restarts: bool) -> None:
        """Steer by P towards the outcomes that are worth most."""
        values, every = np.zeros(len(self.start) + 1), 50 + len(self.seen) // 100
        firsts = np.minimum(self.first[:-1], self.pair[-1])
        self.reset()
        for count in _until_late(steps):
            if count % every == 0:
                gain = worth()
                for _ in range(10):
                    ahead = self.chance * (gain + 0.95 * values[self.following])
                    q = np.bincount(self.pair, ahead)
                    values[:-1] = np.maximum.reduceat(q, firsts)
                    values[-1] = restarts * (self.start @ values[:-1])
                scores = q.tolist()
            low, high = self.first[self.state : self.state + 2]
            pair = max(range(low, high), key=scores.__getitem__)
            scores[pair] *= 0.5 if restarts else 1  # Or it would be repeated until the next plan.
            self.step(pair - low)

    def jump_to_the_rest(self) -> None:
        """Try what the walks missed, if setting `s` is seen to move the agent as in Gymnasium."""
        pairs = [(pair, rows) for pair, rows in self.listed.items() if self.reachable[pair[0]]]
        tried = [pair for pair, rows in pairs if all(self.seen[k] for k, *_ in rows)]
        try:
            for pair in random.choices(tried, k=200):
                self.jump(*pair)
        except Exception:  # It keeps its state in some other way.
            return
        missed = [
            (self.kind[k], k, pair) for pair, rows in pairs for k, *_ in rows if not self.seen[k]
        ]
        often = np.bincount(self.kind, self.seen)
        missed.sort(key=lambda each: often[each[0]])
        for count in _until_late(20 * len(missed)):
            _, k, pair = missed[count // 20]
            if not self.seen[k]:
                self.jump(*pair)

    def jump(self, state: int, action: int) -> None:
        self.reset()
        self.state = self.env.unwrapped.s = state
        self.step(action)

    def reset(self, **seed: int) -> None:
        state, _ = self.env.reset(**seed)
        if state not in range(len(self.start)) or not self.start[int(state)]:
            raise _Mismatch(f"reset starts in state {state}, which initial_state_distrib rules out")
        self.state, self.length = int(state), 0
        self.started[self.state] += 1

    def step(self, action: int) -> None:
        state, reward, ends, truncated, _ = self.env.step(action)
        self.length += 1
        for k, following, listed in self.listed[self.state, action]:
            there = following < 0 if ends else 0 <= following == state
            if there and math.isclose(reward, listed, rel_tol=1e-6, abs_tol=1e-12):
                self.seen[k] += 1
                break
        else:
            raise _Mismatch(
                f"step gave state {state}, reward {float(reward):g} and terminated={bool(ends)}, "
                f"which is not in P[{self.state}][{action}]"
            )
        if not ends and truncated != (self.length >= self.limit):
            raise _Mismatch(
                f"step gave truncated={truncated} after {self.length} steps, which P cannot say: "
                "leave time limits to the TimeLimit wrapper"
            )
        if ends or truncated:
            self.reset()
        else:
            self.state = int(state)


def _until_late(count: int) -> Iterator[int]:
    deadline = time.monotonic() + SECONDS
    for k in range(count):
        yield k
        if time.monotonic() > deadline:
            return


def _surprise(counts: Array, chances: Array, group: Array) -> Array:
    """−log of a bound on the chance of counts so far off: for each group, then for all.

    With d degrees of freedom, t = n · KL exceeds d with a chance below exp(−t) (e t / d)^d.
    """
    draws = np.bincount(group, counts)
    ratio = np.divide(counts, draws[group] * chances, np.ones(len(counts)), where=counts > 0)
    t = np.bincount(group, counts * np.log(ratio))
    d = (np.bincount(group, chances > 0) - 1) * (draws > 0)
    t, d = np.append(t, t.sum()), np.maximum(np.append(d, d.sum()), 1)
    t = np.maximum(t, d)
    return np.asarray(t - d * (1 + np.log(t / d)))
