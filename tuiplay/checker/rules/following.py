"""What each family of rules may do in one step, with room for the ways in which people write it."""

import math
from collections import Counter
from functools import partial
from itertools import islice, product
from typing import Any

import numpy as np

from tuiplay.checker.rules.trials import Rows, Trial
from tuiplay.checker.rules.way import Moment, Outcomes, Pair
from tuiplay.engine.core.algorithm import Algorithm
from tuiplay.engine.core.runs import new_run
from tuiplay.engine.storage import array, leaves

MOST_PLANS = 300
"""Orders of planning updates that are tried for one step."""


def sampled(x: Moment, row: list[float]) -> list[float]:
    return [row[A] for A in x.next_actions()]


def expected(x: Moment, row: list[float]) -> list[float]:
    """Under ε-greedy, whether or not exploring may pick a best action, or under its own policy."""
    top, epsilons = max(row), x.epsilons()
    others = [each for each in row if each != top]
    means = sum(row) / len(row), (sum(row) - top) / (len(row) - 1)
    means += (sum(others) / len(others),) if others else ()  # type: ignore[assignment]
    own = sum(p * value for p, value in zip(x.step.chances, row, strict=True))
    return [*((1 - e) * top + e * mean for mean in means for e in epsilons), own]


def by_returns(x: Moment, memory: Any) -> Outcomes:
    """One-step and n-step rules, and Monte Carlo, whose n has no end."""
    waiting, counts = memory or ((), Counter())
    Q, t, n = x.before, x.t, x.settings["n"]
    if x.does("late") and len(waiting) >= n:  # Its A′ is this step's A.
        (Q,) = x.tables()
        counts = _back_up(x, Q, waiting, _earned(x, waiting, [0]), lambda: Q[t.S][t.A], counts)
        waiting = waiting[1:]
    waiting += ((t.S2 if x.does("next state") else t.S, t.A, t.R, x.step),)
    if not x.step.ends and (len(waiting) < n or x.does("late")):
        yield [Q], (waiting, counts)
        return
    due = list(range(len(waiting) if x.step.ends else 1))
    if x.does("first visit") or x.does("last visit"):
        visits = due[::-1] if x.does("first visit") else due
        due = sorted({waiting[k][:2]: k for k in visits}.values())
    lost = x.step.ends and x.does("lost tail")
    orders = [due, *[due[::-1]] * (len(due) > 1), *(due[:k] for k in range(len(due) * lost))]

    known: dict[tuple[float, ...], list[float]] = {}

    def tails(Q: Rows) -> list[float]:
        if not (t.truncated and n > 1):
            return x.onwards(Q)
        # No A′ follows a time-out, and Monte Carlo need not bootstrap at all.
        if (key := tuple(row := Q[t.S2])) not in known:
            nothing = [0.0] * x.does("whole returns")
            known[key] = [*x.onwards(Q), *row, *expected(x, row)[:1], *nothing]
        return known[key]

    def anew(new: Rows, k: int) -> float:
        return tails(new)[k]

    usual = tails(Q)
    for order in orders:
        earned = _earned(x, waiting, order)
        moves = t.truncated and any(waiting[k][0] == t.S2 for k in order[:-1])
        for (k, tail), fresh in product(enumerate(usual), (False, True)[: 1 + moves]):
            if not fresh and tail in usual[:k]:
                continue
            new = [*map(list.copy, Q)]
            value = partial(anew, new, k) if fresh else (lambda: tail)  # noqa: B023
            counted = _back_up(x, new, waiting, earned, value, counts)
            left = waiting if n == math.inf else waiting[len(order) :]
            yield [new], (left if not x.step.ends or _keeps(x) else (), counted)


def _keeps(x: Moment) -> bool:
    return x.does("kept") or (x.does("kept at a time-out") and x.step.t.truncated)


def _earned(x: Moment, waiting: Any, order: list[int]) -> dict[int, float]:
    """The rewards' part of the return of each of these steps."""
    rewards = [each[2] for each in waiting]
    return {k: x.way.rewards(rewards, k, x.settings["gamma"]) for k in order}


