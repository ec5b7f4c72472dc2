"""Off-policy n-step learning with no importance sampling (Sutton and Barto, 7.5).

G = R + γ [Σ π(a | S′) Q(S′, a) over a ≠ A′, + π(A′ | S′) G′], for n levels, with π greedy
"""

from tuiplay.engine.toolkit import (
    NStepAgent,
    Record,
    explain_wait,
    forget,
    given,
    greedy_probability,
    max_q,
    note,
    number,
    remember,
    update,
)

TITLE = "Tree Backup"
TARGET_POLICY = "greedy"


def learn(
    agent: NStepAgent, S: int, A: int, R: float, S2: int, terminated: bool, truncated: bool
) -> None:
    window = agent.window
    remember(window, S, A, R)
    due = window.length if terminated or truncated else window.length - agent.n + 1
    update_oldest(agent, due, S2, terminated)


def update_oldest(agent: NStepAgent, count: int, S2: int, terminated: bool) -> None:
    window = agent.window
    for first in range(count):
        # The tree ends at the first action that the greedy policy would not take.
        last, weight = first, 1.0
        while last + 1 < window.length and weight > 0.0:
            last += 1
            weight *= greedy_probability(agent, window.S[last], window.A[last])
        G = 0.0 if terminated or weight == 0.0 else max_q(agent, S2)
        for k in range(last, first, -1):
            S, A, G = window.S[k], window.A[k], window.R[k] + agent.gamma * G
            taken, best = greedy_probability(agent, S, A), max_q(agent, S)
            note(agent, "branch", (taken, best, G))
            G = (1.0 - taken) * best + taken * G
        note(agent, "root", (window.R[first], G, window.length - first))
        update(agent, window.S[first], window.A[first], window.R[first] + agent.gamma * G)
    if count > 0:
        forget(window, count)


def flush(agent: NStepAgent, S: int, A: int) -> None:
    """The episode is cut short at S: update every step that still waits."""
    update_oldest(agent, agent.window.length, S, False)


def explain(step: Record) -> list[str]:
    if not step.updates:
        return explain_wait(f"for n = {step.settings.n} rewards")
    first = step.updates[0]
    R, onward, levels = first.notes["root"]
    lines = [step.moved(first, given(R) + step.gamma * number(onward))]
    if levels > 1:
        taken, best, deeper = first.notes["branch"]
        mix = given(1 - taken) * number(best) + given(taken) * number(deeper)
        lines.append(
            f"(1 − π) max Q + π G′ = {mix.worked}"
            if taken
            else "A′ was not greedy, so max Q stands in for what followed."
        )
    return [*lines, f"The tree is {levels} deep at most, and ends at a non-greedy action."]
