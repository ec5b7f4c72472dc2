"""From declarations to state: its dataclass, its memory, and the code that resets it."""

from collections.abc import Collection
from copy import copy
from dataclasses import MISSING, Field, field, make_dataclass, replace
from functools import lru_cache
from math import inf, nan
from typing import Annotated, Any, TypeVar

from tuiplay.engine.core.agent import Core
from tuiplay.engine.core.declarations import LIKE_Q, Context, Declared
from tuiplay.engine.core.settings import Setting, canonical, unknown
from tuiplay.engine.storage import INDEX, Table, Vector, array, leaves, widened, zeros
from tuiplay.hints import hints_of

D = TypeVar("D", bound=Declared)


@lru_cache(maxsize=256)
def declarations(kind: type) -> dict[str, Field[Any]]:
    found: dict[str, Field[Any]] = {}
    for base in reversed(kind.__mro__):
        ours, annotations = base.__module__.startswith("tuiplay."), hints_of(base)
        for name, value in vars(base).items():
            if type(value) in (bool, int, float) and not (
                name.endswith("__") or (ours and name.isupper())
            ):
                is_float = annotations.get(name) in (float, "float")
                value = field(default=float(value) if is_float else value)
            if isinstance(value, Field):
                new, old = value.metadata.get("setting"), found.get(name, value).metadata
                found[name] = copy(value)
                if new and not new.label and "setting" in old and old["setting"].label:
                    found[name] = _with_default(old["setting"], new.default)
                marks = getattr(annotations.get(name), "__metadata__", ())
                usual = object if value.default in (None, MISSING) else type(value.default)
                found[name].type = Annotated[usual, *marks] if marks else usual
    return found


def _with_default(setting: Setting, default: Any) -> Any:
    setting = replace(setting, default=setting.parse(default))
    return field(default=setting.encode(setting.default), metadata={"setting": setting})


def settings_of(kind: type) -> dict[str, Setting]:
    made = {name: each.metadata.get("setting") for name, each in declarations(kind).items()}
    sources = (each.metadata.get("source") for each in declarations(kind).values())
    return {each.name: each for each in sources if each} | {
        k: replace(each, name=k, label=each.label or k) for k, each in made.items() if each
    }


@lru_cache(maxsize=256)
def _assembled(kind: type, checked: bool, linear: bool = False, encoder: Any = None) -> Any:
    declared = declarations(kind)
    if linear:
        declared = _fitting().with_features(declared, encoder)
    members = [(name, each.type, copy(each)) for name, each in declared.items()]
    made = make_dataclass(
        kind.__name__ + "WithFeatures" * linear,
        members,
        bases=(kind,),
        namespace={"ASSEMBLED": True, "__module__": __name__, "__doc__": kind.__name__},
        slots=True,
        repr=False,
        eq=False,
    )
    for name, each in declared.items() if checked else ():
        number = type(each.default) in (bool, int, float) and name not in ("steps", "explored")
        if number or each.metadata.get("by_state"):
            setattr(made, name, _typed(name, each, getattr(made, name)))
    # Written out field by field, so that it compiles like any other code of the engine.
    whole, episode = ["def restart(self, blank):"], ["def forget_episode(self):"]
    for path, _, each in leaves(made()):
        about = each.metadata
        if "derived" in about or about.get("upto"):
            continue
        if "weights" in about:
            line = f"self.{path.removesuffix('.w')}.begin()"
        elif "start" in about:
            start = "self.initial_q" if about["start"] == LIKE_Q else repr(about["start"])
            line = (
                f"fill(self.{path}, {start})"
                if about["size"]
                else f"fill_table(self.{path}, self.action_counts, {start})"
            )
        else:
            line = f"self.{path} = {each.default!r}" if about.get("per_episode") else ""
        whole.append(line or f"self.{path} = blank.{path}")
        episode += [line] * bool(about.get("per_episode"))
    scope = {"fill": fill, "fill_table": fill_table, "inf": inf, "nan": nan, "__name__": __name__}
    exec("\n".join("\n ".join([*lines, "pass"]) for lines in (whole, episode)), scope)
    made.restart, made.forget_episode = scope["restart"], scope["forget_episode"]  # type: ignore[attr-defined]
    return made


