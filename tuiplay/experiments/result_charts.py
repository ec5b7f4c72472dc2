"""From results to the charts and labels that show them."""

import math
from collections.abc import Collection, Sequence

import numpy as np

from tuiplay.engine.core.algorithm import setting_named
from tuiplay.engine.probes.measure import curve_name
from tuiplay.engine.storage import Array
from tuiplay.experiments.chart_data import Chart, RouteMap, Series, readable_range, setting_words
from tuiplay.experiments.plans import SCORES, Plan
from tuiplay.experiments.runs import Runs
from tuiplay.experiments.scores import probe_of, score_words
from tuiplay.experiments.statistics import Moments
from tuiplay.rules.rivals import varied
from tuiplay.rules.setup import Setup
from tuiplay.simulation.taxi import names_in

MAX_MAPS = 4


def label_of(setup: Setup, names: Collection[str], *, brief: bool = False) -> str:
    """The algorithm, and those of the named settings that it uses.

    A `brief` label leaves out the algorithm if that is not among the names.
    """
    used = setup.told
    words = [setting_words(name, used[name]) for name in names if name in used and name != "algo"]
    return ", ".join(
        words if brief and words and "algo" not in names else [setup.algorithm.title, *words]
    )


def swept_setting(setups: Sequence[Setup]) -> str | None:
    """The number that is best put on the x-axis: the one with most values, if it has three."""
    sizes = {}
    for name in varied(setups):
        values = {setup.told[name] for setup in setups if name in setup.told}
        if name != "seed" and all(type(value) in (int, float) for value in values):
            sizes[name] = len(values)
    return max(sizes, key=sizes.__getitem__) if sizes and max(sizes.values()) > 2 else None


def require_chart(plan: Plan, curves: bool = False) -> None:
    if plan.keep == "summary" and curves:
        raise ValueError("there are no curves to plot, since only a summary is kept")
    if plan.keep == "summary" and not swept_setting(plan.setups):
        raise ValueError("there is nothing to plot: keep curves, or give a setting three values")


def chart_of(results: Sequence[Runs], measure: str | None = None, curves: bool = False) -> Chart:
    require_chart(plan := results[0].plan, curves)
    measure = curve_name(measure or plan.score)
    if not curves and (setting := swept_setting([each.setup for each in results])):
        return sweep_chart(results, setting, measure)
    return curves_chart(results, measure)


def _whose(label: str, result: Runs, measure: str) -> str:
    """What is earned from starts of a rule's own must not be taken for what its policy earns."""
    earned = measure in (*SCORES, "length", "reward")
    return label + ", from random starts" * (earned and result.setup.algorithm.starts_elsewhere)


def _ceiling(measure: str) -> float:
    return 1 if probe_of(measure).SHARE or measure == "greedy_success" else math.inf


def _title(results: Sequence[Runs]) -> str:
    worlds = list(dict.fromkeys(each.setup.world.title for each in results))
    runs = min(each.runs for each in results)
    sample = f"mean of {runs:,} runs, 95% bands" if runs > 1 else "one run"
    return f"{worlds[0] if len(worlds) == 1 else f'{len(worlds)} worlds'}: {sample}"


def curves_chart(results: Sequence[Runs], measure: str) -> Chart:
    names, plan = varied([each.setup for each in results]), results[0].plan
    series, maps, x, name, width = [], [], plan.binned(plan.x), f"binned {measure}", plan.bin
    if measure not in plan.plotted:  # Binning it would have slowed the job.
        x, name, width = results[0].measure(measure).x, measure, 1
        for result in (each for each in results if each.lacks(measure)):
            result.setup.algorithm.require_acting(f"the {measure}")
    for colour, result in enumerate(results):
        if result.overflowed_runs:
            continue
        label, curve = label_of(result.setup, names), result.curve(name)
        series.append(
            Series(_whose(label, result, measure), x, curve.mean, colour, band=_band(curve))
        )
        if plan.evaluate_every and measure == "return":
            label += ", greedy" + " (sampled)" * result.greedy_sampled
            at, greedy = result.evaluated_episodes, Moments.of(result.greedy_returns)
            series.append(Series(label, at, greedy.mean, colour, dashed=True, band=_band(greedy)))
        mapped = len(results) <= MAX_MAPS and not result.setup.algorithm.follows
        if mapped and (grid := result.phase.grid):
            maps.append(RouteMap(route_title(result, names), grid, result.route.states, colour))
    y_label = score_words(measure, plan.noun)
    if plan.noun == "step" and measure in ("return", "length"):
        y_label = y_label.replace("per episode", "of the last finished episode")
    y_label += f", in bins of {width * plan.stride:,}" * (width > 1)
    edges = [edge for each in series for edge in each.band or [each.y]]
    y_range = readable_range(edges) if measure in ("return", "length", "reward") else None
    return Chart(
        _title(results),
        plan.noun,
        y_label,
        tuple(series),
        y_range,
        _while_moving(x, edges) if plan.sweeping and edges else None,
        maps=tuple(maps),
        log_x=plan.keep == "log",
        ceiling=_ceiling(measure),
    )


def _band(curve: Moments) -> tuple[Array, Array] | None:
    return (curve.mean - curve.margin, curve.mean + curve.margin) if curve.runs > 1 else None


def _while_moving(x: Array, curves: list[Array]) -> tuple[float, float] | None:
    """Planners are often done long before their budget is, and the rest is a flat line at 0."""
    highest = np.max(curves, axis=0)
    moving = x[highest > highest.max() / 1000]
    end = max(20 * x[0], 1.5 * moving.max(initial=0))
    return (0, end) if end < x[-1] else None


def route_title(result: Runs, names: Collection[str]) -> str:
    world = result.setup.world
    if world.mdp.start.max() < 1 and world.mdp.always_arrives:  # No one route stands for it.
        return f"{label_of(result.setup, names)}, run 0"
    start = names_in(world).state_name(world.mdp.usual_start)
    one_start = f" from state {start}" * bool(world.mdp.start.max() < 1)
    return f"{label_of(result.setup, names)}, run 0{one_start}: {result.route.words}"


def grouped(results: Sequence[Runs], setting: str) -> dict[str, list[Runs]]:
    """The results that differ in `setting` alone, under their label."""
    names = [name for name in varied([each.setup for each in results]) if name != setting]
    groups: dict[str, list[Runs]] = {}
    for result in results:
        groups.setdefault(label_of(result.setup, names), []).append(result)
    return groups


def sweep_chart(results: Sequence[Runs], setting: str, measure: str) -> Chart:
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
        series.append(
            Series(
                _whose(label, group[0], measure),
                x,
                y,
                colour,
                band=(y - margin, y + margin),
                points=True,
            )
        )
    plan, whole_run = results[0].plan, not measure.startswith(("final_", "greedy_"))
    y_label = score_words(measure, plan.noun) + f", over {plan.length:,} {plan.noun}s" * whole_run
    x_label = setting_named(setting, *(each.setup.algorithm for each in results)).label
    y_range = _without_outliers([each.y for each in series])
    return Chart(
        _title(results), x_label, y_label, tuple(series), y_range, ceiling=_ceiling(measure)
    )


def _without_outliers(curves: list[Array]) -> tuple[float, float] | None:
    """Leave out points so far off that they would flatten the rest."""
    values = np.concatenate(curves)
    if len(values := values[np.isfinite(values)]) < 4:
        return None
    low, high = np.quantile(values, [0.25, 0.75])
    room = 3 * max(high - low, abs(np.median(values)))
    inside = (values >= low - room) & (values <= high + room)
    return None if inside.all() else (values[inside].min(), values[inside].max())
