"""From Tree Backup at σ = 0 to sampling with ratios at σ = 1 (Sutton and Barto, 7.6).

G = R + γ [max Q(S′, ·) + (σ ρ′ + (1 − σ) π(A′ | S′)) (G′ − Q(S′, A′))], for n levels
"""

from tuiplay.engine.toolkit import (
    RatioAgent,
    Record,
    choose_with_ratio,
    explain_ratio,
    explain_wait,
    forget_with_ratios,
    given,
    greedy_probability,
    max_q,
    note,
    number,
    remember,
    setting,
    update,
)

TITLE = "Q(σ)"
TARGET_POLICY = "greedy"


class SigmaAgent(RatioAgent):
    sigma: float = setting(
        0.5,
        "σ sampling",
        "How far Q(σ) samples the next action, and does not average over it.",
        high=1,
        stops=tuple(k / 10 for k in range(11)),
    )


def learn(
    agent: SigmaAgent, S: int, A: int, R: float, S2: int, terminated: bool, truncated: bool
) -> int | None:
    window = agent.window
    remember(window, S, A, R)
    if terminated:
        update_oldest(agent, window.length, S2, True)
        return None
    A2 = choose_with_ratio(agent, S2)
    if truncated:
        flush(agent, S2, A2)
    elif window.length >= agent.n:
        update_oldest(agent, window.length - agent.n + 1, S2, False)
    return A2


def update_oldest(agent: SigmaAgent, count: int, S2: int, terminated: bool) -> None:
    window, sigma = agent.window, agent.sigma
    for first in range(count):
        onward = 0.0 if terminated else max_q(agent, S2)  # At the last level G′ is Q(S′, A′).
        for k in range(window.length - 1, first, -1):
            S, A, G = window.S[k], window.A[k], window.R[k] + agent.gamma * onward
            rho, pi, best = window.rho[k - 1], greedy_probability(agent, S, A), max_q(agent, S)
            note(agent, "level", (rho, pi, best, G, agent.Q[S, A]))
            onward = best + (sigma * rho + (1.0 - sigma) * pi) * (G - agent.Q[S, A])
        note(agent, "root", (window.R[first], onward))
        update(agent, window.S[first], window.A[first], window.R[first] + agent.gamma * onward)
    forget_with_ratios(window, count)


def flush(agent: SigmaAgent, S: int, A: int) -> None:
    """The episode is cut short at S: update every step that still waits."""
    update_oldest(agent, agent.window.length, S, False)


def explain(step: Record) -> list[str]:
    if not step.updates:
        return [*explain_wait(f"for n = {step.settings.n} rewards"), *explain_ratio(step)]
    first, sigma = step.updates[0], step.settings.sigma
    R, onward = first.notes["root"]
    lines = [step.moved(first, given(R) + step.gamma * number(onward))]
    if "level" in first.notes:
        rho, pi, best, G, Q = first.notes["level"]
        weight = given(sigma) * given(rho) + given(1 - sigma) * given(pi)
        mix = number(best) + given(weight.value) * (number(G) - number(Q))
        lines += [
            f"σ {given(sigma)}, ρ {given(rho)}, π {given(pi)}: {mix.giving(onward).worked}",
            f"That is max Q + w (G′ − Q), and w = σρ + (1 − σ)π = {weight} = {given(weight.value)}",
        ]
    return [*lines, *explain_ratio(step)]
