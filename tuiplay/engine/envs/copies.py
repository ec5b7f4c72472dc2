"""Private copies of a user's environment, each with random numbers of its own.

A copy is the attributes of the environment and its wrappers, which the very objects hold while it
is `with`-ed. New objects would not do: a patched method or a lambda would still reach the old ones.
"""

import io
import pickle
import random
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from types import FunctionType, MethodType, ModuleType
from typing import Any, NamedTuple

import numpy as np

GENERATORS = (random.Random, np.random.RandomState, np.random.Generator)
GLOBAL = (random.random.__self__, np.random.rand.__self__)  # type: ignore[attr-defined]
LIBRARIES = (*sys.stdlib_module_names, "numpy", "gymnasium", "tuiplay")

_turn = threading.RLock()
"""The objects and the global generators can serve only one copy at a time."""


class Frozen(NamedTuple):
    data: bytes
    kept: list[Any]
    """What every copy shares: the objects themselves, code, and what cannot be copied."""


def layers_of(env: Any) -> list[Any]:
    """From the outermost wrapper in."""
    layers = [env]
    while hasattr(inner := getattr(layers[-1], "__dict__", {}).get("env"), "step"):
        if any(inner is each for each in layers):
            break
        layers.append(inner)
    return layers


def freeze(env: Any) -> Frozen:
    """The environment as it is now."""
    with _turn:
        layers = [each for each in layers_of(env) if hasattr(each, "__dict__")]
        freezer = _Freezer(file := io.BytesIO(), layers)
        freezer.dump((env, [(layer, vars(layer)) for layer in layers]))
        freezer.dump(list(freezer.sources))
        return Frozen(file.getvalue(), freezer.kept)


def _kept(index: int) -> None:
    """Stands in a pickle for the look-up that `_Thawer` makes."""


class _Freezer(pickle.Pickler):
    def __init__(self, file: io.BytesIO, layers: list[Any]) -> None:
        super().__init__(file, 4)
        self.kept, self.sources = list(layers), list[Any]()
        self._shared = {id(each) for each in (*layers, *shared_generators(layers))}

    def reducer_override(self, value: Any) -> Any:
        if value is _kept:
            return NotImplemented
        if not (id(value) in self._shared or isinstance(value, type | FunctionType | ModuleType)):
            with suppress(Exception):  # A window, a lock or a file cannot be copied.
                method = isinstance(value, MethodType)
                parts = (value.__func__, value.__self__) if method else None
                reduced = (MethodType, parts) if method else value.__reduce_ex__(4)
                if isinstance(value, GENERATORS) or _draws_lazily(value):
                    self.sources.append(value)
                if not isinstance(reduced, str):
                    return reduced
        self.kept.append(value)
        return _kept, (len(self.kept) - 1,)


class _Thawer(pickle.Unpickler):
    kept: list[Any]

    def find_class(self, module: str, name: str) -> Any:
        return self.kept.__getitem__


def _draws_lazily(value: Any) -> bool:
    """Gymnasium's environments and spaces make an unseeded generator when they first need one."""
    return getattr(type(value), "_np_random", 0) is None or "_np_random" in getattr(
        value, "__dict__", ()
    )


def shared_generators(things: list[Any]) -> list[Any]:
    """Python's and NumPy's, and those in the classes, modules and closures of the user's code."""
    found = (each for each in _within_reach(things) if isinstance(each, GENERATORS))
    usable = (each for each in (*GLOBAL, *found) if not isinstance(each, random.SystemRandom))
    return list({id(each): each for each in usable}.values())


def _within_reach(things: list[Any]) -> Iterator[Any]:
    kinds = dict.fromkeys(each if isinstance(each, type) else type(each) for each in things)
    members = [
        member
        for kind in kinds
        for base in kind.__mro__
        if is_users(base)
        for member in vars(base).values()
    ]
    yield from members
    code = [each for each in (*members, *things) if isinstance(each, FunctionType)]
    code = [each for each in code if is_users(each)]
    for scope in {id(each.__globals__): each.__globals__ for each in code}.values():
        yield from list(scope.values())
    for cell in (cell for each in code for cell in each.__closure__ or ()):
        with suppress(ValueError):  # It is still empty.
            yield cell.cell_contents


def is_users(code: Any) -> bool:
    return str(code.__module__).partition(".")[0] not in LIBRARIES


def state_of(generator: Any) -> Any:
    if isinstance(generator, np.random.Generator):
        return generator.bit_generator.state
    python = isinstance(generator, random.Random)
    return generator.getstate() if python else generator.get_state(legacy=False)


def set_state(generator: Any, state: Any) -> None:
    if isinstance(generator, np.random.Generator):
        generator.bit_generator.state = state
    elif isinstance(generator, random.Random):
        generator.setstate(state)
    else:
        generator.set_state(state)


class Copy:
    """`env` is this copy only inside `with`."""

    def __init__(self, frozen: Frozen) -> None:
        self.inside = 0
        self._shared = shared_generators(frozen.kept)
        self.thaw(frozen, [])

    def thaw(self, frozen: Frozen, chances: list[Any]) -> None:
        """`chances` are the states of the shared generators."""
        thawer = _Thawer(io.BytesIO(frozen.data))
        thawer.kept, self.chances = frozen.kept, chances
        (self.env, held), self._sources = thawer.load(), thawer.load()
        # Python is quick to find only those attributes whose names are interned.
        self._held = [(each, {sys.intern(k): v for k, v in own.items()}) for each, own in held]
        for _, own in self._held:
            if own.get("render_mode") == "human":  # It would wait for each frame.
                own["render_mode"] = None

    def seed(self, seeds: random.Random) -> None:
        """Every generator that it has, or can reach. Call it inside `with`."""
        layers = [each for each, _ in self._held if _draws_lazily(each)]
        for each in (*self._shared, *self._sources, *layers):
            seed = seeds.getrandbits(32)
            if isinstance(each, np.random.Generator):
                each.bit_generator.state = type(each.bit_generator)(seed).state
            elif isinstance(each, random.Random | np.random.RandomState):
                each.seed(seed)
            else:
                vars(each)["_np_random"] = np.random.default_rng(seed)

    def generators(self) -> list[Any]:
        """The states of its own, as they were when it was thawed."""
        return [state_of(each) for each in self._sources if isinstance(each, GENERATORS)]

    def __enter__(self) -> None:
        _turn.acquire()
        self.inside += 1
        if self.inside == 1:
            self._swap()

    def __exit__(self, *_: object) -> None:
        try:
            if self.inside == 1:
                self._swap()
        finally:
            self.inside -= 1
            _turn.release()

    def _swap(self) -> None:
        given, self._held = self._held, [(each, vars(each)) for each, _ in self._held]
        for layer, attributes in given:
            object.__setattr__(layer, "__dict__", attributes)
        states, self.chances = self.chances, [state_of(each) for each in self._shared]
        for generator, state in zip(self._shared, states, strict=False):
            set_state(generator, state)
