"""The recent steps that n-step methods look back over."""

from tuiplay.engine.agent import Agent, Window
from tuiplay.engine.journal import aside, note
from tuiplay.engine.record import MOST_TERMS, Record, counted
from tuiplay.engine.storage import array
from tuiplay.engine.sums import given, number, total
from tuiplay.engine.updates import update


def remember(window: Window, S: int, A: int, R: float) -> None:
    k = window.length
    window.S[k], window.A[k], window.R[k] = S, A, R
    window.length += 1


def forget(window: Window, count: int) -> None:
    """Drop the oldest steps."""
    window.length -= count
    for k in range(window.length):
        later = k + count
        window.S[k], window.A[k], window.R[k] = window.S[later], window.A[later], window.R[later]


def back_up(agent: Agent, count: int, tail: float) -> None:
    """Update the oldest `count` steps, each toward its return, and forget them.

    G = R₁ + γ R₂ + … + γᵏ⁻¹ Rₖ + γᵏ tail, over the k rewards from that step to the newest.
    """
    window, G = agent.window, tail
    for k in range(window.length - 1, -1, -1):
        G = window.R[k] + agent.gamma * G
        window.G[k] = G
    if agent.recording:
        _note_return(agent, tail)
    for k in range(count):
        update(agent, window.S[k], window.A[k], window.G[k])
    forget(window, count)


@aside
def _note_return(agent: Agent, tail: float) -> None:
    note(agent, "rewards", array(agent.window.R)[: agent.window.length].tolist())
    note(agent, "tail", float(tail))


def explain_return(step: Record, waits: str) -> list[str]:
    """The first update of `back_up`, with its return as a sum. `waits` says for what it waits."""
    if not step.updates:
        return [f"No update yet: the step waits in the window {waits}."]
    first, gamma = step.updates[0], step.settings.gamma
    rewards, more = first.notes["rewards"], len(step.updates) - 1
    if len(rewards) > MOST_TERMS:
        terms = [number(sum(gamma**k * R for k, R in enumerate(rewards)))]
    else:
        terms = [
            given(gamma**k) * given(R) if gamma**k < 1 else given(R) for k, R in enumerate(rewards)
        ]
    if not step.transition.terminated:
        terms.append(given(gamma ** len(rewards)) * number(first.notes["tail"]))
    G = total(terms).giving(first.target)
    parts = counted(len(rewards), "reward") + " and Q(S′, A′)" * (not step.transition.terminated)
    return [
        step.moved(first),
        f"G = {G.worked}" + f", from {parts}" * (len(rewards) > MOST_TERMS),
        *[f"{counted(more, 'later step')} updated too."] * bool(more),
    ]
