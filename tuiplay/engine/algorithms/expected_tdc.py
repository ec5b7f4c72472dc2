"""TDC's mean update, worked out and not sampled (Sutton and Barto, 11.7).

w ← w + α Σ μ(s) [δ(s) x − γ E[x′] (v · x)] in each sweep, with μ and δ(s) as in expected-td
v ← v + β Σ μ(s) (δ(s) − v · x) x
"""

from tuiplay.engine.toolkit import (
    ExpectedAgent,
    Record,
    Vector,
    action_count,
    counted,
    expected_error,
    explain_expected,
    nudge_v,
    number,
    pair_of,
    per_state,
    setting,
)

TITLE = "Expected TDC"
NEEDS = ("table",)


class ExpectedTDCAgent(ExpectedAgent):
    beta: float = setting(
        0.5, "β step", "Step size of TDC's second weights, v.", high=1, above_low=True
    )
    guess: Vector[float] = per_state(0.0, linear=True)
    """v · x(S)"""
    old_guess: Vector[float] = per_state(0.0)


def learn(
    agent: ExpectedTDCAgent, S: int, A: int, R: float, S2: int, terminated: bool, truncated: bool
) -> None:
    delta, guess, world = expected_error(agent, S), agent.old_guess[S], agent.outcomes
    nudge_v(agent, S, delta, agent.mu[S])
    for a in range(action_count(agent, S)):
        pair = pair_of(agent, S, a)
        for k in range(world.first[pair], world.first[pair + 1]):
            chance = agent.mu[S] * agent.pi[S, a] * world.p[k]
            if chance > 0 and not world.terminated[k]:
                nudge_v(agent, world.S2[k], -agent.gamma * guess, chance)
    agent.guess[S] = agent.guess[S] + agent.beta * agent.mu[S] * (delta - guess)
    if terminated:  # The sweep is over.
        for s in range(len(agent.old_guess)):
            agent.old_guess[s] = agent.guess[s]


def explain(step: Record) -> list[str]:
    (error, value, *notes), (_, *onward) = explain_expected(step), step.updates
    if onward:
        states, pull = counted(len(onward), "next state"), number(onward[0].error)
        notes = [f"Then {states} moved by α μ π p × −γ (v · x), which is {pull}.", *notes]
    return [error, value, *notes]
