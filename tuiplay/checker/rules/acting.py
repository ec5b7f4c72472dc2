"""How a user's agent chooses its actions. It is called wrong only for a fault that is plain."""

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise, product

import numpy as np

from tuiplay.checker.rules.following import shadow
from tuiplay.checker.rules.text import Text
from tuiplay.checker.rules.trials import USUAL, WIDE, Scenario, Step, Trial
from tuiplay.checker.rules.way import Way
from tuiplay.engine.storage import array
from tuiplay.records import readonly

LOW, HIGH = 0.1, 0.7
LANE = WIDE | {"map": "S..C.\n.H..G"}
PLAY = Scenario(LANE, USUAL | {"max_steps": 8, "planning_steps": 1}, 800, scrambled=False)
ERRORS = 5
"""A count must be so many standard errors out to be a fault."""
OWN_WAY = (
    "It explores in a way of its own, which was not judged beyond that it favours good actions."
)
FIRST_OF_TIES = "Of equally good actions it always takes the first, which can slow early learning."
RANDOM = (
    "Its updates are right, but its actions look random even late in a run at ε = 0.1. That may "
    "be a mistake, or exploration of its own that fades too slowly to be seen."
)


@readonly
class Conduct:
    cause: str | None = None
    doubt: str = ""
    """Why it cannot be told."""
    notes: tuple[str, ...] = ()


class Choices:
    """Actions taken in states whose best actions were the same before and after the last update."""

    def __init__(self, way: Way, trial: Trial, first: bool = False, behind: bool = False) -> None:
        """They are the `first` actions of episodes, which `learn` cannot choose, or the others.

        If `behind`, each is set beside the values of the state before its own.
        """
        pairs = [(a, b.t) for a, b in pairwise(trial.steps) if a.ends == first]
        steps = [(a, replace(t, S=a.t.S) if behind else t) for a, t in pairs]
        shape = len(steps), 2, len(way.tables), len(trial.steps[0].chances)
        rows = [[at[k][t.S] for k in way.tables] for a, t in steps for at in (a.before, a.after)]
        before, after = np.reshape(rows, shape).sum(2).swapaxes(0, 1)
        best = after == after.max(1, keepdims=True)
        kept = (best == (before == before.max(1, keepdims=True))).all(1) & ~best.all(1)
        self.best, self.worst = best[kept], (after == after.min(1, keepdims=True))[kept]
        self.all = np.array([t.A for _, t in steps], int)
        self.taken = self.all[kept]
        self.greedy = self.best[np.arange(len(self.taken)), self.taken]

    def leaning(self, marked: np.ndarray, since: int = 0) -> float:
        """How far it favours these actions: 0 for a random policy, and 1 − ε for ε-greedy."""
        marked, taken = marked[since:], self.taken[since:]
        took, chance = marked[np.arange(len(taken)), taken].sum(), marked.mean(1).sum()
        return float((took - chance) / max(1, len(taken) - chance))

    def explores_by(self, epsilon: float) -> bool:
        """Whether or not exploring may pick a best action."""
        count, explored = len(self.taken), (~self.greedy).sum()
        least, most = epsilon * (1 - self.best.mean(1)).sum(), epsilon * count
        margin = ERRORS * math.sqrt(count * max(epsilon * (1 - epsilon), 0.01))
        return bool(least - margin <= explored <= most + margin)


def conduct(way: Way, trials: list[Trial], run: Callable[[Scenario], Trial], text: Text) -> Conduct:
    if way.rule.own_policy:
        return Conduct(None if all(_is_its_policy(way, t) for t in trials) else "other-policy")
    own, steps = trials[0].own, trials[0].steps
    if not (own.own_policy or any(step.returned for step in steps)):
        if "Q" not in trials[0].changing:
            return Conduct("unused-tables")
        if way.tables == ("Q",) and steps[-1].epsilons == [USUAL["epsilon"]]:
            return Conduct()
    low, high = run(PLAY.but(epsilon=LOW)), run(PLAY.but(epsilon=HIGH))
    for each in (low, high):
        if each.error:
            raise each.error
    now, behind = Choices(way, low), Choices(way, low, behind=True)
    if len(behind.taken) > 50 and behind.leaning(behind.best) > max(
        0.7, now.leaning(now.best) + 0.1
    ):
        return Conduct("chosen-in-old-state")
    # One that explores only at the very start shows it where values differ from the start.
    early = any(not Choices(way, each).greedy.all() for each in trials if way.tables == ("Q",))
    later, first = (
        _judge(Choices(way, low, first), Choices(way, high, first), early, text)
        for first in (False, True)
    )
    plain = ("worst-action", "inverted-epsilon")  # First actions are too few to show more.
    return first if first.cause in plain and own.own_policy and not later.cause else later


