"""What a finished batch of runs comes to: a score and a curve for each measure."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np

from tuiplay.engine.core.batch import Batch
from tuiplay.engine.features.linear import weights_of
from tuiplay.engine.probes.measure import each_reading
from tuiplay.engine.storage import Array, array
from tuiplay.experiments.pieces.episodes import FINAL_EPISODES, Episodes
from tuiplay.experiments.plans import Plan
from tuiplay.experiments.statistics import Moments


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


@np.errstate(over="ignore")  # Runs may have diverged.
def reduce_batch(plan: Plan, batch: Batch, episodes: Episodes, arrays: dict[str, Array]) -> Piece:
    world, run, finals = plan.setups[0].world, batch.run, batch.finals
    reduced = _by_episode(plan, batch, episodes) if run.by_episode else _by_step(plan, batch)
    scores, readings, per_episode, counts = reduced
    counts |= {"truncated": run.truncations, "overflowed": int(array(finals.overflowed).sum())}
    if (weights := weights_of(run.agent)) is not None:
        arrays["w"] = array(finals.w).reshape(-1, *weights.weights.shape)
    if not world.discovered:
        arrays["q"] = array(finals.q).reshape(-1, *world.mdp.available.shape)
        values = array(finals.v).reshape(-1, world.mdp.states)
        arrays["v"] = np.where(world.deciding, values, 0.0)
    if len(finals.behaviour):
        arrays["behaviour"] = array(finals.behaviour).reshape(1, *world.mdp.available.shape)
    if finals.with_R_bar:
        arrays["R_bar"] = array(finals.R_bar)
    if world.bandit:
        arrays["true_values"] = array(finals.arms).reshape(-1, world.mdp.actions)
    curves = {name: Moments.of(each) for name, each in readings.items() if plan.keep != "summary"}
    for name in plan.plotted * (plan.keep != "summary"):
        # Binned within each run, since that is the only way to get a bin's interval right.
        binned = Moments.of(plan.binned(readings[name])) if plan.bin > 1 else curves[name]
        curves[f"binned {name}"] = binned
    if plan.keeps_runs:
        arrays |= dict(zip(("returns", "lengths"), per_episode, strict=True))
        arrays |= {k: v for k, v in readings.items() if k in plan.measures or not run.by_episode}
    table = np.stack(scores, axis=1)
    return Piece(Tally(Moments.of(table), curves, counts), table, arrays)


Reduced = tuple[list[Array], dict[str, Array], list[Array], dict[str, int]]
"""The scores, each measure at each point of a curve, returns and lengths by episode, and counts."""


def _measure_scores(batch: Batch, means: list[Array], latest: list[Array]) -> Iterator[Array]:
    for each, mean, values in zip(each_reading(batch.run.measures), means, latest, strict=True):
        yield from (values[:, -1] if each.measure.CUMULATIVE else mean, values[:, -1])


def _by_episode(plan: Plan, batch: Batch, episodes: Episodes) -> Reduced:
    episodes.take(batch)
    returns, lengths, falls, *means = (each / plan.length for each in episodes.totals)
    for k, each in enumerate(each_reading(batch.run.measures)):
        means[k] /= lengths if each.measure.PER_STEP else 1
    scores = [returns, episodes.final[0].mean(axis=1), lengths, falls]
    scores += _measure_scores(batch, means, episodes.final[3:])
    kept = episodes.kept
    readings = dict(zip(("return", "length", *plan.measures), kept[:2] + kept[3:], strict=False))
    counts = {"steps": int(episodes.totals[1].sum()), "episodes": batch.count * plan.length}
    return scores, readings, kept[:2], counts


def _by_step(plan: Plan, batch: Batch) -> Reduced:
    """Only finished episodes count. Each run has its own number of them, so rows end in NaN."""
    ledger = batch.run.ledger
    columns = [array(each) for each in (ledger.returns, ledger.lengths, ledger.falls)]
    bounds, x = [0, *array(batch.finals.ends).tolist()], plan.x
    scores = np.full((4, batch.count), np.nan)
    latest, stuck = np.empty((2, batch.count, len(x))), 0
    padded = np.full((2, batch.count, np.diff(bounds).max() * (plan.keep == "runs")), np.nan)
    for k, (start, end) in enumerate(pairwise(bounds)):
        returns, lengths, falls = (column[start:end] for column in columns)
        if end > start:
            scores[:, k] = [
                each.mean() for each in (returns, returns[-FINAL_EPISODES:], lengths, falls)
            ]
            # Its figures leave out more than a tenth of its steps, in one unusually long episode.
            stuck += int(plan.length - lengths.sum() > max(plan.length / 10, 3 * lengths.mean()))
        finished = np.searchsorted(lengths.cumsum(), x, "right")
        latest[:, k] = [np.append(np.nan, each)[finished] for each in (returns, lengths)]
        if plan.keep == "runs":
            padded[:, k, : end - start] = returns, lengths
    read = [array(e.values).reshape(batch.count, -1) for e in each_reading(batch.run.measures)]
    measured = _measure_scores(batch, [each.mean(axis=1) for each in read], read)
    readings = dict(zip(("return", "length", *plan.measures), [*latest, *read], strict=True))
    counts = {"steps": batch.count * plan.length, "episodes": ledger.rows, "stuck": stuck}
    return [*scores, *measured], readings, list(padded), counts
