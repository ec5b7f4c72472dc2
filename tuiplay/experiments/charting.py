"""From results to the charts and labels that show them."""

import math
from collections.abc import Collection, Sequence

import numpy as np

from tuiplay.engine.settings import SETTINGS
from tuiplay.engine.storage import Array
from tuiplay.experiments.charts import Chart, RouteMap, Series, readable_range, setting_words
from tuiplay.experiments.plans import Plan
from tuiplay.experiments.results import Result
from tuiplay.simulation.setups import Setup, varied

MAX_MAPS = 4
MEASURE_WORDS = {
    "return": "return per episode",
    "final_return": "return, last 100 episodes",
    "steps": "steps per episode",
    "falls": "falls per episode",
    "greedy_success": "success of the final greedy policy",
    "greedy_return": "return of the final greedy policy",
}


def label_of(setup: Setup, names: Collection[str], *, brief: bool = False) -> str:
    """The algorithm, and those of the named settings that it uses.

    A `brief` label leaves out the algorithm if that is not among the names.
    """
    used = setup.in_effect
    words = [setting_words(name, used[name]) for name in names if name in used and name != "algo"]
    return ", ".join(
        words if brief and words and "algo" not in names else [setup.algorithm.title, *words]
    )


def swept_setting(setups: Sequence[Setup]) -> str | None:
    """The number that is best put on the x-axis: the one with most values, if it has three."""
    sizes = {}
    for name in varied(setups):
        values = {setup.in_effect[name] for setup in setups if name in setup.in_effect}
        if name != "seed" and all(isinstance(value, int | float) for value in values):
            sizes[name] = len(values)
    return max(sizes, key=sizes.__getitem__) if sizes and max(sizes.values()) > 2 else None


def require_chart(plan: Plan) -> None:
    if plan.keep == "summary" and not swept_setting(plan.setups):
        raise ValueError("there is nothing to plot: keep curves, or give a setting three values")


def chart_of(results: Sequence[Result]) -> Chart:
    require_chart(results[0].plan)
    if setting := swept_setting([each.setup for each in results]):
        return sweep_chart(results, setting, results[0].plan.measure)
    return curves_chart(results)


def _title(results: Sequence[Result]) -> str:
    worlds = list(dict.fromkeys(each.setup.world.title for each in results))
    runs = min(each.runs for each in results)
    sample = f"mean of {runs:,} runs, 95% bands" if runs > 1 else "one run"
    return f"{worlds[0] if len(worlds) == 1 else f'{len(worlds)} worlds'}: {sample}"


def curves_chart(results: Sequence[Result]) -> Chart:
    measure = results[0].plan.measure
    names, plan = varied([each.setup for each in results]), results[0].plan
    series, maps, starts = [], [], np.arange(0, plan.episodes, plan.bin)
    x = (starts + 1 + np.minimum(starts + plan.bin, plan.episodes)) / 2
    for colour, result in enumerate(results):
        if result.overflowed_runs:
            continue
        label, curve = label_of(result.setup, names), result.curve("plotted")
        band = (curve.mean - curve.margin, curve.mean + curve.margin) if plan.runs > 1 else None
        series.append(Series(label, x, curve.mean, colour, band=band))
        if plan.evaluate_every and measure == "return":
            name = f"{label}, greedy" + " (sampled)" * result.greedy_sampled
            greedy = result.evaluated_episodes, result.mean_greedy_returns
            series.append(Series(name, *greedy, colour, dashed=True))
        if len(results) <= MAX_MAPS and (grid := result.phase.grid):
            maps.append(RouteMap(route_title(result, names), grid, result.route.states, colour))
    y_label = MEASURE_WORDS[measure] + f", in bins of {plan.bin:,}" * (plan.bin > 1)
    y_range = readable_range(edge for each in series for edge in each.band or [each.y])
    return Chart(_title(results), "episode", y_label, tuple(series), y_range, maps=tuple(maps))


def route_title(result: Result, names: Collection[str]) -> str:
    world = result.setup.world
    one_start = f" from state {world.state_name(world.mdp.usual_start)}" * bool(
        world.mdp.start.max() < 1
    )
    return f"{label_of(result.setup, names)}, run 0{one_start}: {result.route.words}"


def grouped(results: Sequence[Result], setting: str) -> dict[str, list[Result]]:
    """The results that differ in `setting` alone, under their label."""
    names = [name for name in varied([each.setup for each in results]) if name != setting]
    groups: dict[str, list[Result]] = {}
    for result in results:
        groups.setdefault(label_of(result.setup, names), []).append(result)
    return groups


def sweep_chart(results: Sequence[Result], setting: str, measure: str) -> Chart:
    xs = [each.settings[setting] for each in results if each.settings.get(setting) is not None]
    series = []
    for colour, (label, group) in enumerate(grouped(results, setting).items()):
        points = [
            (x, *((math.nan, math.nan) if each.overflowed_runs else each.estimate(measure)))
            for each in group
            # An algorithm that ignores the setting is the same everywhere along it.
            for x in ([each.settings[setting]] if setting in each.settings else sorted(set(xs)))
        ]
        x, y, margin = np.array(sorted(points), float).reshape(-1, 3).T
        series.append(Series(label, x, y, colour, band=(y - margin, y + margin), points=True))
    y_label = MEASURE_WORDS[measure] + f", over {results[0].episodes:,}" * (
        measure != "final_return"
    )
    y_range = _without_outliers([each.y for each in series])
    return Chart(_title(results), SETTINGS[setting].label, y_label, tuple(series), y_range)


def _without_outliers(curves: list[Array]) -> tuple[float, float] | None:
    """Leave out points so far off that they would flatten the rest."""
    values = np.concatenate(curves)
    if len(values := values[np.isfinite(values)]) < 4:
        return None
    low, high = np.quantile(values, [0.25, 0.75])
    room = 3 * max(high - low, abs(np.median(values)))
    inside = (values >= low - room) & (values <= high + room)
    return None if inside.all() else (values[inside].min(), values[inside].max())
