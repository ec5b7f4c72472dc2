"""A user's rule file, with the files that it imports, as a private program that can be rewound."""

import builtins
import re
import sys
import threading
import traceback
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import Field
from importlib.util import resolve_name
from pathlib import Path
from types import ModuleType
from typing import Any, NamedTuple, NoReturn

from tuiplay.engine.compile import alike
from tuiplay.engine.core.agent import Core
from tuiplay.engine.core.algorithm import AlgorithmError
from tuiplay.engine.core.assembly import declarations
from tuiplay.engine.core.declarations import Declared
from tuiplay.engine.core.loop import Run
from tuiplay.engine.features.linear import EXPIRED, SPAN
from tuiplay.engine.parts.everything import Agent
from tuiplay.engine.world import WorldError
from tuiplay.hints import signature_of
from tuiplay.rules.libraries import SHARED, Libraries
from tuiplay.rules.memory import Memory
from tuiplay.rules.sources import HOME, candidates, code_of, rebinds, used_names

SIGNATURE = "learn(agent, S, A, R, S2, terminated, truncated)"
CHANCE = re.compile(
    r"(random|secrets)(\..*)?|[^?].*\.(random|urandom|getrandom|uuid4)|torch\.rand.*|.*\.rvs"
    r"|(numpy|scipy)\..*\b(random|rand|randn|qmc)\b.*"
)
UNSEEDED = re.compile(r"\b(default_rng|Random|RandomState)\((seed=)?(None)?\)")

sys.modules[HOME] = ModuleType(HOME)  # Dataclasses and Numba look a module up by its name.
_executing = threading.RLock()


class Variables(NamedTuple):
    modules: dict[str, ModuleType]
    memory: Memory
    chance: Any
    """The states of its `random` and `np.random`."""


