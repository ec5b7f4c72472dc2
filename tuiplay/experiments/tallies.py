"""What a finished batch of runs comes to: a score and a curve for each measure."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from tuiplay.engine.core.batch import Batch
from tuiplay.engine.probes.measure import each_reading
from tuiplay.engine.storage import Array, array
from tuiplay.experiments.plans import Plan
from tuiplay.experiments.statistics import Moments

FINAL_EPISODES = 100


@dataclass(frozen=True)
class Tally:
    """What some runs of one setup add up to."""

    scores: Moments
    curves: dict[str, Moments]
    counts: dict[str, Any]

    def __add__(self, other: "Tally") -> "Tally":
        return Tally(
            self.scores + other.scores,
            {name: each + other.curves[name] for name, each in self.curves.items()},
            {name: each + other.counts[name] for name, each in self.counts.items()},
        )


@dataclass(frozen=True)
class Piece:
    tally: Tally
    scores: Array
    """(runs, Plan.scores), for pairing with other setups."""
    arrays: dict[str, Array]
    """A row for each of its first runs: as many as `Plan.kept_runs` asks for."""


def reduce_batch(plan: Plan, batch: Batch, arrays: dict[str, Array]) -> Piece:
    world, run = plan.setups[0].world, batch.run
    columns = run.ledger.returns, run.ledger.lengths, run.ledger.falls
    ledger = [array(column)[: run.ledger.rows] for column in columns]
    by_unit = _by_step if plan.unit == "step" else _by_pull if world.bandit else _by_episode
    scores, readings, (returns, lengths) = by_unit(plan, batch, *ledger)
    for name, each in zip(plan.measures, each_reading(run.measures), strict=True):
        values = readings[name] = array(each.values).reshape(batch.count, -1)
        scores += values[:, -1] if each.measure.CUMULATIVE else values.mean(axis=1), values[:, -1]
    counts = {
        "steps": int(ledger[1].sum()) if by_unit is _by_episode else batch.count * plan.length,
        "episodes": run.ledger.rows,
        "truncated": run.truncations,
        "overflowed": int(array(batch.overflowed).sum()),
    }
    if not world.stepped:
        arrays["q"] = array(batch.final_q).reshape(-1, *world.mdp.available.shape)
        values = array(batch.final_v).reshape(-1, world.mdp.states)
        arrays["v"] = np.where(world.deciding, values, 0.0)
    if world.bandit:
        arrays["true_values"] = array(batch.final_arms).reshape(-1, world.mdp.actions)
    curves = {name: Moments.of(each) for name, each in readings.items() if plan.keep != "summary"}
    for name in plan.plotted * (plan.keep != "summary"):
        # Binned within each run, since that is the only way to get a bin's interval right.
        binned = Moments.of(plan.binned(readings[name])) if plan.bin > 1 else curves[name]
        curves[f"binned {name}"] = binned
    if plan.keep == "runs":
        arrays |= {"returns": returns, "lengths": lengths}
        arrays |= {k: v for k, v in readings.items() if k in plan.measures or not run.by_episode}
    table = np.stack(scores, axis=1)
    return Piece(Tally(Moments.of(table), curves, counts), table, arrays)


Reduced = tuple[list[Array], dict[str, Array], list[Array]]
"""The usual scores, return and length at each point of a curve, and both for each episode."""


def _scores(returns: Array, lengths: Array, falls: Array) -> list[Array]:
    return [x.mean(axis=-1) for x in (returns, returns[..., -FINAL_EPISODES:], lengths, falls)]


def _by_episode(plan: Plan, batch: Batch, *columns: Array) -> Reduced:
    returns, lengths, falls = (column.reshape(batch.count, -1) for column in columns)
    readings = {"return": returns, "length": lengths}
    return _scores(returns, lengths, falls), readings, [returns, lengths]


def _by_pull(plan: Plan, batch: Batch, *columns: Array) -> Reduced:
    """Each episode is one step with no fall, so the rewards are all that need be gone through."""
    returns, ones = columns[0].reshape(batch.count, -1), np.ones((batch.count, 1), int)
    lengths = np.broadcast_to(ones[0], returns.shape)
    return (
        _scores(returns, ones, 0 * ones),
        {"return": returns, "length": lengths},
        [returns, lengths],
    )


def _by_step(plan: Plan, batch: Batch, *columns: Array) -> Reduced:
    """Only finished episodes count. Each run has its own number of them, so rows end in NaN."""
    bounds, x = [0, *array(batch.ends).tolist()], plan.x
    scores = np.full((4, batch.count), np.nan)
    latest = np.empty((2, batch.count, len(x)))
    padded = np.full((2, batch.count, np.diff(bounds).max() * (plan.keep == "runs")), np.nan)
    for k, (start, end) in enumerate(pairwise(bounds)):
        returns, lengths, falls = (column[start:end] for column in columns)
        if end > start:
            scores[:, k] = _scores(returns, lengths, falls)
        finished = np.searchsorted(lengths.cumsum(), x, "right")
        latest[:, k] = [np.append(np.nan, each)[finished] for each in (returns, lengths)]
        if plan.keep == "runs":
            padded[:, k, : end - start] = returns, lengths
    return list(scores), {"return": latest[0], "length": latest[1]}, list(padded)
