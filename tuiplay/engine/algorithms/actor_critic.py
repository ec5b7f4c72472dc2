"""A critic learns V, and its error moves the actor's preferences H (Sutton and Barto, 13.5).

V(S) ← V(S) + α δ, where δ = R + γ V(S′) − V(S)
H(S, a) ← H(S, a) + policy α × γᵗ × δ × (1[a = A] − π(a | S)), where π = softmax H
"""

from tuiplay.engine.toolkit import (
    LIKE_Q,
    Core,
    Record,
    Vector,
    action_count,
    given,
    note,
    nudge,
    number,
    per_episode,
    per_state,
    setting,
    softmax,
)

TITLE = "Actor-critic"
TARGET_POLICY = "behaviour"
POLICY = "softmax of H"
TABLE = "H"


class ActorCriticAgent(Core):
    """`Q` holds the preferences H."""

    alpha: float = setting(
        0.5, "α critic", "Step size of the values V.", high=1, above_low=True, sweep="0.1:1:0.1"
    )
    policy_alpha: float = setting(
        0.05, "α actor", "Step size of the preferences H.", high=100, sweep="0.01:0.1:0.01"
    )
    V: Vector[float] = per_state(LIKE_Q)
    discount: float = per_episode(1.0)
    """γᵗ, which the book calls I."""

    def behaviour(self, S: int, chances: Vector[float]) -> None:
        softmax(self, S, 1.0, chances)

    def value(self, S: int) -> float:
        return self.V[S]

    def step_size(self, S: int, A: int) -> float:
        return self.policy_alpha


def learn(
    agent: ActorCriticAgent, S: int, A: int, R: float, S2: int, terminated: bool, truncated: bool
) -> None:
    V, pi = agent.V, agent.chances
    before, onward = V[S], 0.0 if terminated else V[S2]
    delta = R + agent.gamma * onward - before
    V[S] += agent.alpha * delta
    agent.behaviour(S, pi)
    note(agent, "critic", (before, onward, V[S]))
    note(agent, "actor", (agent.discount, pi[A]))
    for a in range(action_count(agent, S)):
        gradient = (1.0 if a == A else 0.0) - pi[a]  # Of ln π(A | S), by H(S, a).
        nudge(agent, agent.Q, S, a, delta, agent.discount * gradient)
    agent.discount *= agent.gamma


def explain(step: Record) -> list[str]:
    own = step.updates[step.transition.A]
    (before, onward, after), (discount, pi) = step.notes["critic"], step.notes["actor"]
    error = (step.target(onward) - number(before)).giving(own.error)
    change = given(step.settings.policy_alpha) * given(discount) * number(own.error)
    H = (number(own.before) + change * (given(1) - given(pi))).giving(own.after)
    others = ", ".join(
        f"{step.world.action_name(each.state, each.action)} {number(each.after - each.before)}"
        for each in step.updates
        if each is not own
    )
    return [
        f"V ← {number(before)} + {given(step.settings.alpha)} × [ {error} ] = {number(after)}",
        f"H ← {H.worked}" + f"   δ = {number(own.error)}" * (len(H.worked) < 58),
        *[f"The other preferences moved: {others}."] * bool(others),
    ]
