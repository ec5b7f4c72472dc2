"""A user's rule file, with the files that it imports, as a private program that can be rewound."""

import builtins
import inspect
import random
import re
import sys
import threading
import traceback
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import cached_property
from importlib.util import resolve_name
from pathlib import Path
from types import ModuleType
from typing import Any, NoReturn

import numpy as np

from tuiplay.files import read_text
from tuiplay.rules.memory import HOME, Memory
from tuiplay.rules.sources import candidates, read_imports, used_names

SIGNATURE = "learn(agent, S, A, R, S2, terminated, truncated)"
UNSEEDED = re.compile(
    r"(random|secrets)(\..*)?|[^?].*\.(random|urandom|getrandom|uuid4)|torch\.rand.*|.*\.rvs"
    r"|(numpy|scipy)\..*\b(random|rand|randn|qmc)\b.*"
)

sys.modules[HOME] = ModuleType(HOME)  # Dataclasses and Numba look a module up by its name.
_executing = threading.RLock()


class AlgorithmError(ValueError):
    """A user's algorithm failed. The message names its file and line."""


class Program:
    def __init__(self, name: str, source: str, imports: Mapping[str, str] | None = None) -> None:
        """`imports` stands in for the disk: the text of each other file, by its name."""
        self.name, self.source = name, source
        self.imports = read_imports(name, source) if imports is None else dict(imports)
        self._texts = {**self.imports, name: source}
        self._builtins = vars(builtins) | {"__import__": self._import, "input": _no_input}
        self.module = ModuleType(HOME)
        self._modules = {Path(name).stem: self.module}
        with self.blaming():
            self._execute(self.module, name, "")
            scope = vars(self.module)
            classes = {c for c in scope.values() if isinstance(c, type) and hasattr(c, "learn")}
            classes -= {base for each in classes for base in each.__mro__[1:]}
            if "learn" not in scope and len(classes) == 1:
                scope["learn"] = classes.pop()().learn
        try:
            inspect.signature(scope["learn"]).bind(*range(7))
        except (KeyError, TypeError, ValueError):
            wanted = f"{SIGNATURE}, as a function or as a method of one class"
            raise AlgorithmError(f"{name} must define {wanted}") from None

    @property
    def learn(self) -> Callable[..., Any]:
        """Ask again after `recall`, which may replace the object that holds its state."""
        return self.module.learn  # type: ignore[no-any-return]

    @property
    def stale(self) -> bool:
        """Whether the disk now holds another program."""
        try:
            source = read_text(self.name, megabytes=1)
            return (source, read_imports(self.name, source)) != (self.source, self.imports)
        except ValueError:
            return True

    @cached_property
    def draws_at_random(self) -> bool:
        """Whether it names a source of chance that the seed does not govern."""
        names = filter(UNSEEDED.fullmatch, used_names(self._texts.values()))
        return any(not self._file(each.rpartition(".")[0] or each) for each in names)

    def copy(self) -> "Program":
        return Program(self.name, self.source, self.imports)

    def owns(self, function: object) -> bool:
        code = getattr(function, "__code__", None)
        return code is not None and code.co_filename in self._texts

    def remember(self, *outside: object) -> Any:
        """All that it can change, but for `outside`: others' objects, to which it may refer."""
        chance = None
        if self.draws_at_random:
            chance = random.getstate(), np.random.get_state()
            outside += random.seed.__self__, np.random.rand.__self__  # type: ignore[attr-defined]
        try:
            return dict(self._modules), Memory(self._modules.values(), outside), chance
        except ValueError as error:
            raise AlgorithmError(f"{self.name}: {error}") from None

    def recall(self, state: Any) -> None:
        modules, memory, chance = state
        self._modules = dict(modules)
        with self.blaming():
            memory.put_back()
        if chance:
            random.setstate(chance[0])
            np.random.set_state(chance[1])

    def pointing(self, file: str, line: int, message: str) -> str:
        """The message, with a place in one of its files and the code that is there."""
        code = "".join(self._texts.get(file, "").split("\n")[line - 1 : line]).strip()
        return f"{file}, line {line}: {message}" + f" in `{code}`" * bool(code)

    @contextmanager
    def blaming(self) -> Iterator[None]:
        """Turn whatever its code raises into one line that points into its files."""
        try:
            yield
        except AlgorithmError:
            raise
        except (Exception, SystemExit) as error:
            frames = traceback.walk_tb(error.__traceback__)
            places = [(frame.f_code.co_filename, line) for frame, line in frames]
            message = " ".join(str(error).split())
            if isinstance(error, SyntaxError) and error.filename in self._texts:
                places, message = [(error.filename, error.lineno or 1)], error.msg
            places = [place for place in places if place[0] in self._texts]
            message = f"{type(error).__name__}: {message}"
            raise AlgorithmError(
                self.pointing(*places[-1], message) if places else f"{self.name}: {message}"
            ) from error

    def _execute(self, module: ModuleType, file: str, package: str) -> None:
        vars(module).update(__builtins__=self._builtins, __file__=file, __package__=package)
        code = compile(self._texts.get(file, ""), file, "exec", dont_inherit=True)
        with _executing:
            before, sys.modules[HOME] = sys.modules[HOME], module
            try:
                exec(code, vars(module))
            finally:
                sys.modules[HOME] = before

    def _file(self, dotted: str) -> str | None:
        """The file of a module of its own. A folder is a package even without `__init__.py`."""
        stem = Path(self.name).parent.joinpath(*dotted.split("."))
        files = [each for each in candidates(stem) if each in self.imports]
        files += [candidates(stem)[0] for each in self.imports if stem in Path(each).parents]
        return files[0] if files else None

    def _load(self, dotted: str) -> ModuleType:
        parent, _, last = dotted.rpartition(".")
        siblings = vars(self._load(parent)) if parent else {}
        if dotted not in self._modules:
            if not (file := self._file(dotted)):
                raise ModuleNotFoundError(f"No module named {dotted!r}", name=dotted)
            module = siblings[last] = self._modules[dotted] = ModuleType(HOME)
            try:
                self._execute(module, file, dotted if Path(file).stem == "__init__" else parent)
            except BaseException:
                del self._modules[dotted], siblings[last]
                raise
        return self._modules[dotted]

    def _import(
        self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0
    ) -> ModuleType:
        name = resolve_name("." * level + name, globals["__package__"]) if level else name
        top = name.partition(".")[0]
        if not (self._file(top) or top in self._modules.keys() - sys.modules.keys()):
            return builtins.__import__(name, fromlist=fromlist)
        module = self._load(name)
        for each in fromlist or ():
            if not hasattr(module, each) and self._file(f"{name}.{each}"):
                self._load(f"{name}.{each}")
        return module if fromlist else self._modules[top]


def _no_input(prompt: object = "") -> NoReturn:
    raise RuntimeError("a rule cannot wait for input(), since nobody is there to answer")
