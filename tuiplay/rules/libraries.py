"""What a user's file gets in place of the library code whose state could not be its own."""

import functools
import random
from collections import OrderedDict
from contextlib import suppress
from types import MethodType, ModuleType
from typing import Any

import numpy as np

from tuiplay.engine.compile import alike

SHARED = np.random.rand.__self__  # type: ignore[attr-defined]
"""The generator behind `np.random`, which SciPy's distributions hold too."""


class Libraries:
    """For one program: `random` and `np.random` with generators that nobody else draws from."""

    def __init__(self) -> None:
        self.python, self.numpy = random.Random(0), np.random.RandomState(0)
        draws = _drawing_from(self.numpy, np.random)
        vars(draws).update(ranf=self.numpy.random_sample, sample=self.numpy.random_sample)
        self.modules = {
            "random": _drawing_from(self.python, random),
            "numpy.random": draws,
            "numpy": alike.module(alike.NUMPY, random=draws),
            "functools": alike.module(functools, lru_cache=_lru_cache, cache=_lru_cache(None)),
        }

    def seed(self, seed: int, run: int) -> None:
        self.python.seed(f"{seed} {run}")
        self.numpy.seed(self.python.getrandbits(32))

    def rvs(self, distribution: Any) -> Any:
        """`distribution.rvs`"""

        def draw(*arguments: Any, random_state: Any = None, **keywords: Any) -> Any:
            usual = random_state is None or random_state is self.modules["numpy.random"]
            keywords["random_state"] = self.numpy if usual else random_state
            return distribution.rvs(*arguments, **keywords)

        return draw if getattr(distribution, "random_state", None) is SHARED else distribution.rvs


def _drawing_from(generator: object, library: ModuleType) -> ModuleType:
    names = set(library.__all__) & set(dir(generator))
    return alike.module(library, **{name: getattr(generator, name) for name in names})


def _lru_cache(maxsize: Any = 128, typed: bool = False) -> Any:
    if callable(maxsize):
        return Cached(maxsize, 128, typed)
    return functools.partial(Cached, maxsize=maxsize, typed=typed)


class Cached:
    """As `functools.lru_cache`, whose entries cannot be read, and so cannot be rewound."""

    def __init__(self, function: Any, maxsize: int | None, typed: bool) -> None:
        functools.update_wrapper(self, function, updated=())
        self.function, self.maxsize, self.typed = function, maxsize and max(0, maxsize), typed
        self.cache_clear()

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        key = functools._make_key(arguments, keywords, self.typed)
        key = tuple(key) if isinstance(key, list) else key
        with suppress(KeyError):
            self.entries.move_to_end(key)
            self.hits += 1
            return self.entries[key]
        self.misses += 1
        answer = self.entries[key] = self.function(*arguments, **keywords)
        if self.maxsize is not None and len(self.entries) > self.maxsize:
            self.entries.popitem(last=False)
        return answer

    def __get__(self, instance: object, _: object = None) -> Any:
        return self if instance is None else MethodType(self, instance)

    def cache_clear(self) -> None:
        self.entries, self.hits, self.misses = OrderedDict[Any, Any](), 0, 0

    def cache_info(self) -> Any:
        return functools._CacheInfo(self.hits, self.misses, self.maxsize, len(self.entries))

    def cache_parameters(self) -> dict[str, Any]:
        return {"maxsize": self.maxsize, "typed": self.typed}
