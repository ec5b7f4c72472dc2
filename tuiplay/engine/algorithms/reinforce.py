"""After each episode, prefers what led to a good return (Sutton and Barto, 13.3 and 13.4).

δ = G − V(S) with a baseline, or else G, where G = R₁ + γ R₂ + … to the end of the episode
H(S, a) ← H(S, a) + policy α × γᵗ × δ × (1[a = A] − π(a | S)), where π = softmax H
V(S) ← V(S) + α [G − V(S)], all for each step in turn
"""

from tuiplay.engine.toolkit import (
    Actor,
    Record,
    Windowed,
    action_count,
    cautious_step,
    counted,
    explain_actor,
    explain_critic,
    explain_wait,
    note,
    note_actor,
    nudge,
    number,
    remember,
    setting,
    work_back,
)

TITLE = "REINFORCE"
TARGET_POLICY = "behaviour"
POLICY = "softmax of H"
TABLE = "H"
BY_WORLD = {"policy_alpha": cautious_step}


class ReinforceAgent(Actor, Windowed):
    """`Q` holds the preferences H. Without a baseline, V is learned only to be shown."""

    alpha: float = setting(0.1)
    baseline: bool = setting(True, "baseline", "Whether a return is compared with V.")


def learn(
    agent: ReinforceAgent, S: int, A: int, R: float, S2: int, terminated: bool, truncated: bool
) -> None:
    remember(agent.window, S, A, R)
    if terminated:
        update_all(agent, 0.0)
    elif truncated:
        flush(agent, S2, A)


def update_all(agent: ReinforceAgent, tail: float) -> None:
    window, V, pi, discount = agent.window, agent.V, agent.chances, 1.0
    work_back(agent, tail)
    for t in range(window.length):
        S, A, G = window.S[t], window.A[t], window.G[t]
        before = V[S]
        delta = G - before if agent.baseline else G
        V[S] += agent.alpha * (G - before)
        note(agent, "critic", (before, G, V[S]))
        agent.behaviour(S, pi)
        note_actor(agent, S, discount, pi[A])
        for a in range(action_count(agent, S)):
            gradient = (1.0 if a == A else 0.0) - pi[a]  # Of ln π(A | S), by H(S, a).
            nudge(agent, agent.Q, S, a, delta, discount * gradient)
        discount *= agent.gamma
    window.length = 0


def flush(agent: ReinforceAgent, S: int, A: int) -> None:
    """The episode is cut short at S. A baseline stands in for the rest of the return."""
    update_all(agent, agent.V[S] if agent.baseline else 0.0)


def explain(step: Record) -> list[str]:
    if not step.updates:
        return explain_wait()
    notes = step.updates[0].notes
    own, (before, G, _) = step.updates[notes["A"][0]], notes["critic"]
    error = (number(G) - number(before) if step.settings.baseline else number(G)).giving(own.error)
    whose = "G − V" if step.settings.baseline else "G"
    return [
        explain_actor(step, own, f"H {step.pair(own)}"),
        f"δ = {whose} = {error.worked}, for the first of {counted(len(notes['R']), 'step')}.",
        explain_critic(step, own, number(G)),
    ]