def _back_up(
    x: Moment, Q: Rows, waiting: Any, earned: dict[int, float], tail: Any, counts: Counter[Pair]
) -> Counter[Pair]:
    gamma, form, weighs = x.settings["gamma"], x.way.form, x.does("ratios")
    counts = counts.copy() if x.way.size == "updates" else counts
    for k, R in earned.items():
        S, A, _, _ = waiting[k]
        alpha = x.alpha(S, A)
        if x.way.size == "updates":
            counts[S, A] += 1
            alpha = 1 / counts[S, A]
        if weighs:
            later = waiting[k : len(waiting) - (x.t.terminated or x.does("not the last ratio"))]
            alpha *= math.prod(_ratio(x, Q, each[3]) for each in later)
        Q[S][A] = form(Q[S][A], alpha, R, gamma ** (len(waiting) - k), tail())
    return counts


def _ratio(x: Moment, Q: Rows, step: Any) -> float:
    """π / b of the action that followed a step, as it was when chosen or as it is now."""
    now, A = x.does("ratios anew"), step.next_action
    row = (Q if now else step.before["Q"])[step.t.S2]
    pi, epsilon = (row[A] == max(row)) / row.count(max(row)), x.settings["epsilon"]
    b = (1 - epsilon) * pi + epsilon / len(row) if now else step.chances[A]
    return float(pi / b) if b else 0.0


def by_traces(x: Moment, memory: Any) -> Outcomes:
    Q, t, gamma, lam = x.before, x.t, x.settings["gamma"], x.settings["lam"]
    z: dict[Pair, float] = dict(memory or {})
    cuts = not x.does("never cuts")
    if cuts and x.does("cuts") and Q[t.S][t.A] < max(Q[t.S]):
        z = {}
    if x.does("clears the state"):
        z = {pair: each for pair, each in z.items() if pair[0] != t.S}
    kept = x.does("accumulates") + x.does("dutch") * (1 - x.alpha(t.S, t.A))
    z[t.S, t.A] = 1 + kept * z.get((t.S, t.A), 0.0)
    decay = (1 if x.does("no γ in decay") else gamma) * (1 if x.does("no λ in decay") else lam)
    faded = {pair: each * decay for pair, each in z.items()}
    strays = cuts and x.does("cuts ahead") and Q[t.S2][x.step.next_action] < max(Q[t.S2])
    left = {} if (not _keeps(x) if x.step.ends else strays) else faded
    for onward in x.onwards(Q):
        old = Q[t.S][t.A]
        delta = x.way.form(old, 1.0, t.R, gamma, onward) - old
        new = [[0.0] * len(row) if x.does("assigns all") else row[:] for row in Q]
        for (S, A), each in (faded if x.does("fades first") else z).items():
            new[S][A] = new[S][A] * (not x.does("assigns")) + x.alpha(S, A) * delta * each
        yield [new], left


def by_two_tables(x: Moment, memory: Any) -> Outcomes:
    t = x.t
    for k in range(2):
        own, other = (x.step.before[x.way.tables[j]][t.S2] for j in (k, 1 - k))
        roles = [(other, own) if x.does("swapped") else (own, other)]
        roles += [(own, own), (other, other)] * x.does("one table")
        roles += [(other, own)] * x.does("same roles")
        values = [
            judge[A] for picker, judge in roles for A, q in enumerate(picker) if q == max(picker)
        ]
        for onward in [0.0] if t.terminated else values:
            row = (new := x.tables())[k][t.S]
            row[t.A] = x.way.form(row[t.A], x.alpha(t.S, t.A), t.R, x.settings["gamma"], onward)
            yield new, None


