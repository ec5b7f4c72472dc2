"""Evaluates a policy, makes it greedy, and repeats until it is stable (Sutton and Barto, 4.3).

V(S) ← Σₐ π(a | S) Σ p(s′, r | S, a) [r + γ V(s′)], in sweeps until Δ < θ
π(S) ← argmaxₐ Σ p(s′, r | S, a) [r + γ V(s′)], in one sweep
"""

from tuiplay.engine.toolkit import (
    GivenPolicy,
    Planner,
    Record,
    Vector,
    action_count,
    explain_choice,
    explain_mean,
    largest_change,
    look_ahead,
    max_q,
    note,
    per_state,
    set_v,
    setting,
)

TITLE = "Policy iteration"
TARGET_POLICY = "greedy"
NEEDS = ("table",)
GIVEN = -1
ROUNDING = 1e-12


class IteratingAgent(GivenPolicy, Planner):
    """It starts from the given policy `pi`."""

    theta: float = setting(
        0.0001,
        "θ threshold",
        "Evaluation ends with a sweep that moves no value as much as this.",
        stops=(0, 1e-6, 1e-5, 1e-4, 0.001, 0.01, 0.1, 1),
    )
    evaluation_sweeps: int = setting(
        20,
        "max sweeps",
        "The most sweeps in one evaluation. At γ = 1, that of a policy that loops has no end.",
        low=1,
        stops=(1, 2, 3, 5, 10, 20, 50, 100, 1000),
    )
    action: Vector[int] = per_state(GIVEN)
    """π(S), once it has been improved."""
    improving: bool = False
    sweeps: int = 0
    """In this evaluation."""
    stable: bool = False
    improvements: int = 0
    """The sweeps that have changed the policy."""
    changes: int = 0
    """The states whose action the latest improvement has changed."""
    settled: bool = False
    """Whether the latest sweep of evaluation had Δ < θ."""

    def target(self, S: int, chances: Vector[float]) -> None:
        for a in range(action_count(self, S)):
            improved = 1.0 if a == self.action[S] else 0.0
            chances[a] = self.pi[S, a] if self.action[S] == GIVEN else improved

    def configured(self, finished: int, changed: object) -> None:
        """Whatever has changed, the world included, may unsettle it."""
        self.stable = self.settled = False

    def progress(self) -> str:
        if self.stable:
            return f"π{self.improvements} is stable"
        return f"{'improving' if self.improving else 'evaluating'} π{self.improvements}"


def learn(
    agent: IteratingAgent, S: int, A: int, R: float, S2: int, terminated: bool, truncated: bool
) -> None:
    for a in range(action_count(agent, S)):
        agent.Q[S, a] = look_ahead(agent, S, a)
    if agent.improving:
        improve(agent, S)
    else:
        set_v(agent, S, agent.expected(S))
    if terminated:  # S was the last state of the sweep.
        end_sweep(agent)


def improve(agent: IteratingAgent, S: int) -> None:
    """A tie keeps the old action, or it could switch between equals for ever (Exercise 4.4)."""
    top = max_q(agent, S)
    enough, best = top - ROUNDING * abs(top), 0
    agent.target(S, agent.chances)
    for a in range(action_count(agent, S)):
        if agent.Q[S, a] >= enough and (agent.Q[S, best] < enough or agent.chances[a] == 1):
            best = a
    changed = agent.chances[best] < 1
    agent.action[S], agent.changes = best, agent.changes + int(changed)
    note(agent, "improved", (best, changed))


def end_sweep(agent: IteratingAgent) -> None:
    if agent.improving:
        agent.improving, agent.sweeps = False, 0
        agent.improvements += int(agent.changes > 0)
        agent.stable = agent.settled and agent.changes == 0
    else:
        agent.sweeps += 1
        agent.settled = largest_change(agent) < agent.theta
        agent.stable = agent.stable and agent.settled
        if agent.settled or agent.sweeps >= agent.evaluation_sweeps:
            agent.improving, agent.changes = True, 0


def explain(step: Record) -> list[str]:
    if "improved" not in step.notes:
        return explain_mean(step)
    best, changed = step.notes["improved"]
    return explain_choice(step, best, "a change" if changed else "as before")
