"""The charts of live learners."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from tuiplay.engine.storage import Array
from tuiplay.experiments.chart_data import Chart, Series, readable_range, setting_words, smoothed
from tuiplay.render import words
from tuiplay.simulation.curve import Curve
from tuiplay.simulation.frame import Frame
from tuiplay.simulation.truth import Truth

ZOOMED = 200
COLUMNS = {"return": "returns", "steps": "steps"}


def window_for(points: int) -> int:
    return max(1, min(50, points // 16))


def smooth(
    curve: Curve, measure: str, latest: int | None = None, expected: int = 0
) -> tuple[Array, Array, int]:
    """x, y, and how many episodes each y is the mean of."""
    x, y = curve.series(COLUMNS[measure], latest=latest)
    window = window_for(max(len(y), expected // curve.stride))
    return x, smoothed(y, window), window * (1 if latest else curve.stride)


def change_words(changed: Mapping[str, Any]) -> str:
    named = (("edit" if k == "world" else setting_words(k, v)) for k, v in changed.items())
    return ", ".join(named)


def marks_of(frames: Sequence[Frame]) -> tuple[tuple[str, float], ...]:
    """One mark for each episode with changes, which names the last value of each."""
    by_episode: dict[int, dict[str, Any]] = {}
    for frame in frames:
        for _, episode, changed in frame.history:
            by_episode.setdefault(episode, {}).update(changed)
    return tuple((change_words(c), episode) for episode, c in list(by_episode.items())[-40:])


def levels_of(
    truth: Truth | None, measure: str, brief: bool = False
) -> tuple[tuple[str, float], ...]:
    """Like the curve, they are undiscounted and within the step limit."""
    best = "best policy" if measure == "steps" else "best return"
    names = ("best", "at ε") if brief else (best, f"{best} at ε")
    levels: dict[float, str] = {}
    for name, bound in zip(names, (truth.optimum, truth.exploring) if truth else (), strict=False):
        if (level := bound.steps if measure == "steps" else bound.total) is not None:
            levels.setdefault(round(level, 6), f"{name} {words.value(level)}")
    return tuple((label, level) for level, label in levels.items())


def learning_chart(
    frame: Frame, truth: Truth | None, measure: str, zoomed: bool, narrow: bool = False
) -> tuple[Chart, Series | None]:
    """The chart, and the falls to go under it."""
    curve, latest = frame.curve, ZOOMED if zoomed else None
    x, y, window = smooth(curve, measure, latest)
    series = [Series("exploring", x, y)]
    end = max(20, curve.episodes)
    if frame.ghost:
        series.append(Series("", *smooth(frame.ghost, measure)[:2], faint=True))
        end = end if zoomed else max(end, frame.ghost.episodes)
    levels = levels_of(truth, measure, narrow)
    # A greedy policy that loops is thousands below the rest, and must not set the scale.
    y_range = readable_range([each.y for each in series], [level for _, level in levels])
    if truth and truth.greedy is not None:
        episodes, _, returns, steps = truth.greedy[truth.greedy[:, 0] <= curve.episodes].T
        y = steps if measure == "steps" else returns
        series.append(Series("greedy", episodes, y, 1, dashed=True, joined=False))
    chart = Chart(
        _title(measure, window),
        "episode",
        "",
        tuple(series),
        y_range,
        (max(0, end - ZOOMED) if zoomed else 0, end),
        levels,
        marks_of([frame]),
    )
    if not curve.episodes:
        chart = replace(chart, title="The first episode is under way", series=())
    falls = Series("falls", *curve.series("falls", latest=latest))
    return chart, falls if frame.phase.mdp.fell.any() else None


def race_chart(
    frames: Sequence[Frame], bands: Sequence[tuple[Array, ...]], seeds: int, until: int
) -> Chart:
    measure, series, window = frames[0].setup.world.curve, [], 1
    for colour, (x, mean, low, high) in enumerate(bands):
        series.append(Series("", x, mean, colour, dashed=True, band=(low, high)))
    for colour, frame in enumerate(frames):
        x, y, window = smooth(frame.curve, measure, expected=until)
        series.append(Series("", x, y, colour))
    title = _title(measure, window) + f" · ┄ {seeds:,} seeds, 80% band" * bool(bands)
    end = max(20, until, *(int(each.x[-1]) for each in series if len(each.x)))
    edges = [edge for each in series for edge in each.band or ()]
    y_range = readable_range([*(each.y for each in series), *edges])
    return Chart(title, "episode", "", tuple(series), y_range, (0, end), marks=marks_of(frames))


def _title(measure: str, window: int) -> str:
    return measure.capitalize() + f", mean of {words.tally(window, 5)}" * (window > 1)
