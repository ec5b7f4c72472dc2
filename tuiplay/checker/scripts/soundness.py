"""What follows from a guess that accounts for a script's updates."""

import re
from dataclasses import replace
from itertools import chain

import numpy as np

from tuiplay.checker.scripts.endings import Endings
from tuiplay.checker.scripts.findings import COSTS, FEW, PLENTY, TOO_LITTLE, Finding, Slip
from tuiplay.checker.scripts.fitting import Fit
from tuiplay.checker.scripts.guesses import Guess, rarer_guesses, sound_guesses
from tuiplay.checker.scripts.returns import sound_returns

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


def named(fit: Fit) -> Finding:
    """The rule, or the one that was meant, and its settings."""
    guess, u = fit.guess.mended or fit.guess, fit.updates
    rule, algorithm = TITLES[guess.rule], guess.rule
    if u.n > 1:
        rule = f"{u.n}-step {rule}"
        algorithm = algorithm if algorithm == "tree-backup" else "n-step-sarsa"
    rule = " ".join(filter(None, (rule, guess.detail) if u.n else (guess.detail, rule)))
    steady = fit.sizes.kind == "constant"
    seen = fit.alphas[(fit.terms.clear() & u.judged & np.isfinite(fit.terms.errors[:, 0])) | steady]
    digits = 6 if fit.precision.near < 1e-4 else 3
    first, last = (float(f"{v:.{digits}g}") for v in (seen.max(initial=0), seen.min(initial=1)))
    by_visits = fit.sizes.kind == "visits"
    alpha = first, first if steady else last
    return Finding(
        algorithm=algorithm, rule=rule, alpha=alpha, by_visits=by_visits, gamma=guess.gamma
    )


def judge_mistaken(fit: Fit) -> Finding:
    guess, right, h = fit.guess, fit.guess.mended, fit.updates.history
    assert right and guess.cause
    wrong = fit.agrees() & ~fit.agrees(right)
    if (telling := max(fit.telling(), fit.telling(right))) < FEW or wrong.sum() < 3:
        return TOO_LITTLE
    if "the min" in guess.detail and h.R.min() >= 0:
        return COSTS
    if "reward alone" in guess.detail and re.search(r"copy\(|frozen_|target_q", h.source.text):
        return Finding().unknown("It seems to bootstrap from an earlier copy of its table.")
    if 0 in h.constants("gamma"):  # Not settled, since a sweep goes on to other values.
        return Finding(detail="With γ = 0, all the rules are alike.")
    found = named(fit).wrong(guess.cause, fit.slip(wrong, right), guess.detail)
    return replace(found, settled=telling >= PLENTY)


def judge_sound(against: str | None, fit: Fit, rival: Fit | None = None) -> Finding:
    """While it has only ever been greedy, SARSA and Q-learning are alike: `rival` fits too."""
    u, h = fit.updates, fit.updates.history
    if rival and rival.guess.rule == (against or "sarsa" * ("sarsa" in h.source.text.lower())):
        fit, rival = rival, fit
    if fit.telling() < FEW:
        return TOO_LITTLE
    found = replace(named(fit), passed=True, settled=fit.telling() >= PLENTY and not rival)
    if not np.array_equal(u.R, h.R):
        if u.n and np.allclose(u.R, h.earned):
            right = replace(fit.guess, earned=lambda some: fit.guess.earned(replace(some, R=h.R)))
            words = "It uses the episode's total so far, in place of the step's reward."
            return found.wrong("wrong-return", fit.slip(~fit.agrees(right), right), words)
        found = found.noting("It learns from rewards of its own, and not the world's.")
    found = replace(_as_named(fit, found), instead=_instead(fit, against))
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
    """Any α and γ are sound, unless the script says that it means others."""
    h, guess = fit.updates.history, fit.guess
    assert found.alpha
    alpha, gamma = found.alpha[0] * (found.alpha[0] == found.alpha[1]), guess.gamma
    gammas, alphas = ([v for v in h.constants(name) if 0 < v <= 1] for name in ("gamma", "alpha"))
    other_gamma = gammas and gamma not in gammas
    other_alpha = alpha and alphas and not np.isclose(alphas, alpha, rtol=0.01).any()
    if other_gamma and other_alpha and gamma in alphas and alpha in gammas:
        meant, right = fit.at(gamma), _with_gamma(fit, alpha)
        return found.wrong("swapped-settings", meant.slip(~meant.agrees(right), right))
    if other_gamma and gamma == 1:
        right, words = (
            _with_gamma(fit, gammas[0]),
            f"It sets γ to {gammas[0]:g}, but discounts by 1.",
        )
        return found.wrong("missing-gamma", fit.slip(~fit.agrees(right), right), words)
    if other_alpha and alpha == 1 and not any(np.nanmax(each) == 1 for each in h.own_alphas):
        meant = fit.at(alphas[0])
        return found.wrong("missing-alpha", meant.slip(~meant.agrees(), guess))
    if other_alpha:
        found = found.noting(f"It sets α to {alphas[0]:g}, but what it uses is {alpha:g}.")
    if other_gamma:
        found = found.noting(f"It sets γ to {gammas[0]:g}, but what it uses is {gamma:g}.")
    return found


def _with_gamma(fit: Fit, gamma: float) -> Guess:
    usual = list((sound_guesses if fit.updates.n else sound_returns)(fit.updates, gamma))
    alike = next((each for each in usual if each.detail == fit.guess.detail), usual[0])
    return replace(fit.guess, gamma=gamma, earned=alike.earned)
