"""Taking the greedy policies out of a batch, as its runs leave them."""

from typing import Any

import numpy as np

from tuiplay.engine.core.agent import Core
from tuiplay.engine.core.batch import Batch
from tuiplay.engine.envs.observations import Observations, Rows
from tuiplay.engine.envs.rollouts import Greedy
from tuiplay.engine.envs.stepped import rows_of
from tuiplay.engine.parts.values import StateValues
from tuiplay.engine.storage import Array, array
from tuiplay.experiments.judgement import judge, judge_stepped
from tuiplay.experiments.plans import Plan


class Policies:
    """Takes greedy policies from a batch. Those on the way are judged at once, to bound memory;
    the final ones only when someone asks."""

    def __init__(self, plan: Plan, first: int) -> None:
        self.plan, self.first, self.taken = plan, first, 0
        self.moments = -(-plan.length // (plan.evaluate_every or plan.length))
        self.final: list[tuple[Array, int]] = []
        self.judged: list[Array] = []

    def take(self, batch: Batch) -> None:
        left = batch.greedy
        count, left.rows = left.rows, 0
        marks = array(left.marks).reshape(len(left.phases), -1)[:count]
        packed, phases = np.packbits(marks, axis=1), array(left.phases)[:count]
        if len(left.arms):
            packed = np.stack([array(left.arms).reshape(len(left.phases), -1)[:count], marks], 1)
        runs, moments = np.divmod(self.taken + np.arange(count), self.moments)
        if batch.run.continuous:
            weights = array(left.weights).reshape(len(left.phases), -1)
            packed = np.column_stack([array(left.ages), weights])[:count]
        self.taken += count
        last = moments == self.moments - 1
        self.final += zip(packed[last], phases[last].tolist(), strict=True)
        if self.plan.evaluate_every and count:
            if batch.run.continuous:  # Only the steps since the last time pay for this one.
                packed[:, 0] //= moments + 1
            self.judged.append(judge(self.plan.setups[0], packed, phases, self.first + runs))

    def arrays(self) -> dict[str, Array]:
        if not self.final:
            return {}
        policies, phases = zip(*self.final, strict=True)
        found = {"policies": np.array(policies), "phases": np.array(phases)}
        if every := self.plan.evaluate_every:
            curves = np.concatenate(self.judged).reshape(len(self.final), self.moments, -1)
            found["judged"] = curves[:, : self.plan.length // every]
        return found


class DiscoveredPolicies:
    """In a world whose states are found on the way. Each run has a batch to itself and may have
    rows of its own, so this reads the agent itself, at each moment that the batch marks."""

    def __init__(self, plan: Plan, first: int) -> None:
        self.plan, self.first, self.moments, self.steps = plan, first, 1, 0
        self.judged: list[tuple[float, ...]] = []
        self.found: dict[str, Array] = {}

    def take(self, batch: Batch) -> None:
        plan, agent, rows = self.plan, batch.run.agent, rows_of(batch.run)
        q = array(agent.Q)[: rows.size]
        greedy = Greedy.of(q, rows) if batch.greedy.rows else None
        batch.greedy.rows = 0
        if greedy and plan.evaluate_every:
            steps, self.steps = agent.steps - self.steps, agent.steps
            self.judged.append(judge_stepped(plan.setups[0], greedy, steps, self.first))
        if not batch.done:
            return
        learned = array(agent.V)[: rows.size] if isinstance(agent, StateValues) else q
        batch.finals.overflowed[0] = not np.isfinite(learned).all()
        if greedy:
            self.found |= {"policies": _boxed((greedy, agent.steps)), "phases": np.zeros(1, int)}
        if self.first < plan.kept_runs("q"):
            tables = {"q": q.copy(), "v": _values(agent, rows)}
            if rows.ranges:
                self.found |= {name: values[None] for name, values in tables.items()}
            else:
                self.found["tables"] = _boxed((dict(rows), tables))

    def arrays(self) -> dict[str, Array]:
        if not self.judged:
            return self.found
        whole = self.judged[: self.plan.length // self.plan.evaluate_every]
        return self.found | {"judged": np.array([whole])}


def _values(agent: Core, rows: Rows) -> Array:
    values, seen = np.zeros(rows.size), list(rows.values())
    values[seen] = [agent.value(S) for S in seen]
    return values


def _boxed(thing: Any) -> Array:
    box = np.empty(1, object)
    box[0] = thing
    return box


def in_common(runs: Array, room: int, initial_q: float) -> tuple[Observations, dict[str, Array]]:
    """Run 0 keeps its rows, and what only later runs have seen comes after."""
    rows = Rows((), room * len(runs))
    places = [[rows[key] for key in seen] for seen, _ in runs]
    q = np.full((len(runs), rows.size, runs[0][1]["q"].shape[1]), initial_q)
    v = np.zeros(q.shape[:2])
    for k, (seen, tables) in enumerate(runs):
        own = list(seen.values())
        q[k, places[k]], v[k, places[k]] = tables["q"][own], tables["v"][own]
    return rows.listed(), {"q": q, "v": v}
