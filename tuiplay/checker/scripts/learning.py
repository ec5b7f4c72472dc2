"""Which rule a training follows, and whether it follows it soundly."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice, product

import numpy as np

from tuiplay.checker.scripts.endings import Endings
from tuiplay.checker.scripts.findings import FEW, PLENTY, TOO_LITTLE, Finding, Slip
from tuiplay.checker.scripts.fitting import Fit, Guesses, fits, nearest
from tuiplay.checker.scripts.guesses import mistaken_guesses, rarer_guesses, sound_guesses
from tuiplay.checker.scripts.history import History
from tuiplay.checker.scripts.returns import mistaken_returns, sound_returns
from tuiplay.checker.scripts.step_sizes import Precision, StepSizes
from tuiplay.checker.scripts.traces import Spread, judge_traces
from tuiplay.checker.scripts.updates import Updates, at_the_end, n_step, usual_delay
from tuiplay.engine.storage import Array

TITLES = {
    "sarsa": "SARSA",
    "q-learning": "Q-learning",
    "expected-sarsa": "Expected SARSA",
    "double-q": "Double Q-learning",
    "tree-backup": "tree backup",
    "monte-carlo": "Monte Carlo",
}
OTHER_TARGET = {
    "q-learning": "max-for-next-action",
    "sarsa": "sample-for-max",
    "expected-sarsa": "mean-for-max",
}
MORE_THAN_ITS_STEPS = Finding().unknown(
    "It changes values that no one-step, n-step, Monte Carlo or trace rule would, as planning and "
    "replay do. Such rules cannot be checked in a script."
)


def judge_learning(history: History, against: str | None) -> Finding:
    h, precision = history, Precision.of(history)
    if len(h.changed) < FEW:
        return TOO_LITTLE
    if (h.changed_at == h.end[h.changed_at]).all():
        found = _judge(_whole_episodes(h), precision, [sound_returns], mistaken_returns, against)
        # Rewards that come only at the end make a one-step rule look like this at first.
        one_step = _by_steps(h, 0, precision, against)
        return found if found.passed is not None or one_step is MORE_THAN_ITS_STEPS else one_step
    if (delay := usual_delay(h)) is not None:
        return _by_steps(h, delay, precision, against)
    spread = Spread(h, precision)
    if len(h.tables) > 1 or not (ways := spread.found()):
        return MORE_THAN_ITS_STEPS
    readings = (_normalised(n_step(h, R, 1)[0], ways[0].own) for R in _rewards(h))
    return judge_traces(spread, ways, _by_targets(list(readings), precision, None))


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
    readings = [u for u in readings if ((u.old != u.new) & (~u.final | (u.n == 0))).sum() > 2]
    if not readings:
        return TOO_LITTLE
    if found := _in_whole_numbers(readings[0], precision):
        return found
    for guesses in sound:
        each = (
            list(islice(fits(u, precision, guesses), 1 + (guesses is sound_guesses)))
            for u in readings
        )
        if findings := [_sound(against, *fitting) for fitting in each if fitting]:
            return max(findings, key=lambda found: (found.passed is True, found.passed is False))
    for fit in chain.from_iterable(fits(updates, precision, mistaken) for updates in readings):
        right, u = fit.guess.mended, fit.updates
        assert right and fit.guess.cause
        wrong = fit.agrees() & ~fit.agrees(right)
        if (telling := max(fit.telling(), fit.telling(right))) < FEW or wrong.sum() < 3:
            return TOO_LITTLE
        if "the min" in fit.guess.detail and u.R.min() >= 0:
            return Finding().unknown(
                "It seems to minimise costs, where the rules maximise rewards."
            )
        found = _named(fit).wrong(fit.guess.cause, fit.slip(wrong, right), fit.guess.detail)
        return replace(found, settled=telling >= PLENTY)
    return _unexplained(nearest(readings[0], precision, sound[0]))


def _sound(against: str | None, fit: Fit, rival: Fit | None = None) -> Finding:
    """While it has only ever been greedy, SARSA and Q-learning are alike: `rival` fits too."""
    u, h = fit.updates, fit.updates.history
    if rival and rival.guess.rule == (against or "sarsa" * ("sarsa" in h.source.text.lower())):
        fit, rival = rival, fit
    if fit.telling() < FEW:
        return TOO_LITTLE
    found = replace(_named(fit), passed=True, settled=fit.telling() >= PLENTY and not rival)
    if not np.array_equal(u.R, h.R):
        if np.allclose(u.R, _so_far(h.R, h)) and u.n:
            right = replace(fit.guess, earned=lambda some: fit.guess.earned(replace(some, R=h.R)))
            words = "It uses the episode's total so far, in place of the step's reward."
            return found.wrong("wrong-return", fit.slip(~fit.agrees(right), right), words)
        found = found.noting("It learns from rewards of its own, and not the world's.")
    found = _as_named(fit, found)
    found = replace(found, instead=_instead(fit, against))
    return Endings(fit).judge(found) if found.passed and u.n else found


def _instead(fit: Fit, against: str | None) -> tuple[str, Slip] | None:
    """Where the one-step rule that it follows departs from the one that it should."""
    u, rule, gamma = fit.updates, fit.guess.rule, fit.guess.gamma
    if u.n == 1 and against != rule and against in OTHER_TARGET and rule in OTHER_TARGET:
        usual = chain(sound_guesses(u, gamma), rarer_guesses(u, gamma))
        right = next((each for each in usual if each.rule == against), None)
        if right and (differs := ~fit.agrees(right) & ~u.final).any():
            return OTHER_TARGET[rule], fit.slip(differs, right)
    return None


def _as_named(fit: Fit, found: Finding) -> Finding:
    """α = 1 and γ = 1 are sound, unless the script says that it means other values."""
    u, h, guess = fit.updates, fit.updates.history, fit.guess
    gammas, alphas = ([v for v in h.constants(name) if 0 < v <= 1] for name in ("gamma", "alpha"))
    if guess.gamma == 1 and gammas and 1 not in gammas:
        meant = (sound_guesses if u.n else sound_returns)(u, gammas[0])
        right = next((g for g in meant if (g.rule, g.detail) == (guess.rule, guess.detail)), None)
        right = replace(
            guess, gamma=gammas[0], earned=(right or next(sound_guesses(u, gammas[0]))).earned
        )
        slip = fit.slip(~fit.agrees(right), right)
        return found.wrong(
            "missing-gamma", slip, f"It sets γ to {gammas[0]:g}, but does not use it."
        )
    if (
        found.alpha == (1, 1)
        and alphas
        and not any(np.nanmax(each) == 1 for each in h.called("alpha"))
    ):
        meant_size = np.full(len(u), alphas[0])
        mended = replace(fit, sizes=StepSizes("constant", meant_size, meant_size))
        return found.wrong("missing-alpha", mended.slip(~mended.agrees(), guess))
    assert found.alpha
    steady = found.alpha[0] if found.alpha[0] == found.alpha[1] else None
    for symbol, used, named in ("α", steady, alphas), ("γ", guess.gamma, gammas):
        if used and named and not np.isclose(named, used, rtol=0.01).any():
            found = found.noting(f"It sets {symbol} to {named[0]:g}, but what it uses is {used:g}.")
    return found


def _named(fit: Fit) -> Finding:
    guess, u = fit.guess.mended or fit.guess, fit.updates
    rule, algorithm = TITLES[guess.rule], guess.rule
    if u.n > 1:
        rule = f"{u.n}-step {rule}"
        algorithm = algorithm if algorithm == "tree-backup" else "n-step-sarsa"
    rule = " ".join(filter(None, (rule, guess.detail) if u.n else (guess.detail, rule)))
    seen = fit.alphas[
        fit.terms.clear() & (~u.final | (u.n == 0)) & np.isfinite(fit.terms.errors[:, 0])
    ]
    digits = 6 if fit.precision.near < 1e-4 else 3
    first, last = (
        float(f"{each:.{digits}g}") for each in (seen.max(initial=0), seen.min(initial=1))
    )
    return Finding(
        algorithm=algorithm,
        rule=rule,
        alpha=(first, last),
        by_visits=fit.sizes.kind == "visits",
        gamma=guess.gamma,
    )


def _unexplained(fit: Fit) -> Finding:
    u, found = fit.updates, Finding()
    moving, wrong = (u.old != u.new) & (~u.final | (u.n == 0)), ~fit.agrees()
    why = "Its updates fit no known rule, and none of the usual mistakes."
    if fit.sizes.kind != "constant" or not fit.sizes.low.any() or not wrong.any():
        return replace(found.unknown(why), settled=moving.sum() >= PLENTY)
    found = _named(fit)
    why += f" The nearest is {found.rule}, which fits {1 - wrong[moving].mean():.0%} of them."
    found = replace(found, rule="").unknown(why, fit.slip(wrong, fit.guess))
    return replace(found, settled=moving.sum() >= PLENTY)


def _in_whole_numbers(u: Updates, precision: Precision) -> Finding | None:
    h = u.history
    if not (u.n and h.tables[0].shape and h.tables[0].first.dtype.kind == "i"):
        return None
    for alpha, gamma in product(h.fractions("alpha"), filter(None, h.fractions("gamma"))):
        sizes = StepSizes("constant", *[np.full(len(u), alpha)] * 2)
        for fit in (Fit(guess, u, precision, sizes, 0) for guess in sound_guesses(u, gamma)):
            exact = u.old + alpha * fit.terms.errors[:, 0]
            near = (np.abs(exact - u.new) < 1 + 1e-9) & (np.abs(u.new) <= np.abs(exact) + 1e-9)
            if near[~u.final].all() and (wrong := ~fit.agrees()).sum() >= FEW:
                found = replace(_named(fit), alpha=(alpha, alpha))
                return found.wrong("integer-table", fit.slip(wrong, fit.guess))
    return None


def _rewards(h: History) -> Iterator[Array]:
    """The world's, and then any that the script has made from them."""
    own = (each for each in h.called("reward") if np.isfinite(each).all())
    return iter({each.tobytes(): each for each in (h.R, *own)}.values())


def _so_far(R: Array, h: History) -> Array:
    total = np.cumsum(R)
    return np.asarray(total - (total - R)[h.begin])


def _normalised(u: Updates, own: Array) -> Updates:
    """As they would be if each step's own trace were 1."""
    u = u.some(np.isfinite(own[u.step]))
    return replace(u, new=u.old + (u.new - u.old) / own[u.step])
