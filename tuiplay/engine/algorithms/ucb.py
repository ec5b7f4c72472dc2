"""Takes the action that could plausibly be best, by its counts (Sutton and Barto, 2.7).

Q(S, A) ← Q(S, A) + 1/N(S, A) [R + γ maxₐ Q(S′, a) − Q(S, A)]
A = argmaxₐ Q(S, a) + c √(ln t / N(S, a)) at the t-th visit to S; untried actions first

Each state is a bandit of its own, whose arms pay the reward and the value of what follows.
"""

import math

from tuiplay.engine.toolkit import (
    Ranking,
    Record,
    Vector,
    given,
    max_q,
    note,
    number,
    setting,
    update,
    visits_to,
)

TITLE = "UCB"
TARGET_POLICY = "greedy"
POLICY = "UCB"


class UCBAgent(Ranking):
    c: float = setting(2.0, "c bonus", "Weight of UCB's bonus √(ln t / N).", sweep="0:4:0.5")

    def score(self, S: int, scores: Vector[float]) -> None:
        log_t = math.log(visits_to(self, S) + 1)
        for A in range(self.action_counts[S]):  # So written, it compiles to four arms at a time.
            N = max(1, self.visits[S, A])
            bound = self.Q[S, A] + self.c * math.sqrt(log_t / N)
            scores[A] = bound if self.visits[S, A] else math.inf


def learn(
    agent: UCBAgent, S: int, A: int, R: float, S2: int, terminated: bool, truncated: bool
) -> None:
    note(agent, "counts", (visits_to(agent, S), agent.visits[S, A] - 1))
    update(agent, S, A, R if terminated else R + agent.gamma * max_q(agent, S2))


def explain(step: Record) -> list[str]:
    (t, N), c = step.notes["counts"], step.settings.c
    first, *rest = step.one_step(max(step.next_values))
    why = "This action was untried here, so its bonus was infinite."
    if N:
        bonus = number(c * math.sqrt(math.log(t) / N))
        bound = number(step.updates[0].before) + bonus
        why = f"Bonus {given(c)} × √(ln {t} / {N}) = {bonus}, so bound = {bound.worked}"
    return [first, why, f"The step size is 1/{N + 1}: Q is the mean of its targets.", *rest]
