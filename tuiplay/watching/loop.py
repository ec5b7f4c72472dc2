"""`tuiplay.watch`: drawing a user's loop from inside it."""

import sys
import warnings
from collections.abc import Callable
from enum import Enum
from time import perf_counter, process_time
from typing import Any

from tuiplay.scripts.steps import PLAIN, first_observation, key_of, outcome_of, state_and_action
from tuiplay.watching.displays import Display, find_display

DIGEST_SECONDS = 0.001
FRAME_SECONDS = 0.2
SHARE = 0.04
"""Of the loop's time, for drawing."""
SOLVE_AFTER_SECONDS = 4.0
"""Loading the solver would be too much of a shorter program's time."""


def watch(env: Any, table: Any = None, *, gamma: float | None = None, view: str = "arrows") -> Any:
    """Draw `env` as your loop steps it, and return it.

    `table` is your table of action values, or its name, if the wrong one is found. With `gamma`
    the exact answer is for that discount, and is shown however short the run.
    """
    if not all(callable(getattr(type(env), name, None)) for name in ("step", "reset")):
        raise ValueError(f"watch needs a world whose class has step and reset, not {env!r:.60}")
    if gamma is not None and not (isinstance(gamma, int | float) and 0 <= gamma <= 1):
        raise ValueError(f"gamma must be from 0 to 1, not {gamma!r}")
    if display := find_display():
        follow(env, Painter(env, display, table, gamma, view))
    return env


class Painter:
    def __init__(
        self, env: Any, display: Display, table: Any, gamma: float | None, view: str
    ) -> None:
        from tuiplay.engine.core.settings import unknown
        from tuiplay.scripts.tables import is_table
        from tuiplay.watching.observer import Observer
        from tuiplay.watching.panels import VIEWS

        if view not in VIEWS:
            raise unknown("view", view, VIEWS)
        if not (table is None or isinstance(table, str) or is_table(table)):
            raise ValueError("table must be an array, a dict or lists of numbers, or its name")
        self.observer, self.display, self.view = Observer(env, table, gamma), display, view
        self.broken = False
        self.plain = False
        """Whether what `step` returns can be logged as it is."""
        self._quick, self._looks, self._frame_due = False, 0, 0.0
        self._unfinished, self._cost = False, 0.0

    def guarded(self, work: Callable[..., float | None], *given: Any) -> float:
        """Whatever goes wrong with watching, the loop goes on."""
        try:
            return 0.0 if self.broken else work(*given) or 0.0
        except Exception as error:
            self.broken = True
            self.display.close()
            why = f"{type(error).__name__}: {error}"
            warnings.warn(f"tuiplay.watch has stopped drawing ({why})", stacklevel=3)
            return 0.0

    def step(self, given: tuple[Any, ...], result: Any) -> float:
        """The slow way to note a step. Returns until when the log may be added to directly."""
        observer, journal = self.observer, self.observer.journal
        if not (outcome := outcome_of(result)):
            raise ValueError("step does not return an observation, a reward and whether it is done")
        state, action = state_and_action(given)
        if state is not None:
            journal.stand_at(state)
            self._quick = False
        elif not self._unfinished:
            self._quick = all(map(_is_plain, (*given, *result[1:3])))
            self.plain = type(result) is tuple and _is_plain(result[0])
        if not self._unfinished:
            self._unfinished, self._frame_due = True, perf_counter() + FRAME_SECONDS
            self.display.at_end(lambda: self.guarded(self.finish))
            observer.look(sys._getframe())
        begun = perf_counter()
        if begun > self._frame_due or self._looks or observer.curious:
            observer.take_closely(sys._getframe(), action, outcome)
            self._looks += begun > self._frame_due
        if self._looks > 1:  # Two looks, a step apart, show one update.
            self.display.show(self._picture())
            cost = perf_counter() - begun
            # One slow frame, as when something is imported, must not stop the picture for long.
            rest, self._cost = max(FRAME_SECONDS, min(cost, self._cost) / SHARE), cost
            self._looks, self._frame_due = 0, begun + cost + rest
        journal.step(action, outcome)
        if self._quick or len(journal.log) > 200:
            journal.digest()
        quick = self._quick and not (self._looks or observer.curious)
        return perf_counter() + DIGEST_SECONDS if quick else 0.0

    def finish(self) -> None:
        if self._unfinished:
            self._unfinished, self._looks = False, 0
            self.observer.finish()
            self.display.show(self._picture(), last=True)

    def _picture(self) -> Any:
        from tuiplay.watching.panels import draw_all
        from tuiplay.watching.sight import Answers

        sight, answers = self.observer.sight(), Answers()
        wanted = self.observer.gamma is not None or process_time() > SOLVE_AFTER_SECONDS
        if not sight.doubt and (wanted or "tuiplay.watching.answers" in sys.modules):
            from tuiplay.watching.answers import find_answers

            answers = find_answers(sight)
        canvas = self.display.canvas()
        draw_all(canvas, sight, answers, self.view)
        return canvas


