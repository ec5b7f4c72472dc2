"""TD with a correction that keeps it stable off-policy: TDC (Sutton and Barto, 11.7).

w ← w + α ρ [δ x − γ x′ (v · x)], where δ = R + γ V(S′) − V(S)
v ← v + β ρ (δ − v · x) x, so that v · x is a guess at δ
"""

from tuiplay.engine.toolkit import (
    OffPolicyAgent,
    Record,
    Vector,
    explain_rho,
    given,
    note,
    nudge_v,
    number,
    per_state,
    ratio,
    setting,
)

TITLE = "TDC"


class TDCAgent(OffPolicyAgent):
    beta: float = setting(
        0.05, "β step", "Step size of TDC's second weights, v.", high=1, above_low=True
    )
    guess: Vector[float] = per_state(0.0, linear=True)
    """v · x(S)"""


def learn(
    agent: TDCAgent, S: int, A: int, R: float, S2: int, terminated: bool, truncated: bool
) -> None:
    rho, guess = ratio(agent, S, A), agent.guess[S]
    delta = (R if terminated else R + agent.gamma * agent.V[S2]) - agent.V[S]
    nudge_v(agent, S, delta, rho)
    if not terminated:
        nudge_v(agent, S2, -agent.gamma * guess, rho)
    agent.guess[S] = guess + agent.beta * rho * (delta - guess)
    note(agent, "guess", (guess, agent.guess[S]))


def explain(step: Record) -> list[str]:
    (own, *onward), lines = step.updates, []
    before, after = step.notes["guess"]
    for each in onward:
        value = number(each.before) - given(each.step_size) * step.gamma * number(before)
        lines.append(f"Then V(S′) ← {value.giving(each.after).worked}")
    change = given(step.settings.beta) * given(own.weight) * (number(own.error) - number(before))
    lines.append(f"v · x ← {(number(before) + change).giving(after).worked}")
    return [step.moved(own, step.target(step.next_v)), *lines, *explain_rho(step)]
