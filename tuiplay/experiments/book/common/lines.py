"""The lines that the book's figures are made of, one for each result or group of results."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

import numpy as np

from tuiplay.engine.storage import Array
from tuiplay.experiments.chart_data import Chart, Series
from tuiplay.experiments.result_charts import label_of, sweep_chart
from tuiplay.experiments.results import Result, Sweep
from tuiplay.experiments.statistics import Moments
from tuiplay.rules.rivals import varied

Lines = tuple[Series, ...]


def curves(
    sweep: Sweep, measure: str, shown: Callable[[Array], Array] = np.asarray, first: int = 1
) -> Lines:
    """The mean of a measure from its `first` reading on. `shown` changes its units."""
    found = []
    for colour, label, result in labelled(sweep):
        x, mean, margin = (each[first - 1 :] for each in result.measure(measure)[:3])
        band = shown(mean - margin), shown(mean + margin)
        found.append(Series(label, x, shown(mean), colour, band=band))
    return tuple(found)


def along(sweep: Sweep, setting: str, score: str) -> Lines:
    """A score against a setting, for each combination of the others."""
    return sweep_chart(sweep.results, setting, score).series if len(sweep) else ()


def percent(shares: Array) -> Array:
    return 100 * shares


def named(groups: Mapping[str, Lines]) -> Lines:
    """The lines of several sweeps, each under its own name and in its own colour."""
    numbered = enumerate(groups.items())
    return tuple(
        replace(each, label=name, colour=k) for k, (name, lines) in numbered for each in lines
    )


def close_up(chart: Chart, steps: int) -> Chart:
    """Its first points, where a spike one step wide would be lost among the rest."""
    lines = (
        replace(
            s, x=s.x[:steps], y=s.y[:steps], band=s.band and (s.band[0][:steps], s.band[1][:steps])
        )
        for s in chart.series
    )
    return replace(chart, title=f"The first {steps}", series=tuple(lines))


def reward_so_far(sweep: Sweep, steps: int) -> Lines:
    """Where only the goal pays, so that an episode's return arrives with its last step."""
    x, found = np.arange(0, steps + 1, 10), []
    for colour, label, result in labelled(sweep):
        totals = [
            np.concatenate([[0], returns.cumsum()])[np.searchsorted(lengths.cumsum(), x, "right")]
            for returns, lengths in zip(result.returns[: result.runs], result.lengths, strict=False)
        ]
        moments = Moments.of(np.array(totals))
        band = moments.mean - moments.margin, moments.mean + moments.margin
        found.append(Series(label, x, moments.mean, colour, band=band))
    return tuple(found)


def changes(sweep: Sweep) -> tuple[tuple[str, float], ...]:
    phases = (phase for result in sweep.results[:1] for phase in result.setup.world.phases[1:])
    return tuple(("the maze changes", phase.step) for phase in phases)


def labelled(sweep: Sweep) -> Iterator[tuple[int, str, Result]]:
    """Each result, after its colour and what tells it from the others."""
    names = varied([each.setup for each in sweep])
    return ((k, label_of(each.setup, names), each) for k, each in enumerate(sweep))
