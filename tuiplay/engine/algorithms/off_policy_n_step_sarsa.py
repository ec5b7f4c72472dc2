"""n-step SARSA, weighted by how likely greedy play was to act so (Sutton and Barto, 7.3).

Q(S₀, A₀) ← Q(S₀, A₀) + α ρ₁ ρ₂ … ρₙ [G − Q(S₀, A₀)], where ρₖ = π(Aₖ | Sₖ) / b(Aₖ | Sₖ)
G = R₁ + γ R₂ + … + γⁿ⁻¹ Rₙ + γⁿ Q(Sₙ, Aₙ)
"""

from tuiplay.engine.toolkit import (
    RatioAgent,
    Record,
    choose_with_ratio,
    explain_ratio,
    explain_return,
    forget_with_ratios,
    given,
    note,
    note_return,
    nudge,
    number,
    remember,
    step_size,
)

TITLE = "Off-policy n-step SARSA"
TARGET_POLICY = "greedy"


def learn(
    agent: RatioAgent, S: int, A: int, R: float, S2: int, terminated: bool, truncated: bool
) -> int | None:
    window = agent.window
    remember(window, S, A, R)
    if terminated:
        window.rho[window.length - 1] = 1.0  # No action follows.
        update_oldest(agent, window.length, 0.0)
        return None
    A2 = choose_with_ratio(agent, S2)
    if truncated:
        flush(agent, S2, A2)
    elif window.length >= agent.n:
        update_oldest(agent, window.length - agent.n + 1, agent.Q[S2, A2])
    return A2


def update_oldest(agent: RatioAgent, count: int, tail: float) -> None:
    window = agent.window
    note_return(agent, tail)
    for first in range(count):
        G, rho, S, A = tail, 1.0, window.S[first], window.A[first]
        for k in range(window.length - 1, first - 1, -1):
            G = window.R[k] + agent.gamma * G
            rho *= window.rho[k]
        note(agent, "α", step_size(agent, S, A))
        nudge(agent, agent.Q, S, A, G - agent.Q[S, A], rho)
    forget_with_ratios(window, count)


def flush(agent: RatioAgent, S: int, A: int) -> None:
    """The episode is cut short at S, A: update every step that still waits."""
    update_oldest(agent, agent.window.length, agent.Q[S, A])


def explain(step: Record) -> list[str]:
    _, *rest = lines = explain_return(step, f"for n = {step.settings.n} rewards")
    if not step.updates:
        return [*lines, *explain_ratio(step)]
    first, ended = step.updates[0], step.transition.terminated
    rewards, gamma = first.notes["R"], step.settings.gamma
    G = given(sum(gamma**k * R for k, R in enumerate(rewards)))
    if not ended:
        G += given(gamma ** len(rewards)) * number(first.notes["tail"])
    ratios = first.notes["rho"][: len(rewards) - ended]
    rho = f"ρ = {given(first.weight)}"
    if 1 < len(ratios) <= 5:
        rho = f"ρ = {' × '.join(given(each).text for each in ratios)} = {given(first.weight)}"
    why = ": a later action was not greedy" if first.weight == 0 else ", from π/b of later actions"
    size = given(first.notes["α"]) * given(first.weight)
    moved = step.moved(first, G, size=size)
    return [
        moved if len(moved) <= 76 else step.moved(first, size=size),
        rho + why,
        *rest,
        *explain_ratio(step),
    ]
