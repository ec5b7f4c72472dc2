"""The recent steps that n-step methods look back over."""

from typing import Any

from tuiplay.engine.core.agent import Core
from tuiplay.engine.core.declarations import Context, part, per_episode, setting, vector
from tuiplay.engine.core.journal import aside, note
from tuiplay.engine.core.record import MOST_TERMS, Record, counted
from tuiplay.engine.core.settings import COUNTS
from tuiplay.engine.core.sums import given, number, total
from tuiplay.engine.parts.base import BaseAgent
from tuiplay.engine.parts.values import update
from tuiplay.engine.storage import INDEX, Vector, array, stored_fields
from tuiplay.records import mutable


def room(context: Context, window: "Window") -> int:
    return int(max(context.settings.max_steps, window.length + 1))


@mutable
class Window:
    """The steps of this episode that still wait for their update, oldest first."""

    S: Vector[int] = vector(room, 0, dtype=INDEX, upto="length")
    A: Vector[int] = vector(room, 0, dtype=INDEX, upto="length")
    R: Vector[float] = vector(room, upto="length")
    G: Vector[float] = vector(room, upto="length")
    length: int = per_episode(0)

    def is_sound(self, context: Context) -> bool:
        S, A = array(self.S)[: self.length], array(self.A)[: self.length]
        named = context.world.box and context.algorithm.source  # Its indices are checked in use.
        return context.world.mdp.offers(0 if named else S, A)


class Windowed(Core):
    window: Window = part(Window)

    def pending(self) -> list[int]:
        return list(array(self.window.S)[: self.window.length].tolist())


class WindowAgent(Windowed, BaseAgent):
    pass


class NStepAgent(WindowAgent):
    n: int = setting(
        4, "n steps", "Steps before bootstrapping.", low=1, high=10_000, stops=COUNTS, sweep="1:10"
    )


def remember(window: Window, S: int, A: int, R: float) -> None:
    k = window.length
    window.S[k], window.A[k], window.R[k] = S, A, R
    window.G[k] = 0.0  # Or a saved file would hold what an earlier episode left there.
    window.length += 1


def forget(window: Window, count: int) -> None:
    """Drop the oldest steps."""
    window.length -= count
    for k in range(window.length):
        later = k + count
        window.S[k], window.A[k], window.R[k] = window.S[later], window.A[later], window.R[later]


def back_up(agent: WindowAgent, count: int, tail: float) -> None:
    """Update the oldest `count` steps, each toward its return, and forget them."""
    window = agent.window
    work_back(agent, tail)
    for k in range(count):
        update(agent, window.S[k], window.A[k], window.G[k])
    forget(window, count)


def work_back(agent: Windowed, tail: float) -> None:
    """G = R₁ + γ R₂ + … + γᵏ⁻¹ Rₖ + γᵏ tail, over the k rewards from each step to the newest."""
    window, G = agent.window, tail
    for k in range(window.length - 1, -1, -1):
        G = window.R[k] + agent.gamma * G
        window.G[k] = G
    if agent.recording:
        note_return(agent, tail)


@aside
def note_return(agent: Any, tail: float) -> None:
    """Note each column of the window by its name, and the value that follows it."""
    window = agent.window
    for column in stored_fields(window) if agent.recording else ():
        if column.metadata.get("upto"):
            note(agent, column.name, array(getattr(window, column.name))[: window.length].tolist())
    note(agent, "tail", float(tail))


def explain_wait(waits: str = "for the end of the episode") -> list[str]:
    return [f"No update yet: the step waits in the window {waits}."]


def explain_return(step: Record, waits: str) -> list[str]:
    """The first update of `back_up`, with its return as a sum. `waits` says for what it waits."""
    if not step.updates:
        return explain_wait(waits)
    first = step.updates[0]
    return [step.moved(first), return_as_sum(step, first.target), *explain_later(step)]


def explain_later(step: Record) -> list[str]:
    more = len(step.updates) - 1
    return [f"{counted(more, 'later step')} updated too."] * bool(more)


def return_as_sum(step: Record, value: float) -> str:
    """That of the oldest step in the window, which came to this value."""
    first, gamma = step.updates[0], step.settings.gamma
    rewards = first.notes["R"]
    if len(rewards) > MOST_TERMS:
        terms = [number(sum(gamma**k * R for k, R in enumerate(rewards)))]
    else:
        terms = [
            given(gamma**k) * given(R) if gamma**k < 1 else given(R) for k, R in enumerate(rewards)
        ]
    if not step.transition.terminated:
        terms.append(given(gamma ** len(rewards)) * number(first.notes["tail"]))
    G = total(terms).giving(value)
    onward = " and V(S′)" if first.table == "V" else " and Q(S′, A′)"
    parts = counted(len(rewards), "reward") + onward * (not step.transition.terminated)
    return f"G = {G.worked}" + f", from {parts}" * (len(rewards) > MOST_TERMS)
