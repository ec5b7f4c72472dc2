"""A one-step update that is none of the guesses may still be a fixed sum of the usual terms.

Then it is known exactly what the script works out, and so whether that is sound.
"""

from dataclasses import replace
from itertools import combinations

import numpy as np

from tuiplay.checker.scripts.findings import COSTS, PLENTY, Finding
from tuiplay.checker.scripts.fitting import Fit
from tuiplay.checker.scripts.guesses import Guess, Part, sound_guesses
from tuiplay.checker.scripts.soundness import judge_sound, named
from tuiplay.checker.scripts.step_sizes import Precision
from tuiplay.checker.scripts.targets import at, best, worst
from tuiplay.checker.scripts.updates import Updates
from tuiplay.engine.storage import Array

OLD, REWARD, ONE = "Q(S, A)", "R", "1"
BEST, TAKEN, MEAN = "max Q(S′, ·)", "Q(S′, A′)", "mean Q(S′, ·)"
TERMS: dict[str, Part] = {
    OLD: lambda u: u.old,
    REWARD: lambda u: u.rewards[:, 0],
    BEST: lambda u: best(u.ahead),
    TAKEN: lambda u: np.where(u.A2 < 0, np.nan, at(u.ahead, u.A2)),
    MEAN: lambda u: np.nanmean(u.ahead, 1),
    ONE: lambda u: np.ones(len(u)),
    "Q(S′, A)": lambda u: at(u.ahead, u.A),
    "min Q(S′, ·)": lambda u: worst(u.ahead),
    "sum Q(S′, ·)": lambda u: np.nansum(u.ahead, 1),
    "argmax Q(S′, ·)": lambda u: u.ahead.argmax(1),
    "max Q(S, ·)": lambda u: best(u.here),
    "Q(S, A′)": lambda u: at(u.here, u.A2),
    "A′": lambda u: u.A2,
}


def judge_formula(u: Updates, precision: Precision, against: str | None) -> Finding | None:
    """None if there is no such sum, or if it might be meant."""
    if u.n != 1 or len(u.history.tables) > 1 or not (weights := _weights(u, precision)):
        return None
    alpha, sum_ = 1 - weights[OLD], _in_words(weights)
    onward = {name: weights[name] for name in (BEST, TAKEN, MEAN) if name in weights}
    strange = weights.keys() - {OLD, REWARD, ONE, *onward}
    alphas, gammas = (u.history.constants(name) for name in ("alpha", "gamma"))
    if not onward and not strange:
        return None
    gamma = float(f"{sum(onward.values()) / alpha:.5g}") if abs(alpha) > 1e-6 else np.inf
    within = not strange and 0 < alpha <= 1 + 1e-6 and 0 < gamma <= 1 and min(onward.values()) > 0
    if within and gamma in u.history.fractions("gamma") and weights[REWARD] > 0:
        fit = Fit.of(_as_guess(weights, onward, alpha, gamma), u, precision)
        found = judge_sound(against, fit) if not fit.misfits else None
        scaled = ONE in weights or not np.isclose(weights[REWARD], alpha)
        return (
            found.noting("It scales or shifts the world's rewards.") if found and scaled else found
        )
    if weights[REWARD] < 0 and "min Q(S′, ·)" in weights:
        return COSTS
    if within and not (alphas and gammas):
        return None
    rule = list(sound_guesses(u, min(1.0, *gammas[:1], gamma if gamma > 0 and not gammas else 1)))
    right, meant = rule[TAKEN in weights], min(1.0, abs((alphas or [weights[REWARD]])[0]))
    fit = Fit.of(right, u, precision).at(meant)
    words = f"Each new value is {sum_}."
    if (
        not strange
        and not (0 < alpha <= 1 + 1e-6 and 0 < gamma <= 1)
        and np.isclose(weights[REWARD], alpha)
    ):
        found = replace(named(fit), alpha=(round(alpha, 6),) * 2, gamma=gamma)
        return found.wrong("setting-out-of-range", fit.slip(~fit.agrees(), right), words)
    return named(fit).wrong("wrong-formula", fit.slip(~fit.agrees(), right), words)


def _weights(u: Updates, precision: Precision) -> dict[str, float] | None:
    """Of the fewest terms whose sum is each new value."""
    columns = {name: term(u) for name, term in TERMS.items()}
    rows = ~u.final & np.isfinite(list(columns.values())).all(0)
    if (rows & (u.old != u.new) & (u.ahead != 0).any(1)).sum() < PLENTY:
        return None
    # The values of a wrong rule may grow without bound, and would drown the small ones.
    size = 1 + np.abs(u.new[rows]) + np.abs(u.old[rows]) + np.nanmax(np.abs(u.ahead[rows]), 1)
    for count in (1, 2, 3):
        for chosen in combinations(list(TERMS)[2:], count):
            names = OLD, REWARD, *chosen
            terms = np.column_stack([columns[name][rows] / size for name in names])
            weights, _, rank, _ = np.linalg.lstsq(terms, u.new[rows] / size)
            misfit = np.abs(terms @ weights - u.new[rows] / size).max()
            if rank == len(names) and misfit < 100 * precision.relative + precision.absolute:
                return dict(zip(names, weights.tolist(), strict=True))
    return None


def _as_guess(
    weights: dict[str, float], onward: dict[str, float], alpha: float, gamma: float
) -> Guess:
    def earned(u: Updates) -> Array:
        return np.asarray((weights[REWARD] * u.rewards[:, 0] + weights.get(ONE, 0)) / alpha)

    def value(u: Updates) -> Array:
        return np.asarray(sum(w * TERMS[name](u) for name, w in onward.items()) / (alpha * gamma))

    rule = "sarsa" if TAKEN in onward else "expected-sarsa" if MEAN in onward else "q-learning"
    return Guess(rule, gamma, earned, value, detail="with a mixed target" * (len(onward) > 1))


def _in_words(weights: dict[str, float]) -> str:
    terms = (
        f"{w:.4g} × {name}".removesuffix(" × 1") for name, w in weights.items() if abs(w) > 1e-7
    )
    return " + ".join(terms).replace("+ -", "- ")