class Choice(int):
    """The place of a word among a setting's choices, which also equals that word."""

    choices: tuple[str, ...]
    __hash__ = int.__hash__

    def __eq__(self, other: object) -> bool:
        if isinstance(other, str) and canonical(other) not in self.choices:
            raise unknown("choice", other, self.choices)
        return int(self) == (
            self.choices.index(canonical(other)) if isinstance(other, str) else other
        )

    def __ne__(self, other: object) -> bool:
        return not self == other


def _typed(name: str, declared: Field[Any], slot: Any) -> property:
    """Whatever a user's rule stores, a field keeps its type, as it must when compiled or saved."""
    kind: Any = type(declared.default)
    setting = declared.metadata.get("setting")
    if setting and isinstance(setting.default, str):
        kind = type("Choice", (Choice,), {"choices": setting.choices})

    def store_number(agent: Any, value: Any) -> None:
        if type(value) is not kind:
            value = value.item() if hasattr(value, "item") else value
            if setting and setting.choices and isinstance(value, str):
                value = setting.encode(setting.parse(value))
            if not isinstance(value, int | float):
                raise TypeError(f"agent.{name} holds a number, not {value!r}")
            if kind is not float and value != kind(value):
                raise TypeError(f"to hold {value}, {name} must be declared as a float, like 0.0")
        slot.__set__(agent, kind(value))

    def store_array(agent: Any, value: Any) -> None:
        old: Any = getattr(agent, name, None)
        if hasattr(old, "dtype") and value is not old and type(value) is not memoryview:
            value, given = old.copy(), value  # No two fields may share their memory.
            value[...] = given
        slot.__set__(agent, value)

    return property(slot.__get__, store_array if declared.default is None else store_number)


def fill(values: Vector[Any], value: Any) -> None:
    for k in range(len(values)):
        if values[k] != value:  # Memory that was never written then stays unallocated.
            values[k] = value


def fill_table(values: Table[Any], action_counts: Vector[int], value: Any) -> None:
    for S in range(len(values)):
        for A in range(action_counts[S]):
            if values[S, A] != value:
                values[S, A] = value


def new_state(kind: type[D], context: Context) -> D:
    agent = issubclass(kind, Core)
    form = (True, _fitting().encoder_of(context)) if agent and context.approximating else ()
    state: D = _assembled(kind, agent and context.algorithm.source is not None, *form)()
    configure(state, context, vars(context.settings))
    return state


def _fitting() -> Any:
    """Imported late, since it needs NumPy."""
    from tuiplay.engine.features import fitting

    return fitting


def configure(state: Any, context: Context, changed: Collection[str] = ()) -> None:
    """Write the `changed` settings, work out what is derived, and make room in every array."""
    for _, owner, each in leaves(state):
        if not (about := each.metadata):
            continue
        value = getattr(owner, each.name)
        if "setting" in about and each.name in changed:
            value = about["setting"].encode(getattr(context.settings, each.name))
        elif about.get("derived"):
            value = about["derived"](context)
        elif "start" in about:
            value = _sized(value, about, context, owner)
        if getattr(value, "ndim", None) == 0:
            value = value.item()
        elif hasattr(value, "ndim"):
            # Users expect `Q[S].max()` to work, so they get NumPy arrays and not memoryviews.
            # Not of indices: NumPy's 32-bit integers would wrap round in arithmetic.
            own = owner is state and context.algorithm.source is not None
            value = array(value) if own and array(value).dtype != INDEX else array(value).data
        setattr(owner, each.name, value)
    if isinstance(state, Core) and state.approximating:
        _fitting().fit(state, context)


def _sized(stored: Any, about: Any, context: Context, owner: Any) -> Any:
    mdp, start = context.world.mdp, about["start"]
    size: Any = about["size"](context, owner) if about["size"] else (mdp.states, mdp.actions)
    if stored is not None and not about["size"]:
        return stored
    kept = 0 if stored is None else len(stored)
    values = array(zeros(size, about["dtype"]) if stored is None else widened(stored, size))
    if context.settings.initial_q if start == LIKE_Q else start:
        values[kept:] = context.settings.initial_q if start == LIKE_Q else start
    if start == LIKE_Q and not about["size"] and mdp.ragged:
        values[~mdp.available] = -inf
    return values
