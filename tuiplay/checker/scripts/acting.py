"""How a script chooses its actions, seen beside the values that it had at the time."""

import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from tuiplay.checker.code import Line
from tuiplay.checker.scripts.draws import Draws
from tuiplay.checker.scripts.history import History
from tuiplay.checker.scripts.minima import minima
from tuiplay.checker.scripts.reading import stays_at_one
from tuiplay.checker.scripts.source import Source
from tuiplay.checker.scripts.targets import at, best, worst
from tuiplay.engine.storage import Array
from tuiplay.records import readonly

ENOUGH = 300
"""Choices among unequal values, before their absence of exploring is held against a script."""
PARTS = 6
CLEVER = r"softmax|boltz|ucb|temperature|bonus|sqrt"
MASKED = r"mask|valid|legal|avail|allow|possible"
SUSPECTS = {
    "worst-action": r"(?i)(arg|idx|\.)min\(|min\(.*key=|min\((\w+\.)?(q|\w*val|row|table)",
    "inverted-epsilon": r"(rand|uniform).*[<>]|[<>].*(rand|uniform)",
    "never-explores": r"(rand|uniform).*[<>]|[<>].*(rand|uniform)|argmax",
    "missing-actions": r"randint|integers|randrange|choice",
    "not-greedy": r"(rand|uniform).*[<>]",
    "chosen-in-old-state": r"(?i)(next|new)_?a\w* =|a\w*(2|_next|_new|_prime|_) =",
}
"""What the line at fault looks like."""
UNTESTED = "Its greedy choices were not tested: it was not seen to prefer its best actions."


@readonly
class Acting:
    epsilon: tuple[float, float] | None = None
    """At the first step watched and at the last; None if it is not ε-greedy."""
    estimated: bool = False
    """Whether that comes from counting, and is none of the script's own numbers."""
    cause: str | None = None
    detail: str = ""
    note: str = ""
    lines: Sequence[Line] = ()
    """Those at fault, if `SUSPECTS` would not find them."""


