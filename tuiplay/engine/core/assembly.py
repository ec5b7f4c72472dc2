"""From declarations to state: its dataclass, its memory, and the code that resets it."""

from collections.abc import Collection
from copy import copy
from dataclasses import MISSING, Field, field, make_dataclass, replace
from functools import lru_cache
from typing import Annotated, Any, TypeVar

from tuiplay.engine.core.declarations import LIKE_Q, Context, Declared
from tuiplay.engine.core.settings import Setting
from tuiplay.engine.storage import Table, Vector, array, leaves, widened, zeros

D = TypeVar("D", bound=Declared)


@lru_cache(maxsize=256)
def declarations(kind: type) -> dict[str, Field[Any]]:
    found: dict[str, Field[Any]] = {}
    for base in reversed(kind.__mro__):
        for name, value in vars(base).items():
            if type(value) in (bool, int, float) and not name.isupper():
                annotation = vars(base).get("__annotations__", {}).get(name)
                value = field(default=float(value) if annotation in (float, "float") else value)
            if isinstance(value, Field):
                found[name] = copy(value)
                marks = getattr(vars(base).get("__annotations__", {}).get(name), "__metadata__", ())
                usual = object if value.default in (None, MISSING) else type(value.default)
                found[name].type = Annotated[usual, *marks] if marks else usual
            elif isinstance(value, list | dict | set) and not name.startswith("__"):
                raise TypeError(f"{kind.__name__}.{name} must be a number, setting or table")
    return found


def settings_of(kind: type) -> dict[str, Setting]:
    made = {name: each.metadata.get("setting") for name, each in declarations(kind).items()}
    return {k: replace(each, name=k, label=each.label or k) for k, each in made.items() if each}


@lru_cache(maxsize=256)
def _assembled(kind: type) -> Any:
    members = [(name, each.type, copy(each)) for name, each in declarations(kind).items()]
    made = make_dataclass(
        kind.__name__,
        members,
        bases=(kind,),
        namespace={"ASSEMBLED": True},
        slots=True,
        repr=False,
        eq=False,
    )
    # Written out field by field, so that it compiles like any other code of the engine.
    whole, episode = ["def restart(self, blank):"], ["def forget_episode(self):"]
    for path, _, each in leaves(made()):
        about = each.metadata
        if "derived" in about or about.get("upto"):
            continue
        if "start" in about:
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
    scope = {"fill": fill, "fill_table": fill_table, "inf": float("inf"), "__name__": __name__}
    exec("\n".join("\n ".join([*lines, "pass"]) for lines in (whole, episode)), scope)
    made.restart, made.forget_episode = scope["restart"], scope["forget_episode"]  # type: ignore[attr-defined]
    return made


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
    state: D = _assembled(kind)()
    configure(state, context, vars(context.settings))
    return state


def configure(state: Any, context: Context, changed: Collection[str] = ()) -> None:
    """Write the `changed` settings, work out what is derived, and make room in every array."""
    for _, owner, each in leaves(state):
        if not (about := each.metadata):
            continue
        value = getattr(owner, each.name)
        if "setting" in about and each.name in changed:
            value = about["setting"].encode(getattr(context.settings, each.name))
        elif "derived" in about:
            value = about["derived"](context)
        elif "start" in about:
            value = _sized(value, about, context, owner)
        if (
            type(value) not in (int, float, bool, type(None))
            and hasattr(value, "tobytes")
            and value.ndim
        ):
            # Users expect `Q[S].max()` to work, so they get NumPy arrays and not memoryviews.
            own = owner is state and context.algorithm.source is not None
            value = array(value) if own else array(value).data
        setattr(owner, each.name, value)


def _sized(stored: Any, about: Any, context: Context, owner: Any) -> Any:
    mdp, start = context.world.mdp, about["start"]
    size: Any = about["size"](context, owner) if about["size"] else (mdp.states, mdp.actions)
    if stored is not None and not about["size"]:
        return stored
    kept = 0 if stored is None else len(stored)
    values = array(zeros(size, about["dtype"]) if stored is None else widened(stored, size))
    if start:
        values[kept:] = context.settings.initial_q if start == LIKE_Q else start
    if start == LIKE_Q and not about["size"] and mdp.ragged:
        values[~mdp.available] = -float("inf")
    return values
