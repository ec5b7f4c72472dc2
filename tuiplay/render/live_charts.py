"""The charts of live learners."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from tuiplay.engine.probes import measures
from tuiplay.engine.storage import Array
from tuiplay.engine.world import World
from tuiplay.experiments.chart_data import Chart, Series, readable_range, setting_words, smoothed
from tuiplay.experiments.scores import probe_of
from tuiplay.render import words
from tuiplay.render.canvas import Canvas
from tuiplay.rules.fit import has_endings
from tuiplay.rules.rivals import episode_word
from tuiplay.simulation.curve import Curve
from tuiplay.simulation.frame import Frame
from tuiplay.simulation.truth import Truth

ZOOMED = 200
COLUMNS = {"return": "returns", "steps": "steps"}
MEASURES = (*COLUMNS, *measures.NAMES)


class Reading(NamedTuple):
    """A measure of one learner, as far as it is known."""

    measure: str
    curve: Curve
    ghost: Curve | None = None
    refusal: str = ""
    done: float = 1.0


def measures_in(world: World) -> tuple[str, ...]:
    """A bandit's episode is one step, and its return is the reward."""
    return tuple(each for each in MEASURES if not (world.bandit and each in ("steps", "reward")))


def plain_reading(frame: Frame, measure: str | None = None) -> Reading:
    if frame.setup.algorithm.plans and measure in COLUMNS:
        lacks = "return" if measure == "return" else "episodes"
        return Reading(
            measure, Curve(), refusal=f"a planner takes no actions, so it has no {lacks}"
        )
    return Reading(measure or frame.setup.world.curve, frame.curve, frame.ghost)


def draw_refusal(canvas: Canvas, reading: Reading) -> None:
    title, why = _title([reading], 1), reading.refusal
    inside = canvas.frame(title, [("y next", canvas.palette.dim)])
    inside.inset().paragraph(0, f"No figure: {why}.", canvas.palette.text)