def _judge(low: Choices, high: Choices, early: bool, text: Text) -> Conduct:
    if min(len(low.taken), len(high.taken)) < 50:
        return Conduct(doubt="Its updates are right, but too few of its choices could be judged.")
    greed = low.leaning(low.best)
    heeds = abs(high.leaning(high.best) - greed) > 0.15
    fixed = None if heeds else text.fixed_epsilon()
    if low.leaning(low.worst) > 0.5:
        return Conduct("worst-action")
    if greed < 0.3 and heeds and high.leaning(high.best) > greed:
        return Conduct("inverted-epsilon")
    if fixed and fixed < 0.3 and low.explores_by(1 - fixed):
        return Conduct("inverted-epsilon")
    if high.greedy.all() and not early:
        return Conduct("never-explores")
    explored, actions = high.taken[~high.greedy], high.best.shape[1]
    if len(explored) > 20 * actions and len({*(explored if heeds else high.all)}) < actions:
        return Conduct("missing-actions")
    if fixed and low.explores_by(fixed):
        return Conduct("own-constants")
    last = len(low.taken) // 3  # By then, exploration that fades has had time to.
    if low.leaning(low.best, -last) < ERRORS / math.sqrt(last * (actions - 1)):
        return Conduct(doubt=RANDOM)
    tied = low.greedy & (low.best.sum(1) > 1)
    firsts = tied.sum() > 10 and (low.best.argmax(1) == low.taken)[tied].all()
    usual = low.explores_by(LOW) and high.explores_by(HIGH)
    return Conduct(notes=(FIRST_OF_TIES,) * bool(firsts) + (OWN_WAY,) * (not usual))


def _is_its_policy(way: Way, trial: Trial) -> bool:
    """Whether its actions are as likely under a built-in's own policy as they should be."""
    # After a step that stays put, it may have chosen before the update or after it.
    steps = [(k, b) for k, (a, b) in enumerate(pairwise(trial.steps), 2) if a.t.S != b.t.S]
    if way.rule.starts_elsewhere:
        if not trial.own.starts_elsewhere:
            return False
        steps = [(k, step) for k, step in steps if not trial.steps[k - 2].ends]
    if way.rule.has("c"):
        return any(all(each) for each in zip(*(_bounds(trial, *s) for s in steps), strict=True))
    agent, surprise, variance = shadow(trial, way.rule)[0], 0.0, 0.0
    for _, step in steps:
        array(agent.Q)[:] = step.before[way.tables[0]]
        agent.behaviour(step.t.S, agent.chances)
        p = array(agent.chances)
        surprise += p[step.t.A] - p @ p
        variance += p @ p**2 - (p @ p) ** 2
    return abs(surprise) <= ERRORS * math.sqrt(max(variance, 1e-12))


def _bounds(trial: Trial, number: int, step: Step) -> Iterator[bool]:
    """Whether the action had the highest bound, for each way to count t and N."""
    S, A = step.t.S, step.t.A
    N = np.array(step.visits[S]) - (np.arange(len(step.chances)) == A)
    for t, more in product((N.sum() + 1, N.sum(), number, number - 1), (0, 1)):
        with np.errstate(all="ignore"):
            bonus = np.where(N + more, np.sqrt(math.log(max(t, 1)) / (N + more)), math.inf)
        bounds = step.before["Q"][S] + trial.settings["c"] * bonus
        yield bool(bounds[A] >= bounds.max() - 1e-3)