class Choices:
    """Those that tell: not among equal values, nor an episode's first, which may be dealt."""

    def __init__(self, h: History, tables: Sequence[int], behind: int = 0, since: int = 0) -> None:
        self.history, self.tables = h, tables
        now, earlier = h.choices(tables, behind)
        worse, worse_earlier = (
            rows < (top := best(rows)[:, None]) - 1e-8 * np.abs(top) for rows in (now, earlier)
        )
        known = worse.any(1) & np.isfinite(at(now, h.A))
        self.dealt = bool((known & at(worse, h.A))[h.step == h.begin].any())
        self.at = np.flatnonzero(known & (h.step > h.begin) & (h.step >= since) & h.learning)
        self.rows, self.A, self.worse = now[self.at], h.A[self.at], worse[self.at]
        self.explored = (at(worse, h.A) & at(worse_earlier, h.A))[self.at]
        edges = np.linspace(0, len(self.at), PARTS + 1).astype(int)
        self.parts = [slice(*each) for each in pairwise(edges)]
        offered = (~np.isnan(self.rows)).sum(1)
        self.blind = (worse & worse_earlier)[self.at].sum(1) / offered
        """The chance that an action drawn at random is seen to be exploratory."""

    def fit(self, epsilon: Array) -> bool:
        """Whether it explores as often as that ε says, early and late."""
        return any(
            self._as_often(np.nan_to_num(epsilon[self.at]) * k)
            for k in (self.blind, self.blind > 0)
        )

    def _as_often(self, chance: Array) -> bool:
        spans = [*self.parts, slice(None)]
        return all(
            abs((self.explored[s] - chance[s]).sum())
            <= 4 * np.sqrt((chance[s] * (1 - chance[s])).sum()) + 2
            for s in spans
        )

    def likelihood(self, epsilon: Array) -> float:
        chance = np.clip(np.nan_to_num(epsilon[self.at]) * self.blind, 1e-4, 1 - 1e-4)
        return float(np.log(np.where(self.explored, chance, 1 - chance)).sum())

    def rate(self, span: slice = slice(None)) -> float:
        return min(1.0, float(self.explored[span].sum() / max(1.0, self.blind[span].sum())))

    def rates(self) -> list[float]:
        return [self.rate(part) for part in self.parts]

    def has_bursts(self) -> bool:
        """Whether it explores far more in some episodes than in those on either side."""
        _, episode = np.unique(self.history.episode[self.at], return_inverse=True)
        seen, due = (np.bincount(episode, each) for each in (self.explored, self.blind))
        three = np.ones(3)
        rates = np.convolve(seen, three) / np.convolve(due + 1e-9, three)
        rates = np.maximum(rates, np.median(rates))  # Short episodes may explore little by chance.
        expected = np.maximum(rates[:-6], rates[6:]) * due[1:-3]
        margin = np.maximum(4 * np.sqrt(expected + 1), due[1:-3] / 2)
        return bool((seen[1:-3] > expected + margin).sum() > 1)

    def too_random(self, epsilons: list[Array]) -> str:
        """In words, if in the later steps it explores far more than any of these says."""
        if len(self.at) < ENOUGH or not epsilons:
            return ""
        epsilon, late = np.fmax.reduce(epsilons)[self.at], self.parts[PARTS // 2 :]
        if not all(self.rate(part) > np.nanmax(epsilon[part]) + 0.25 for part in late):
            return ""
        most, share = np.nanmax(epsilon[late[-1]]), self.explored[late[-1]].mean()
        return f"With ε = {most:.3g}, {share:.0%} of its actions were not greedy."

    def is_blind(self, among: Array) -> bool:
        """Whether its exploring among these actions looks like blind draws. Another way to explore
        shuns the worst, and a policy that is only out of date repeats itself."""
        h, steps = self.history, self.at[self.explored]
        A, worse = h.A[steps], self.worse[self.explored] & among
        rows, count = np.where(among, self.rows[self.explored], np.nan), np.maximum(1, worse.sum(1))

        def excess(marked: Array) -> float:
            """How many standard deviations more often it takes a marked action than chance."""
            expected = ((marked & worse).sum(1) / count).sum()
            return float((at(marked, A).sum() - expected) / np.sqrt(1 + expected))

        by_state, before = np.argsort(h.S, kind="stable"), np.empty_like(h.A)
        before[by_state] = np.roll(h.A[by_state], 1)
        repeats = (each[steps, None] == np.arange(h.width) for each in (before, np.roll(h.A, 1)))
        shuns = excess(rows == worst(rows)[:, None]) < -4
        return not (
            re.search(CLEVER, h.source.text, re.I) or shuns or max(map(excess, repeats)) > 4
        )

    def never_explored(self) -> list[int]:
        """The actions that it would have explored twenty times by now."""
        worse = self.worse[self.explored]
        due = (worse / worse.sum(1, keepdims=True)).sum(0)
        used = np.isin(np.arange(self.history.width), self.A[self.explored])
        masked = re.search(MASKED, self.history.source.text, re.I)
        return (
            np.flatnonzero(~used & (due > 20)).tolist()
            if self.is_blind(used) and not masked
            else []
        )


def judge_acting(history: History, ran: Collection[Line]) -> Acting:
    ways = [(0,)] if len(history.tables) == 1 else [(0, 1), (0,), (1,)]
    readings = (Choices(history, tables) for tables in ways)
    c, source = min(readings, key=lambda each: each.explored.mean()), history.source
    if len(c.at) < 20:
        return Acting(note=UNTESTED)
    lowest = (at(c.rows, c.A) == worst(c.rows)).mean()
    perverse = len(c.at) > 50 and lowest > 0.6 and c.explored.mean() > c.blind.mean() + 0.1
    if perverse and (
        lines := _minima(history, ran) or source.matching(SUSPECTS["worst-action"], ran)
    ):
        detail = f"It did so in {lowest:.0%} of its choices."
        return Acting(cause="worst-action", detail=detail, lines=lines[:1])
    if source.matching(SUSPECTS["missing-actions"], ran) and (missing := c.never_explored()):
        names = ", ".join(str(history.actions[a][0]) for a in missing)
        detail = f"In {c.explored.sum():,} tries it never drew {names}."
        return Acting(cause="missing-actions", detail=detail)
    called = history.called("epsilon", before=True)
    named = [each for each in called if 0 <= np.nanmin(each) <= np.nanmax(each) <= 1]
    draws, at_random = Draws(history), c.fit(np.ones(len(history.S)))
    if found := _by_one_draw(c, draws) or (at_random and _by_a_bare_draw(c, draws, named)):
        return found
    if at_random and (note := _why_at_random(source, called)):
        return Acting((1.0, 1.0), note=note)
    # A number near a half may be the chance with which Double Q picks a table.
    coins = [each for each in source.compared if len(history.tables) > 1 and 0.4 <= each <= 0.6]
    written = [np.full(len(history.S), v) for v in source.compared if 0 < v < 1 and v not in coins]
    found = (
        _by_its_own(c, named)
        or _by_the_old_state(c, named or written)
        or _misread(c, named)
        or _by_its_own(c, written)
        or _by_counting(c, named, coins)
    )
    if not found.cause and c.has_bursts():
        return Acting(note="It has no one ε: it explores far more in some episodes than in others.")
    if found.cause or _surplus(c.explored, c.blind) < -4:
        return found
    return _by_the_line(c, ran) or replace(found, note=UNTESTED)


def _by_one_draw(c: Choices, draws: Draws) -> Acting | None:
    """If a number that is drawn outside the loop over steps decides whether it explores."""
    if not (stale := draws.stale()):
        return None
    episode = c.history.episode[c.at]
    wild = np.isin(episode, episode[c.explored])
    if _surplus(c.explored[wild], c.blind[wild]) < -4:
        return None
    if for_epsilon := draws.for_epsilon():
        stale = [line for line in stale if line in for_epsilon and not for_epsilon & draws.within]
    # With no ε to say what the number is for, both kinds of episode must have been seen.
    elif min(c.blind[wild].sum(), c.blind[~wild].sum()) < 30:
        return None
    return Acting(cause="stale-draw", lines=stale[-1:]) if stale else None


def _by_a_bare_draw(c: Choices, draws: Draws, named: list[Array]) -> Acting | None:
    """For a script that acts wholly at random, if that is because it draws with no weights."""
    if not (draw := draws.unweighted()):
        return None
    if chances := draws.unused_chances(draw):
        return Acting((1.0, 1.0), True, "unused-probabilities", lines=[chances, draw])
    if not (named or re.search(r"exp\(|softmax", c.history.source.text)):
        return None
    note = (
        f"It acts wholly at random: line {draw[1]} draws each action with no probabilities. "
        "If it should follow a policy, give them as `p=` or `weights=`."
    )
    return Acting((1.0, 1.0), True, note=note)


def _by_the_line(c: Choices, ran: Collection[Line]) -> Acting | None:
    """If a line misreads the table, and the action that it gives is taken far too often just after
    it has run. That shows even while nearly all actions are random."""
    h = c.history
    rows, name = h.choices(c.tables)[0], "|".join(map(re.escape, h.tables[0].names))
    row = rf"(\w+\.)?\b({name})\["
    suspects = [
        ("worst-action", [line], rows == worst(rows)[:, None], "") for line in _minima(h, ran)
    ]
    if h.tables[0].dict_rows:
        last = np.arange(h.width) == h.width - 1
        words = "Without `key=`, the max of a dict is its largest key, whatever the values."
        lines = h.source.matching(rf"\bmax\({row}[^][]*\]\)", ran)
        suspects.append(("not-greedy", lines, last, words))
    for cause, lines, given, words in suspects:
        bad = given & (rows < best(rows)[:, None])
        after = np.roll([not move.lines.isdisjoint(lines) for move in h.moves], 1) & h.learning
        chance = bad.sum(1) / np.maximum(1, np.isfinite(rows).sum(1))
        if _surplus(at(bad, h.A)[after], chance[after]) > 4:
            return Acting(cause=cause, detail=words, lines=lines)
    return None


def _minima(h: History, ran: Collection[Line]) -> list[Line]:
    return minima(h.source, {name for table in h.tables for name in table.names}, ran)


def _surplus(happened: Array, chance: Array) -> float:
    """By how many standard deviations it happened more often than chance."""
    return float((happened - chance).sum() / np.sqrt(1 + (chance * (1 - chance)).sum()))


def _why_at_random(source: Source, epsilons: list[Array]) -> str:
    """Only the first steps are watched, and an ε that is 1 in all of those may yet fall."""
    if name := stays_at_one(source):
        return (
            f"It acts wholly at random throughout: `{name}` is 1, and no line changes it. "
            "If ε should fall, check which variable gets the new value."
        )
    for first, last in (_ends(each) for each in epsilons if not np.isnan(each).all()):
        if 1 <= first < last and last % 1:
            return f"It acts wholly at random: ε rises from {first:g} to {last:g}, and should fall."
    return ""


def _by_its_own(c: Choices, epsilons: list[Array]) -> Acting | None:
    """If it explores as often as one of the script's numbers says, or as seldom."""
    if fitting := [each for each in epsilons if c.fit(each)]:
        return Acting(_ends(max(fitting, key=c.likelihood)))
    telling = (each for each in epsilons if c.explored.any() or np.ptp(_ends(each)))
    if not (fitting := [each for each in telling if c.fit(1 - each)]):
        return None
    first, last = _ends(max(fitting, key=lambda each: c.likelihood(1 - each)))
    if c.explored.any() and not c.is_blind(np.ones(c.history.width, bool)):
        return None
    if last > first or last == first >= 0.5:  # It is the chance of being greedy.
        return Acting((1 - first, 1 - last))
    detail = f"With ε = {last:.3g}, {c.rates()[-1]:.0%} of its actions were random."
    return Acting((1 - first, 1 - last), False, "inverted-epsilon", detail)


def _by_the_old_state(c: Choices, epsilons: list[Array]) -> Acting | None:
    """If it is ε-greedy only by the values of the state before: throughout, or after a warm-up."""
    for since in (0, 2 * len(c.history.S) // 3):
        new, old = (Choices(c.history, c.tables, behind, since) for behind in (0, 1))
        if (
            len(old.at) > ENOUGH
            and new.rate() > old.rate() + 0.1
            and not any(map(new.fit, epsilons))
        ):
            for each in filter(old.fit, epsilons):
                return Acting(_ends(each), cause="chosen-in-old-state")
    return None


def _misread(c: Choices, named: list[Array]) -> Acting | None:
    """If it looks for the best of its own values at most steps, and mostly takes another."""
    h = c.history
    excused = re.search(rf"{CLEVER}|{MASKED}|(polic\w*|pi)\[|copy\(|noise", h.source.text, re.I)
    if excused or not (detail := c.too_random(named)):
        return None
    row = rf"\b({'|'.join(map(re.escape, h.tables[0].names))})\[[^+]*\]"
    lines = h.source.matching(rf"argmax\((\w+\.)?{row}\)|{row}(\.argmax| >)", _usual_lines(h))
    if not (lines and _tests_epsilon(h)):
        return None
    return Acting(cause="not-greedy", detail=detail, lines=lines)


def _by_counting(c: Choices, named: list[Array], coins: list[float]) -> Acting:
    h, rates = c.history, c.rates()
    if not c.explored.any():
        hopeful = np.nanmedian(h.first) > 0 or re.search(CLEVER, h.source.text, re.I)
        if len(c.at) < ENOUGH or c.dealt or (hopeful and not named):
            return Acting((0.0, 0.0), True)
        detail = f"All {len(c.at):,} of its choices were greedy."
        return Acting((0.0, 0.0), True, "never-explores", detail)
    if not c.is_blind(np.ones(h.width, bool)):
        return Acting()
    steady = c.fit(np.full(len(h.S), c.rate()))
    counted = (c.rate(), c.rate()) if steady else (rates[0], rates[-1])
    if (detail := c.too_random(named)) and _tests_epsilon(h):
        return Acting(counted, True, "not-greedy", detail)
    unnamed = (np.full(len(h.S), v) for v in h.fractions("epsilon") if steady and v not in coins)
    if len(fitting := [each for each in unnamed if c.fit(each)]) == 1:
        return Acting(_ends(fitting[0]))
    return Acting(counted, True)


def _usual_lines(h: History) -> set[Line]:
    """Those that run at most steps, and so not only after a spell of random actions."""
    return {line for line, count in h.runs.items() if 2 * count > len(h.moves)}


def _tests_epsilon(h: History) -> bool:
    """Whether ε alone decides. With an `or`, or an `and` for being greedy, it may explore more."""
    lines = h.source.matching(r"(?i)(rand|uniform).*[<>]=? *[\w.]*eps\w*", _usual_lines(h))
    texts = (h.source.texts[name].split("\n")[k - 1] for name, k in lines)
    more = r"(?i) or | and .*> *[\w.]*eps|> *[\w.]*eps.* and "
    return any(not re.search(more, text) for text in texts)


def _ends(series: Array) -> tuple[float, float]:
    known = series[~np.isnan(series)]
    return float(known[0]), float(known[-1])