def by_planning(x: Moment, memory: Any) -> Outcomes:
    """The real step and the planned ones, in any order and from any outcome that has been seen."""
    Q, t, gamma, real = x.before, x.t, x.settings["gamma"], (x.t.S, x.t.A)
    model, now, first_seen = memory or (dict[Pair, Any](), 0, dict[int, int]())
    ended = x.step.ends if x.does("model ends at a time-out") else t.terminated
    seen = t.R, t.S2, ended and not x.does("model never ends")
    model = model | {real: ((*model.get(real, [()])[0], seen), now := now + 1)}
    first_seen = {t.S: now} | first_seen
    bonus = x.settings["kappa"] * x.does("bonus")
    lag = x.does("clock ahead") - x.does("clock behind")

    def moves(S: int, A: int) -> list[Any]:
        """Each is a pair, and the outcomes whose mean is its target."""
        if (S, A) not in model and not bonus:
            return []
        since = first_seen.get(S, 0) if x.does("untried since seen") else x.does("untried since 1")
        outcomes, last = model.get((S, A), (((0.0, S, False),), since))
        extra = bonus * math.sqrt(max(0, now - last + lag))
        paid = [(R + extra, S2, end) for R, S2, end in outcomes]
        if x.does("real reward") or x.does("real S′"):
            R, S2, end = paid[-1]
            paid = [(t.R, S2, end) if x.does("real reward") else (R, t.S2, end)]
        kinds = list(dict.fromkeys(paid))
        return [(S, A, [each]) for each in kinds] + [(S, A, paid)] * (len(kinds) > 1)

    def planned(plan: Any) -> Rows:
        new = [*map(list.copy, Q)]
        for S, A, outcomes in plan:
            R = value = 0.0
            for paid, S2, end in outcomes:
                R += paid
                value += 0.0 if end else x.way.onward(x, new[S2])[0]
            R, value = R / len(outcomes), value / len(outcomes)
            new[S][A] = x.way.form(new[S][A], x.alpha(S, A), R, gamma, value)
        return new

    after, count = x.step.after["Q"], x.settings["planning_steps"]
    changed = x.step.changes("Q")
    options = [move for pair in changed for move in moves(*pair)]
    direct = t.S, t.A, [(t.R, t.S2, t.terminated)]
    if "planning_steps" in x.way.settings and len(options) ** count > MOST_PLANS:
        known = all(moves(*pair) or (t.terminated and pair[0] == t.S2) for pair in changed)
        yield [after if known else Q], (model, now, first_seen)  # There are too many orders to try.
        return
    for length in range(count, -1, -1):
        for plan in islice(product(options, repeat=length), MOST_PLANS):
            for whole in [(direct, *plan), (*plan, direct), *[plan] * x.does("any order")]:
                yield [planned(whole)], (model, now, first_seen)
        # A value that has settled is planned for, and does not change.
        idle = (
            m for pair in model for m in moves(*pair) if planned([direct, m]) == planned([direct])
        )
        if not (x.does("any order") or any(idle)):
            return


def by_built_in(x: Moment, memory: Any) -> Outcomes:
    """The built-in's own `learn`, on an agent that is put back as it was for each try."""
    agent, parts, blank = shadow(x.trial, rule := x.way.rule)
    t, names = x.t, tables_of(rule)
    for action in x.next_actions():
        for (owner, name), value in zip(parts, memory or blank, strict=True):
            if isinstance(value, np.ndarray):
                array(getattr(owner, name))[:] = value
            else:
                setattr(owner, name, value)
        for name, own in zip(names, x.way.tables, strict=True):
            array(getattr(agent, name)).flat[:] = x.step.before[own]
        for name, value in ({"alpha": x.alpha(t.S, t.A)} | dict(x.way.settings)).items():
            if rule.has(name) and (name in x.way.settings or not rule.own_policy):
                setattr(agent, name, value)
        if rule.has("epsilon") and x.step.epsilons:
            agent.epsilon = x.step.epsilons[0]
        array(agent.visits)[:] = x.step.visits
        agent.dictated, agent.steps = action, agent.steps + 1
        rule.learn(agent, t.S, t.A, t.R, t.S2, t.terminated, t.truncated)
        if x.step.ends:
            agent.forget_episode()
        tables = (array(getattr(agent, name)).reshape(len(agent.Q), -1) for name in names)
        yield [each.tolist() for each in tables], _held(parts)


def tables_of(rule: Algorithm) -> tuple[str, ...]:
    """Those that a built-in learns. With two tables, Q only follows from them."""
    if rule.predicts:
        return ("V",)
    return ("Q1", "Q2") if rule.has("Q1") else ("Q", "V") if rule.has("V") else ("Q",)


def shadow(trial: Trial, rule: Algorithm) -> tuple[Any, list[tuple[Any, str]], list[Any]]:
    """A built-in's agent in a trial's world, all that it can change, and how that starts."""
    if rule.name not in trial.shadows:
        agent = new_run(trial.setup.but(algo=rule).regardless, 0).agent
        fields = [(o, f.name) for _, o, f in leaves(agent) if "derived" not in f.metadata]
        trial.shadows[rule.name] = agent, fields, _held(fields)
    return trial.shadows[rule.name]  # type: ignore[no-any-return]


def _held(parts: list[tuple[Any, str]]) -> list[Any]:
    values = (getattr(owner, name) for owner, name in parts)
    return [np.array(each) if isinstance(each, memoryview) else each for each in values]