class Program:
    def __init__(self, name: str, source: str, imports: Mapping[str, str]) -> None:
        """`imports` stands in for the disk: the text of each other file, by its name."""
        self.name, self.source, self.imports = name, source, imports
        self._texts = {**self.imports, name: source}
        self.libraries = libraries = Libraries()
        own = {"__import__": self._import, "input": _no_input}
        own |= {"_pow": alike.power, "_rvs": libraries.rvs}
        self._builtins, self.module = vars(builtins) | own, ModuleType(HOME)
        self._modules = {Path(name).stem: self.module}
        self.agent: type[Core] = Agent
        names = filter(CHANCE.fullmatch, used_names(*self._texts.values()))
        self.draws_at_random = any(not self._file(n.rpartition(".")[0] or n) for n in names)
        with self.blaming():
            self._execute(self.module, name, "")
            self._find_rule(vars(self.module))
        self._known = [SHARED, libraries.python, libraries.numpy, *libraries.modules.values()]
        # A generator that the file leaves unseeded must not give every run the same numbers.
        unseeded = any(map(UNSEEDED.search, self._texts.values()))
        first = self.memory([], seeds=libraries.python if unseeded else None)
        self._first = Variables(dict(self._modules), first, None)
        self._known += first.kept.values()
        self.has_data = first.has_data or rebinds(*self._texts.values())
        """Whether it has more than constants and code outside its agent."""

    def _find_rule(self, scope: dict[str, Any]) -> None:
        classes = {c for c in scope.values() if isinstance(c, type) and c.__module__ == HOME}
        rules = {each for each in classes if hasattr(each, "learn")}
        rules -= {base for each in rules for base in each.__mro__[1:]}
        named: Any = None
        if "learn" not in scope and len(rules) == 1:
            named = rules.pop()
            scope["learn"] = named.learn if issubclass(named, Core) else named().learn
        try:
            (signature := signature_of(scope["learn"])).bind(*range(7))
        except (KeyError, TypeError, ValueError):
            wanted = f"{SIGNATURE}, as a function or as a method of one class"
            raise AlgorithmError(f"{self.name} must define {wanted}") from None
        note = next(iter(signature.parameters.values())).annotation
        notes = named, scope.get(note.strip("'\"")) if isinstance(note, str) else note
        agents = [each for each in notes if isinstance(each, type) and issubclass(each, Core)]
        self.agent = agents[0] if agents else Agent
        for name, value in scope.items():
            fields = [value] if isinstance(value, Field) else []
            if isinstance(value, type) and value in classes:
                if issubclass(value, Core) and self.agent.__module__ != HOME:
                    raise self.error_at(name, f"is not used: write learn(agent: {name}, …)")
                fields = [] if issubclass(value, Declared) else [*vars(value).values()]
            if any(isinstance(each, Field) for each in fields) and value not in self.agent.__mro__:
                raise self.error_at(name, "is no part of an agent: write class Mine(BaseAgent)")

    def copy(self) -> "Program":
        return Program(self.name, self.source, self.imports)

    def remember(self, *outside: object) -> Variables | None:
        """All that it can change, or None if it has not. It may refer to what is `outside`."""
        memory, chance = self.memory(outside), self.chance
        changed = chance or memory.data != self._first.memory.data
        return Variables(dict(self._modules), memory, chance) if changed else None

    def recall(self, variables: Variables | None, *outside: object) -> None:
        """They may come from a copy of this program. `module.learn` may be replaced too."""
        modules, memory, chance = variables or self._first
        with self.blaming():
            kept = memory.put_back([*self._known, *outside] if variables else [])
        self._modules = {name: kept[id(each)] for name, each in modules.items()}
        if chance:
            self.libraries.python.setstate(chance[0])
            self.libraries.numpy.set_state(chance[1])

    @property
    def chance(self) -> Any:
        own = self.libraries
        return (own.python.getstate(), own.numpy.get_state()) if self.draws_at_random else None

    def memory(self, outside: Iterable[object], **options: Any) -> Memory:
        try:
            return Memory(self._modules.values(), [*self._known, *outside], **options)
        except ValueError as error:
            raise AlgorithmError(f"{self.name}: {error}") from None

    def error_at(self, name: str, fault: str) -> AlgorithmError:
        """Points to where that name is defined."""
        pattern = rf"^ *(def |class ){name}\b|^ *{name} *[:=]"
        for file, text in reversed(self._texts.items()):
            if found := re.search(pattern, text, re.MULTILINE):
                line = text.count("\n", 0, found.start()) + 1
                return AlgorithmError(f"{_place(file, line)}: {name} {fault}")
        return AlgorithmError(f"{self.name}: {name} {fault}")

    @contextmanager
    def blaming(self) -> Iterator[None]:
        """Turn whatever its code raises into one line that points into its files."""
        try:
            yield
        except (AlgorithmError, WorldError):
            raise
        except (Exception, SystemExit) as error:
            frames = traceback.walk_tb(error.__traceback__)
            places = [(frame.f_code.co_filename, line) for frame, line in frames]
            message = " ".join(str(error).split())
            if isinstance(error, SyntaxError) and error.filename in self._texts:
                places, message = [(error.filename, error.lineno or 1)], error.msg
            places = [place for place in places if place[0] in self._texts]
            file, line = places[-1] if places else (self.name, 0)
            code = "".join(self._texts[file].split("\n")[line - 1 : line]).strip()
            message = f"{_place(file, line)}: {type(error).__name__}: {message}"
            message += f" in `{code}`" * bool(code)
            if isinstance(error, IndexError):
                message += _about_points(error)
            lack = rf"'{self.agent.__name__}' object (has no )?attribute '(\w+)'"
            if found := re.search(lack, message):
                message += f". {_how_to_have(found[2])}"
            raise AlgorithmError(message) from error

    def _execute(self, module: ModuleType, file: str, package: str) -> None:
        vars(module).update(__builtins__=self._builtins, __file__=file, __package__=package)
        code = code_of(self._texts.get(file, ""), file)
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
            found = builtins.__import__(name, fromlist=fromlist)
            return self.libraries.modules.get(found.__name__, found)
        module = self._load(name)
        for each in fromlist or ():
            if not hasattr(module, each) and self._file(f"{name}.{each}"):
                self._load(f"{name}.{each}")
        return module if fromlist else self._modules[top]


def _place(file: str, line: int) -> str:
    """The text of a rule from a notebook is no file that the user could look a line up in."""
    return f"{file}, line {line}" if line and file.lower().endswith(".py") else file


def _about_points(error: IndexError) -> str:
    """Why an index may have failed, if the world is continuous."""
    scopes = [frame.f_locals for frame, _ in traceback.walk_tb(error.__traceback__)]
    runs = [run for each in scopes if isinstance(run := each.get("run"), Run) and run.continuous]
    if not runs:
        return ""
    if str(error) == EXPIRED:
        lifetime = runs[0].agent.path.latest[SPAN] - 1  # type: ignore[attr-defined]
        return f". In a continuous world S names its point for {lifetime:,} steps: keep fewer"
    return ". In a continuous world only Q goes by state: all else needs a table"


def _how_to_have(name: str) -> str:
    if name in declarations(Agent):
        return f"For {name}, derive your class from Agent"
    return f"Declare it in `class Mine(BaseAgent): {name} = 0.0`, and write learn(agent: Mine, …)"


def _no_input(prompt: object = "") -> NoReturn:
    raise RuntimeError("a rule cannot wait for input(), since nobody is there to answer")
