"""Checking a planner. Nothing in it is left to chance, so it is run beside each built-in one."""

from dataclasses import replace
from typing import Any

import numpy as np

from tuiplay.checker.verdict import Verdict
from tuiplay.engine.core.algorithm import Algorithm, built_in, built_ins
from tuiplay.rules.setup import Setup
from tuiplay.simulation.simulation import Simulation

TRIALS: list[tuple[str, dict[str, Any]]] = [
    ("gambler,goal=7,gamma=0.9", {"initial_q": 0.5}),
    ("frozen-lake,step_reward=-0.1,gamma=0.8", {"initial_q": -2, "backups": "synchronous"}),
]
STEPS = 300


def check_planner(own: Algorithm, against: str | None) -> Verdict:
    if against and own.plans != built_in(against).plans:
        planner, other = (own.name, against) if own.plans else (against, own.name)
        why = f"{planner} plans from the world's table: {other} learns by acting."
        return Verdict(own.name, passed=False, cause="unknown", explanation=f"Only {why}")
    rules = [built_in(against)] if against else [each for each in built_ins() if each.plans]
    return max((_beside(own, rule) for rule in rules), key=lambda verdict: verdict.steps)


def _beside(own: Algorithm, rule: Algorithm) -> Verdict:
    verdict = Verdict(own.name, passed=True, algorithm=rule.name)
    for world, settings in TRIALS:
        # Its own settings stand in for the built-in's, so that another default is no mistake.
        setup = Setup.of(world, rule, **settings).suited(own)
        shared = {k: v for k, v in vars(setup.settings).items() if k in rule.settings}
        theirs, ours = Simulation.of(setup), Simulation.of(Setup(setup.world, rule, shared))
        backups = vars(setup.settings).get("backups", "synchronous")
        for _ in range(STEPS):
            due, got = ours.step(), theirs.step()
            for S in np.flatnonzero(~np.isclose(theirs.v, ours.v, rtol=1e-9, atol=1e-12))[:1]:
                why = (
                    f"In {world} with {backups} backups, at step {ours.steps}, "
                    f"V[{S}] should become {ours.v[S]:.6g}, and became {theirs.v[S]:.6g}."
                )
                working = rule.explain(due.learned[0]) * bool(got.state == S)
                return replace(
                    verdict, passed=False, cause="unknown", explanation=why, notes=working
                )
            verdict = replace(verdict, steps=verdict.steps + 1)
    return verdict
