"""Running a script in this process, with its worlds' `step` and `reset` passed through a listener.

The changes to Python that this makes are never undone, so it is for a child process.
"""

import builtins
import os
import runpy
import sys
import sysconfig
from collections.abc import Callable, Sequence
from functools import cache, partial, wraps
from pathlib import Path
from types import FrameType, FunctionType
from typing import Any

Listener = Callable[[Any, str, tuple[Any, ...], Callable[[], Any]], Any]
"""Given the world, "step" or "reset", the arguments, and the call itself, whose result it returns.

An agent may have methods of those names too: `outcome_of` tells them apart.
"""

LIBRARIES = (
    f"{Path(__file__).parents[1]}{os.sep}",
    *(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")),
    "<frozen",
)


@cache
def is_own(filename: str) -> bool:
    """Whether code is the user's, and not a library's."""
    return not filename.startswith(LIBRARIES) and "site-packages" not in filename


def own_frames(frame: FrameType | None) -> list[FrameType]:
    """The user's among this frame and its callers, innermost first."""
    found, outermost = [], run_script.__code__
    while frame and (code := frame.f_code) is not outermost:
        if is_own(code.co_filename):
            found.append(frame)
        frame = frame.f_back
    return found


def run_script(path: Path, arguments: Sequence[str], listener: Listener) -> None:
    """As `python path arguments…` would. Gymnasium must not have been imported yet."""
    build, inside = builtins.__build_class__, list[Any]()

    def heard(name: str, method: Any) -> Any:
        @wraps(method)
        def call(world: Any, *given: Any, **named: Any) -> Any:
            # Only the outermost of a chain of wrappers, or of calls to `super`, is the script's.
            if inside and (inside[-1] is world or _is_env(inside[-1].__class__)):
                return method(world, *given, **named)
            inside.append(world)
            try:
                told = (*given, *named.values())
                return listener(world, name, told, partial(method, world, *given, **named))
            finally:
                inside.pop()

        return call

    def build_class(body: Any, *rest: Any, **named: Any) -> Any:
        made = build(body, *rest, **named)
        own = is_own(body.__code__.co_filename)
        if isinstance(made, type) and (own or _is_env(made)):
            for name in ("step", "reset"):
                if isinstance(vars(made).get(name), FunctionType):
                    setattr(made, name, heard(name, vars(made)[name]))
        return made

    builtins.__build_class__ = build_class  # type: ignore[assignment]
    sys.argv = [str(path), *arguments]
    sys.path.insert(0, str(path.parent))
    runpy.run_path(str(path), run_name="__main__")


@cache
def _is_env(kind: type) -> bool:
    """Whether it is one of Gymnasium's, or of the older Gym's."""
    return any("unwrapped" in vars(each) for each in kind.__mro__)
