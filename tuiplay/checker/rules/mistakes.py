"""Naming a mistake: make the built-in commit each known one, and see which fits."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

from tuiplay.checker.rules.trials import TILES, Scenario, Trial
from tuiplay.engine.core.algorithm import Algorithm, built_in
from tuiplay.engine.core.loop import digest, move
from tuiplay.engine.storage import array

SAMPLE = 40
LONG_RUN = 4000
OTHER_RULES = {
    "q-learning": "max-for-next-action",
    "sarsa": "sample-for-max",
    "expected-sarsa": "mean-for-max",
}


def likely_cause(own: Algorithm, reference: Algorithm, scenario: Scenario) -> str:
    """Of the mistakes that explain the first difference, the one that explains most later ones."""
    trial, votes, first = Trial(own, reference, scenario), Counter[str](), list[str]()
    for count, _ in enumerate(
        islice(trial.differences(), 2 if reference.has("model") or reference.has("Q1") else SAMPLE)
    ):
        fitting = list(_fitting(trial))
        first = first if count else fitting
        votes.update(set(fitting))
    if first:
        return max(first, key=votes.__getitem__)
    undiscounted = replace(scenario, settings=scenario.settings | {"gamma": 1.0})
    if next(Trial(own, reference, undiscounted).differences(), None) is None:
        return "missing-gamma"
    return "out-of-bounds" if _leaves_bounds(own, reference, scenario) else "unknown"


def _fitting(trial: Trial) -> Iterator[str]:
    t, reference, before = trial.run.last, trial.reference, trial.before["Q"]
    every = range(before.shape[1])
    if t.terminated and trial.explained_by(replace(t, terminated=False, truncated=True), every):
        yield "past-the-end"
    if t.truncated and trial.explained_by(replace(t, terminated=True, truncated=False)):
        yield "time-out-as-end"
    if (t.terminated or t.truncated) and reference.has("window") and _skips_updates(trial):
        yield "lost-tail"
    if trial.explained_by(t, gamma=1.0):
        yield "missing-gamma"
    if trial.explained_by(t, alpha=1.0):
        yield "missing-alpha"
    trial.imitate(replace(t, terminated=False), 0)
    if looks_ahead := trial.looked_ahead:
        if trial.explained_by(t, [int(before[t.S2].argmax())]):
            yield "max-for-next-action"
        if trial.explained_by(t, every):
            yield "other-action"
    for name, cause in OTHER_RULES.items():
        if trial.explained_by(t, None if looks_ahead else every, built_in(name)):
            yield (
                "one-step-only" if any(map(reference.has, ("window", "traces", "model"))) else cause
            )


def _skips_updates(trial: Trial) -> bool:
    """Whether the user's rule moved fewer values than it should have, and no others."""
    trial.imitate(trial.run.last, max(trial.next_action, 0))
    due, made = (array(agent.Q) != trial.before["Q"] for agent in (trial.shadow, trial.run.agent))
    t = trial.run.last
    going_on = replace(t, truncated=False)
    fewer = bool((due & ~made).any() and not (made & ~due).any())
    return fewer or (t.truncated and trial.explained_by(going_on))


def _leaves_bounds(own: Algorithm, reference: Algorithm, scenario: Scenario) -> bool:
    """No discounted sum of this world's rewards lies outside these bounds."""
    gamma, rewards = scenario.settings["gamma"], [tile["reward"] for tile in TILES.values()]
    if gamma == 1:
        return False
    trial = Trial(own, reference, replace(scenario, steps=LONG_RUN))
    low, high = min(rewards) / (1 - gamma), max(rewards) / (1 - gamma)
    q = array(trial.run.agent.Q)
    for _ in range(LONG_RUN):
        with trial.own.blaming():
            move(trial.run)
            digest(trial.run, trial.own.learn)
        if not low <= q.min() <= q.max() <= high:
            return True
    return False
