"""A critic learns V, and its error moves the actor's preferences H (Sutton and Barto, 13.5).

V(S) ← V(S) + α δ, where δ = R + γ V(S′) − V(S)
H(S, a) ← H(S, a) + policy α × γᵗ × δ × (1[a = A] − π(a | S)), where π = softmax H
"""

from tuiplay.engine.toolkit import (
    Actor,
    Record,
    action_count,
    explain_actor,
    explain_critic,
    note,
    note_actor,
    nudge,
    number,
    per_episode,
)

TITLE = "Actor-critic"
TARGET_POLICY = "behaviour"
POLICY = "softmax of H"
TABLE = "H"


class ActorCriticAgent(Actor):
    """`Q` holds the preferences H."""

    discount: float = per_episode(1.0)
    """γᵗ, which the book calls I."""


def learn(
    agent: ActorCriticAgent, S: int, A: int, R: float, S2: int, terminated: bool, truncated: bool
) -> None:
    V, pi = agent.V, agent.chances
    before, onward = V[S], 0.0 if terminated else V[S2]
    delta = R + agent.gamma * onward - before
    V[S] += agent.alpha * delta
    note(agent, "critic", (before, onward, V[S]))
    agent.behaviour(S, pi)
    note_actor(agent, S, agent.discount, pi[A])
    for a in range(action_count(agent, S)):
        gradient = (1.0 if a == A else 0.0) - pi[a]  # Of ln π(A | S), by H(S, a).
        nudge(agent, agent.Q, S, a, delta, agent.discount * gradient)
    agent.discount *= agent.gamma


def explain(step: Record) -> list[str]:
    own = step.updates[step.transition.A]
    H = explain_actor(step, own)
    others = ", ".join(
        f"{step.world.action_name(each.state, each.action)} {number(each.after - each.before)}"
        for each in step.updates
        if each is not own
    )
    return [
        explain_critic(step, own, step.target(own.notes["critic"][1])),
        H + f"   δ = {number(own.error)}" * (len(H) < 62),
        *[f"The other preferences moved: {others}."] * bool(others),
    ]
