"""Which rule a training follows, and whether it follows it soundly."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice, product

import numpy as np

from tuiplay.checker.scripts.findings import FEW, PLENTY, TOO_LITTLE, Finding
from tuiplay.checker.scripts.fitting import Fit, Guesses, fits, nearest
from tuiplay.checker.scripts.formulas import judge_formula
from tuiplay.checker.scripts.guesses import rarer_guesses, sound_guesses
from tuiplay.checker.scripts.history import History
from tuiplay.checker.scripts.mistakes import mistaken_guesses
from tuiplay.checker.scripts.returns import mistaken_returns, sound_returns
from tuiplay.checker.scripts.soundness import judge_mistaken, judge_sound, named
from tuiplay.checker.scripts.step_sizes import Precision
from tuiplay.checker.scripts.traces import Spread, judge_traces
from tuiplay.checker.scripts.updates import Updates, at_the_end, n_step, usual_delay
from tuiplay.engine.storage import Array

MORE_THAN_ITS_STEPS = Finding().unknown(
    "It changes other entries than a one-step, n-step, Monte Carlo or trace rule would for the "
    "steps that it takes. Planning, replay and the like cannot be checked in a script."
)


def judge_learning(history: History, against: str | None) -> Finding:
    h, precision, found = history, Precision.of(history), MORE_THAN_ITS_STEPS
    if len(h.changed) < FEW:
        return TOO_LITTLE
    if (h.changed_at == h.end[h.changed_at]).all():
        # Where rewards come only at the end, any rule looks like Monte Carlo at first.
        if len(np.unique(h.changed_at)) < FEW // 2:
            return TOO_LITTLE
        found = _by_steps(h, 0, precision, against)
        if found is MORE_THAN_ITS_STEPS:
            found = _judge(
                _whole_episodes(h), precision, [sound_returns], mistaken_returns, against
            )
    elif (delay := usual_delay(h)) is not None:
        found = _by_steps(h, delay, precision, against)
    elif len(h.tables) == 1 and (ways := (spread := Spread(h, precision)).found()):
        plain = np.abs(ways[0].own - 1) < 1e-9  # Where its own trace is 1, it is a one-step rule.
        readings = [u.some(plain[u.step]) for u, _ in (n_step(h, R, 1) for R in _rewards(h))]
        found = judge_traces(spread, ways, _by_targets(readings, precision, None))
    return replace(found, settled=found.settled and len(np.unique(h.changed_at)) >= 2 * FEW)


def _whole_episodes(h: History) -> list[Updates]:
    return [
        updates for updates, strays in (at_the_end(h, R) for R in _rewards(h)) if not strays.any()
    ]


def _by_steps(h: History, delay: int, precision: Precision, against: str | None) -> Finding:
    """An update may be made a step late, once the next action has been taken."""
    windows = [(delay + 1, 0), (delay, 1)][: 1 + (delay > 0)]
    readings = [n_step(h, R, *window) for R in _rewards(h) for window in windows]
    return _by_targets([u for u, strays in readings if not strays.any()], precision, against)


def _by_targets(readings: list[Updates], precision: Precision, against: str | None) -> Finding:
    return _judge(readings, precision, [sound_guesses, rarer_guesses], mistaken_guesses, against)


def _judge(
    readings: list[Updates],
    precision: Precision,
    sound: list[Guesses],
    mistaken: Guesses,
    against: str | None,
) -> Finding:
    """`readings` are the ways to line up the script's changes with its steps and rewards."""
    if not readings:
        return MORE_THAN_ITS_STEPS
    if not (readings := [u for u in readings if u.moving.sum() > 2]):
        return TOO_LITTLE
    if found := _in_whole_numbers(readings[0], precision):
        return found
    for guesses in sound:
        rivals = 1 + (guesses is sound_guesses)
        fitting = (list(islice(fits(u, precision, guesses), rivals)) for u in readings)
        if findings := [judge_sound(against, *each) for each in fitting if each]:
            return max(findings, key=lambda found: (found.passed is True, found.passed is False))
    # A step size that may fall lets some mistakes pass for others, so a constant one comes first.
    falling = None
    for fit in chain.from_iterable(fits(u, precision, mistaken) for u in readings):
        if fit.sizes.kind == "constant":
            return judge_mistaken(fit)
        falling = falling or fit
    if found := judge_formula(readings[0], precision, against):
        return found
    if falling:
        return judge_mistaken(falling)
    return _unexplained(nearest(readings[0], precision, sound[0]))


def _unexplained(fit: Fit) -> Finding:
    found, moving, wrong = Finding(), fit.updates.moving, ~fit.agrees()
    why, slip = "Its updates fit no known rule, and none of the usual mistakes.", None
    if fit.sizes.kind == "constant" and fit.sizes.low.any() and wrong.any():
        found, slip = named(fit), fit.slip(wrong, fit.guess)
        share = int(100 * (~wrong[moving]).sum() / (moving | wrong).sum())
        why += f" The nearest is {found.rule}, which fits {share}% of them."
    return replace(found.unknown(why, slip), rule="", settled=moving.sum() >= PLENTY)


def _in_whole_numbers(u: Updates, precision: Precision) -> Finding | None:
    h = u.history
    if not (u.n and h.tables[0].shape and h.tables[0].first.dtype.kind == "i"):
        return None
    for alpha, gamma in product(h.fractions("alpha"), filter(None, h.fractions("gamma"))):
        for fit in (Fit.of(guess, u, precision).at(alpha) for guess in sound_guesses(u, gamma)):
            exact = u.old + alpha * fit.terms.errors[:, 0]
            near = (np.abs(exact - u.new) < 1 + 1e-9) & (np.abs(u.new) <= np.abs(exact) + 1e-9)
            if near[~u.final].all() and (wrong := ~fit.agrees()).sum() >= FEW:
                return named(fit).wrong("integer-table", fit.slip(wrong, fit.guess))
    return None


def _rewards(h: History) -> Iterator[Array]:
    """The world's, and then any that the script has made from them."""
    own = [each for each in h.called("reward") if np.isfinite(each).all()]
    own += [
        h.earned for each in h.variables.values() if np.allclose(each[~h.last], h.earned[~h.last])
    ]
    return iter({each.tobytes(): each for each in (h.R, *own)}.values())