def window_for(points: int) -> int:
    return max(1, min(50, points // 16))


def smooth(
    curve: Curve,
    measure: str,
    by_steps: bool,
    latest: int | None = None,
    expected: int = 0,
    exact: bool = False,
) -> tuple[Array, Array, int]:
    """x, y, and how many episodes each y is the mean of."""
    x, y = curve.series(COLUMNS.get(measure, "discounted"), latest=latest, by_steps=by_steps)
    if measure == "steps":  # What has no return was no whole episode, and has no length either.
        y[np.isnan(curve.series("returns", latest=latest)[1])] = np.nan
    points = 0 if exact or probe_of(measure).CUMULATIVE else max(len(y), expected // curve.stride)
    window, known = window_for(points), np.isfinite(y)
    y[known], y[~known] = smoothed(y[known], window), np.inf  # That is drawn as a gap.
    return x, y, window * (1 if latest else curve.stride)


def change_words(changed: Mapping[str, Any]) -> str:
    named = (("edit" if k == "world" else setting_words(k, v)) for k, v in changed.items())
    return ", ".join(named)


def marks_of(frames: Sequence[Frame], by_steps: bool) -> tuple[tuple[str, float], ...]:
    """One mark for each episode or step with changes, which names the last value of each."""
    found: dict[int, dict[str, Any]] = {}
    for frame in frames:
        for step, episode, changed in frame.history:
            found.setdefault(step if by_steps else episode, {}).update(changed)
    return tuple((change_words(changed), x) for x, changed in list(found.items())[-40:])


def levels_of(
    truth: Truth | None, measure: str, brief: bool = False
) -> tuple[tuple[str, float], ...]:
    """Like the curve, they are undiscounted and within the step limit."""
    best = "best policy" if measure == "steps" else "best return"
    names = ("best", "at ε") if brief else (best, f"{best} at ε")
    if truth and (world := truth.setup.world).bandit and not (brief and not world.drifts):
        names = ("best now", "at ε") if world.drifts else ("best arm", "best at ε")
    if truth and truth.setup.blind and not brief:
        names = "features' best", "best at ε"
    levels: dict[float, str] = {}
    for name, bound in zip(names, (truth.optimum, truth.exploring) if truth else (), strict=False):
        if (level := bound.steps if measure == "steps" else bound.total) is not None:
            levels.setdefault(round(level, 6), f"{name} {words.value(level)}")
    return tuple((label, level) for level, label in levels.items())


def learning_chart(
    frame: Frame, truth: Truth | None, reading: Reading, by_steps: bool, zoomed: bool, narrow: bool
) -> tuple[Chart, Series | None]:
    """The chart, and the falls to go under it."""
    curve, measure, latest = frame.curve, reading.measure, ZOOMED if zoomed else None
    plans = frame.setup.algorithm.plans
    x, y, window = smooth(reading.curve, measure, by_steps, latest, exact=plans)
    fits = (
        truth.fits if truth and truth.setup is frame.setup and measure == "weighted_error" else {}
    )
    truth = truth if measure in COLUMNS and not plans else None
    how = "from random starts" if frame.setup.algorithm.starts_elsewhere else "exploring"
    how = "learning" if frame.setup.world.box and frame.uniform_epsilon == 0 else how
    if frame.setup.algorithm.follows:
        how = "following π" if frame.on_policy else "following b"
    series = [Series(how * (measure in COLUMNS and not plans), x, y)]
    if reading.ghost:
        series.append(
            Series("", *smooth(reading.ghost, measure, by_steps, exact=plans)[:2], faint=True)
        )
    now = frame.steps if by_steps else curve.episodes
    end, start = max(20, now), 0.0
    if zoomed and curve.episodes > ZOOMED:
        start = curve.series("steps", latest=ZOOMED + 1, by_steps=by_steps)[0][0]
    elif frame.ghost and not zoomed:
        end = max(end, round(frame.ghost.total("steps")) if by_steps else frame.ghost.episodes)
    levels = levels_of(truth, measure, narrow) or tuple((k, fit.error) for k, fit in fits.items())
    # A greedy policy that loops is thousands below the rest, and must not set the scale.
    y_range = _range(measure, [each.y for each in series], [level for _, level in levels])
    by_chance = frame.setup.blind and frame.own_policy  # Its greedy policy is beside the point.
    if truth and not by_chance and truth.greedy is not None and not frame.setup.world.drifts:
        x, y = truth.greedy[:, 4 * by_steps], truth.greedy[:, 3 if measure == "steps" else 2]
        name = "greedy" + ", sampled" * frame.setup.world.stepped
        series.append(Series(name, x[x <= now], y[x <= now], 1, dashed=True, joined=False))
    chart = _chart([frame], [reading], by_steps, window, series)
    chart = replace(chart, y_range=y_range, x_range=(start, end), levels=levels)
    if not curve.episodes:
        waiting = "The first episode is under way" if measure in COLUMNS else chart.title
        waiting += f", once {'a sweep' if plans else 'an episode'} ends" * measure.endswith("error")
        waiting = "No pulls yet" if frame.setup.world.bandit else waiting
        chart = replace(chart, title=waiting, series=())
    falls = Series("falls", *curve.series("falls", latest=latest, by_steps=by_steps))
    return chart, falls if frame.phase.mdp.has_falls and not plans else None


def race_chart(
    frames: Sequence[Frame],
    readings: Sequence[Reading],
    by_steps: bool = False,
    bands: Sequence[tuple[Array, ...]] = (),
    seeds: int = 0,
    until: int = 0,
) -> Chart:
    measure, series, window = readings[0].measure, [], 1
    for colour, (x, mean, low, high) in enumerate(bands):
        series.append(Series("", x, mean, colour, dashed=True, band=(low, high)))
    for colour, (frame, reading) in enumerate(zip(frames, readings, strict=True)):
        x, y, its = smooth(
            reading.curve, measure, by_steps, None, until, frame.setup.algorithm.plans
        )
        window = max(window, its)
        series.append(Series("no figure" * bool(reading.refusal), x, y, colour))
    ends = [frame.steps if by_steps else max(until, frame.curve.episodes) for frame in frames]
    end = max(20, *ends, *(int(band[0][-1]) for band in bands))
    edges = [edge for each in series for edge in each.band or ()]
    y_range = _range(measure, [*(each.y for each in series), *edges])
    chart = _chart(frames, readings, by_steps, window, series)
    title = chart.title + f" · ┄ {seeds:,} seeds, 80% band" * bool(bands)
    return replace(chart, title=title, y_range=y_range, x_range=(0, end))


def _range(
    measure: str, curves: list[Array], levels: Sequence[float] = ()
) -> tuple[float, float] | None:
    """Only rewards and lengths begin so far off that they would flatten the rest."""
    if measure not in (*COLUMNS, "reward"):
        return None
    low, high = readable_range(curves, levels)
    if measure != "steps":  # A curve that has only just taken off must not lose its best part.
        later = np.concatenate([each[len(each) // 4 :] for each in curves])
        high = later[np.isfinite(later)].max(initial=high)
    return low, float(high)


def _chart(
    frames: Sequence[Frame],
    readings: Sequence[Reading],
    by_steps: bool,
    window: int,
    series: list[Series],
) -> Chart:
    unit = "step" if by_steps else episode_word([frame.setup for frame in frames])
    marks = marks_of(frames, by_steps)
    ceiling = 1 if probe_of(readings[0].measure).SHARE else np.inf
    title, limits = _title(readings, window), {each.settings.max_steps for each in frames}
    if frames[0].setup.world.bandit:
        unit, title = "pull", title.replace("Return", "Reward")
    elif len(limits) == 1 and not has_endings(frames[0].setup.world):
        title = title.replace("Return", f"Return of {words.counted(limits.pop(), 'step')}")
    return Chart(title, unit, "", tuple(series), marks=marks, ceiling=ceiling)


def _title(readings: Sequence[Reading], window: int) -> str:
    measure, done = readings[0].measure, min(each.done for each in readings)
    name = measure if measure in COLUMNS else probe_of(measure).WORDS
    mean = f", mean of {words.tally(window, 5)}" * (window > 1)
    return words.capital(name) + (f" · replayed {words.percent(done)}" if done < 1 else mean)
