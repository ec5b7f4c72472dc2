"""One table picks the next action and the other values it (Sutton and Barto, 6.7).

Q₁(S, A) ← Q₁(S, A) + α [R + γ Q₂(S′, argmaxₐ Q₁(S′, a)) − Q₁(S, A)], or the other way round
"""

from tuiplay.engine.toolkit import DoubleAgent, Record, argmax, below, given, note, nudge, number

TITLE = "Double Q-learning"
NEEDS = ("lookup",)
TARGET_POLICY = "greedy"


def learn(
    agent: DoubleAgent, S: int, A: int, R: float, S2: int, terminated: bool, truncated: bool
) -> None:
    picker, judge = agent.Q1, agent.Q2
    if below(agent.chance, 2):
        picker, judge = judge, picker
    onward = 0.0 if terminated else judge[S2, argmax(agent, picker, S2)]
    note(agent, "onward", onward)
    note(agent, "other", judge[S, A])
    nudge(agent, picker, S, A, R + agent.gamma * onward - picker[S, A], 1.0)
    agent.Q[S, A] = (picker[S, A] + judge[S, A]) / 2  # Ranks actions as their sum does.


def explain(step: Record) -> list[str]:
    (own,) = step.updates
    picker, judge = ("Q₁", "Q₂") if own.table == "Q₁" else ("Q₂", "Q₁")
    mean = (number(own.after) + number(step.notes["other"])) / given(2)
    used = f"{judge}(S′, best by {picker}) = {number(step.notes['onward'])}; "
    return [
        step.moved(own, step.target(step.notes["onward"])),
        f"{'' if step.transition.terminated else used}the cell: {mean.worked}",
    ]