def _is_plain(value: Any) -> bool:
    """Whether it cannot change after it has been logged."""
    if isinstance(value, tuple):
        return all(map(_is_plain, value))
    return type(value) in PLAIN or isinstance(value, Enum | sys.modules["numpy"].generic)


def follow(env: Any, painter: Painter) -> None:
    """Give `env` a subclass of its own. Unlike a wrapper, that slows none of its attributes."""
    from tuiplay.watching.journal import RESET

    base = vars(type(env)).get("_unwatched", type(env))
    plain_step, plain_reset, log = base.step, base.reset, painter.observer.journal.log
    # `inside`: what a world does by calling its own methods is not the loop's doing.
    due, inside, nothing = 0.0, False, object()

    def step(self: Any, action: Any = nothing, /, *more: Any, **named: Any) -> Any:
        nonlocal due, inside
        if inside or more or named or action is nothing or self is not env:
            given = () if action is nothing else (action, *more)
            return unusual_step(self, given, named)
        inside = True
        try:
            result = plain_step(self, action)
        finally:
            inside = False
        if perf_counter() < due:
            log.append(action)
            log.append(result if painter.plain else (key_of(result[0]), result[1], result[2]))
        else:
            due = painter.guarded(painter.step, (action,), result)
        return result

    def unusual_step(self: Any, given: tuple[Any, ...], named: dict[str, Any]) -> Any:
        nonlocal inside
        was, inside = inside, True
        try:
            result = plain_step(self, *given, **named)
        finally:
            inside = was
        if self is env and not inside:
            painter.guarded(painter.step, (*given, *named.values()), result)
        return result

    def reset(self: Any, *given: Any, **named: Any) -> Any:
        nonlocal inside
        was, inside = inside, True
        try:
            result = plain_reset(self, *given, **named)
        finally:
            inside = was
        if self is env and not (inside or painter.broken):
            log.extend((RESET, (first_observation(result), 0.0, False)))
        return result

    def close(self: Any, *given: Any, **named: Any) -> Any:
        painter.guarded(painter.finish)
        return base.close(self, *given, **named)

    def reduce(self: Any, protocol: int) -> Any:
        """A copy is of the class that it had, and is not watched."""
        make, given, *rest = base.__reduce_ex__(self, protocol)
        ours = bool(given) and given[0] is type(self)
        return (object.__new__, (base,), *rest) if ours else (make, given, *rest)

    members = {"step": step, "reset": reset, "__reduce_ex__": reduce, "_unwatched": base}
    members |= {"close": close} if hasattr(base, "close") else {}
    members |= {"__slots__": (), "__module__": base.__module__, "__doc__": base.__doc__}
    object.__setattr__(env, "__class__", type(base)(base.__name__, (base,), members))
