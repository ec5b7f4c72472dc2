"""How a rule, a part or a measure says what it has. All the rest follows from this."""

from collections.abc import Callable
from dataclasses import field, fields
from typing import TYPE_CHECKING, Any

from tuiplay.engine.core.settings import Setting, Settings, canonical
from tuiplay.records import readonly

if TYPE_CHECKING:
    from tuiplay.engine.world import World

LIKE_Q = "like Q"
"""A start: the initial Q or, when a rule takes over from another, the values learned so far."""


@readonly
class Context:
    """What sizes and derived fields may depend on."""

    world: "World"
    algorithm: Any
    """The `Algorithm` whose agent is being made."""
    settings: Settings
    live: bool = False

    @property
    def approximating(self) -> bool:
        """Whether values are sums of features, and no table."""
        return bool(self.algorithm.approximates(self.settings))


class _WithoutDict(type):
    """What is not declared cannot be assigned, so nothing escapes resetting and rewinding."""

    def __new__(cls, name: str, bases: tuple[type, ...], scope: dict[str, Any]) -> type:
        return super().__new__(
            cls, name, bases, scope if "ASSEMBLED" in scope else {"__slots__": (), **scope}
        )


class Declared(metaclass=_WithoutDict):
    """Its fields are the class attributes made below, and plain numbers, which are state."""

    if TYPE_CHECKING:  # `assembly` writes these.

        def restart(self, blank: Any) -> None: ...
        def forget_episode(self) -> None: ...


def setting(default: Any, label: str = "", help: str = "", **limits: Any) -> Any:
    """A number, a bool, or one of some `choices`. See `Setting` for the limits."""
    default = default.item() if hasattr(default, "item") else default
    if not isinstance(default, int | float | str | None):
        raise TypeError("a setting's default must be a number, a bool or a word")
    if not (isinstance(label, str) and limits.keys() <= {each.name for each in fields(Setting)}):
        raise TypeError("write setting(default, label, help, low=…, high=…, choices=…)")
    if not all(isinstance(each, str) for each in limits.get("choices", ())):
        raise TypeError("choices are words: for a number, give low=… and high=…")
    if isinstance(default, bool):
        limits["choices"] = (False, True)
    elif isinstance(default, str):
        limits["choices"] = tuple(map(canonical, limits.get("choices", [default])))
    else:
        limits = {"low": 0 if (default or 0) >= 0 else -(10**9), "high": 10**9} | limits
        around = (type(default or 0.0)((default or 1) * k) for k in (0, 0.1, 0.2, 0.5, 1, 2, 5, 10))
        bare = Setting("", default, "", "", **limits)
        limits.setdefault("stops", tuple(sorted({each for each in around if bare.admits(each)})))
    made = Setting("its default", default, label, help, **limits)
    return field(default=made.encode(made.parse(default)), metadata={"setting": made})


def table(start: Any = 0.0, *, per_episode: bool = False, linear: bool | None = None) -> Any:
    """A number for each state and action, of the same type as `start`.

    With features it becomes a weighted sum if it is `linear`, as by default what starts LIKE_Q is.
    """
    return _by_state(None, start, per_episode, linear)


def per_state(start: Any = 0.0, *, per_episode: bool = False, linear: bool | None = None) -> Any:
    return _by_state(lambda c, _: c.world.mdp.states, start, per_episode, linear)


def _by_state(size: Any, start: Any, per_episode: bool, linear: bool | None) -> Any:
    if linear and start is not LIKE_Q and (per_episode or repr(start) != "0.0"):
        raise TypeError("what is linear starts from 0.0 or LIKE_Q, and lasts the whole run")
    linear = start is LIKE_Q if linear is None else linear
    return _array(size, start, by_state=True, per_episode=per_episode, linear=linear)


def vector(
    size: int | Callable[[Context, Any], int],
    start: Any = 0.0,
    *,
    dtype: Any = None,
    upto: str = "",
    per_episode: bool = False,
) -> Any:
    """`size` may depend on the context and the owner. `upto` names a field that says how many
    entries are in use; the others are neither reset nor saved."""
    if not (callable(size) or (hasattr(size, "__index__") and size >= 0)):
        raise TypeError("a vector's size must be a whole number, as in vector(10, 0.0)")
    sized = size if callable(size) else lambda *_: size
    return _array(sized, start, dtype, upto=upto, per_episode=per_episode)


def per_episode(start: Any) -> Any:
    """A number that starts again with each episode."""
    return field(default=_number(start), metadata={"per_episode": True})


def part(kind: type) -> Any:
    """A dataclass whose fields are declared in the same way."""
    return field(default_factory=kind)


def derived(how: Callable[[Context], Any] | None = None, source: Setting | None = None) -> Any:
    """Worked out again after every change, so never saved: by `how`, or else by its owner. It may
    bring a setting to work from."""
    return field(default=None, metadata={"derived": how, "source": source})


def _number(start: Any) -> Any:
    if not isinstance(start, int | float) and getattr(start, "ndim", None) != 0:
        raise TypeError("it must start from one number, such as 0.0")
    return start.item() if hasattr(start, "item") else start


def _array(size: Any, start: Any, dtype: Any = None, **about: Any) -> Any:
    start = start if start is LIKE_Q else _number(start)
    dtype = dtype or (float if start == LIKE_Q else {int: "int64"}.get(type(start), type(start)))
    return field(
        default=None, metadata={"size": size, "start": start, "dtype": dtype, "upto": "", **about}
    )
