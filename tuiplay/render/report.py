"""What the command line prints for people: tables, routes and charts."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from rich.console import RenderableType
from rich.table import Column, Table
from rich.text import Text

from tuiplay.engine.core.settings import FOLLOW
from tuiplay.engine.envs.stepped import listing
from tuiplay.engine.world import MAX_LIVE_STATES, World
from tuiplay.experiments.chart_data import Chart
from tuiplay.experiments.episodes import FINAL_EPISODES
from tuiplay.experiments.figures import Reproduction
from tuiplay.experiments.judgement import JUDGED, MAX_EXACT_STATES, SAMPLED_EPISODES
from tuiplay.experiments.plans import SCORES, Plan
from tuiplay.experiments.result_charts import MAX_MAPS, chart_of, label_of, route_title
from tuiplay.experiments.results import Result, Sweep
from tuiplay.experiments.scores import probe_of, score_words
from tuiplay.experiments.statistics import Estimate
from tuiplay.render import words
from tuiplay.render.advice import advice_for
from tuiplay.render.canvas import Canvas
from tuiplay.render.grid.cells import Cells
from tuiplay.render.grid.terrain import draw_world
from tuiplay.render.layer import Layer
from tuiplay.render.legend import draw_legend
from tuiplay.render.palette import TERMINAL
from tuiplay.render.pictures import draw_picture, room_for
from tuiplay.render.plot import plot
from tuiplay.render.sheets import printed
from tuiplay.render.subject import Still, Subject
from tuiplay.render.table import draw_table
from tuiplay.render.views import exact_layer, given_layer
from tuiplay.rules.fit import has_endings
from tuiplay.rules.setup import varied
from tuiplay.simulation.exact import TIE
from tuiplay.simulation.truth import best_success, exact_for, falls_short, given_answer

MAX_WIDTH = 120
MAX_LINES = 42
SETTLED = 0.0001
MAX_ROWS, BEST_ROWS = 1000, 20


def estimate_words(estimate: Estimate) -> str:
    mean, margin = estimate
    if math.isnan(margin):
        return words.value(mean)
    margin *= margin > 1e-12 * abs(mean)  # Runs that agree differ by rounding alone.
    decimals = min(4, max(int(margin < 10), -math.floor(math.log10(margin)))) if margin else 1
    return f"{words.number(mean, decimals)} ± {words.number(margin, decimals)}"


def score_of(result: Result, measure: str) -> str:
    return "overflowed" if result.overflowed_runs else estimate_words(result.estimate(measure))


def summary(results: Sequence[Result]) -> Iterator[RenderableType]:
    first, names = results[0], varied([each.setup for each in results])
    common = {k: v for each in results for k, v in each.settings.items() if k not in names}
    sizes = (
        f"{words.counted(first.runs, 'run')} of {words.counted(first.plan.length, first.plan.noun)}"
    )
    yield Text(sizes + "; ± is a 95% interval" * (first.runs > 1), "bold")
    yield Text(_settings_words(common), "dim")
    if len(results) > MAX_ROWS:
        measure = first.plan.measure
        yield Text(
            f"The best {BEST_ROWS} of {len(results):,} by {score_words(measure)}; "
            "--out and --json have all."
        )
        results = Sweep(tuple(results), None).ranked(measure)[:BEST_ROWS]
    following = all(each.setup.algorithm.follows for each in results)
    if all(each.setup.world.bandit for each in results) and not following:
        yield from _for_bandits(results, names)
        return
    by_steps = all(each.setup.world.curve == "steps" for each in results)
    table = Table("", box=None, pad_edge=False, header_style="bold")
    last = FINAL_EPISODES if first.plan.unit == "step" else min(FINAL_EPISODES, first.episodes)
    late = "steps" if by_steps else f"last {last}"
    headings = ["mean return", late, "falls/ep.", "greedy\nsuccess", "greedy\nreturn"]
    if following:
        headings[1:] = "steps", "start's V,\nrun 0", "its true\nvalue"
    if planning := all(each.setup.algorithm.plans for each in results):
        small = f"{'error' if _shrinking(first.plan) == 'error' else 'Δ'} < {SETTLED:g}"
        headings[:3] = "start's V", "its true\nvalue", f"{small}\nfrom {first.plan.noun}"
    for heading in headings:
        table.add_column(heading, justify="right", overflow="fold")
    table.columns[0].overflow = "fold"
    for result in results:
        figures = (
            ["overflowed", "", "", "", ""]
            if result.overflowed_runs
            else [
                estimate_words(result.estimate()),
                estimate_words(result.estimate("steps" if by_steps else "final_return")),
                words.number(result.estimate("falls").mean, 3),
                words.percent(result.estimate("greedy_success").mean),
                estimate_words(result.estimate("greedy_return")),
            ]
        )
        if following:
            figures[1:] = [""] * 3 if result.overflowed_runs else _of_a_prediction(result)
        if not (following or result.overflowed_runs or _can_succeed_or_fail(result.setup.world)):
            figures[3] = "–"
        if planning and not result.overflowed_runs:
            figures[:3] = _of_a_plan(result)
        table.add_row(*map(Text, (label_of(result.setup, names, brief=True), *figures)))
    yield from ("", table)
    yield from () if following else _about_greedy(results, names)
    for title in dict.fromkeys(r.setup.algorithm.title for r in results if _starts_elsewhere(r)):
        yield Text(f"{title} picks its own starts, so only the greedy return is its policy's.")
    yield from _measures(results, names)
    truncated = [each for each in results if each.truncated_episodes]
    for group in [truncated] if len(truncated) > MAX_MAPS else [[each] for each in truncated]:
        who = f"{len(group)} combinations" if group[1:] else label_of(group[0].setup, names)
        limits = sorted({each.setup.settings.max_steps for each in group})
        yield Text(
            f"{who}: {sum(each.truncated_episodes for each in group):,} of "
            f"{sum(each.tally.counts['episodes'] for each in group):,} episodes were truncated "
            f"{'by the environment, or ' * any(each.setup.world.stepped for each in group)}at "
            f"{' or '.join(f'{limit:,}' for limit in limits)} steps."
        )


def _can_succeed_or_fail(world: World) -> bool:
    return world.stepped or (has_endings(world) and not world.mdp.always_arrives)


def _starts_elsewhere(result: Result) -> bool:
    return result.setup.algorithm.starts_elsewhere


def _of_a_prediction(result: Result) -> list[str]:
    start = ["–", "–"] if result.setup.world.stepped else _of_the_start(result)
    return [estimate_words(result.estimate("steps")), *start]


def _of_the_start(result: Result) -> list[str]:
    mdp, true = result.phase.mdp, None
    if mdp.states <= MAX_LIVE_STATES:
        true = exact_for(result.setup, mdp, result.setup.settings.gamma)
    values = float(mdp.start @ result.first("v")), getattr(true, "start_value", None)
    return [*map(words.value, values)]


def _shrinking(plan: Plan) -> str:
    """The measure by which a planner is seen to settle, if it has a curve of one."""
    kept = plan.measures * (plan.keep != "summary")
    return next((name for name in ("error", "value_change") if name in kept), "")


def _of_a_plan(result: Result) -> list[str]:
    if not (name := _shrinking(result.plan)):
        return [*_of_the_start(result), "–"]
    x, values = result.measure(name)[:2]
    # From the end, and not from the last reading alone: a sweep that improves π moves no value.
    settled = max(np.flatnonzero(~(values < SETTLED)), default=-1) + 1
    enough = settled < len(x) - (name != "error")
    return [*_of_the_start(result), f"{x[settled]:,}" if enough else "not yet"]


def _for_bandits(results: Sequence[Result], names: Sequence[str]) -> Iterator[RenderableType]:
    first = results[0]
    headings = {
        "return": "mean reward",
        "final_return": f"last {min(FINAL_EPISODES, first.episodes)}",
    }
    headings["greedy_return"] = "greedy arm"
    columns = (Column(heading, justify="right", overflow="fold") for heading in headings.values())
    table = Table(Column(overflow="fold"), *columns, box=None, pad_edge=False)
    for result in results:
        figures = (score_of(result, name) for name in headings)
        table.add_row(*map(Text, (label_of(result.setup, names, brief=True), *figures)))
    whose = f"the first {first.judged_runs} runs" if first.judged_runs < first.runs else "each run"
    yield from ("", table)
    yield Text(f"Greedy arm: the true value of the arm ranked first at the end of {whose}.", "dim")
    yield from _measures(results, names)


def _measures(results: Sequence[Result], names: Sequence[str]) -> Iterator[RenderableType]:
    """A table of the measures that were asked for."""
    asked = results[0].plan.measures
    headings = {name: name if probe_of(name).CUMULATIVE else f"mean {name}" for name in asked}
    headings |= {"final_error": "final error"} if "error" in asked else {}
    table = Table(
        "", *(Column(h, justify="right") for h in headings.values()), box=None, pad_edge=False
    )
    for result in results:
        figures = (estimate_words(result.estimate(name)) for name in headings)
        table.add_row(*map(Text, (label_of(result.setup, names, brief=True), *figures)))
    yield from ("", table) if asked else ()


def _about_greedy(results: Sequence[Result], names: Sequence[str]) -> Iterator[Text]:
    """What the greedy figures are, and why any is poor."""
    first, sound = results[0], [each for each in results if not each.overflowed_runs]
    limits = " or ".join(f"{k:,}" for k in sorted({r.setup.settings.max_steps for r in results}))
    whose = (
        f"the first {first.judged_runs} runs'" if first.judged_runs < first.runs else "each run's"
    )
    sampled = [each.greedy_sampled for each in results]
    stepped = [each.setup.world.stepped for each in results]
    how = f"sampled from {SAMPLED_EPISODES} episodes a run" if any(sampled) else "exact"
    how += f" in worlds of over {MAX_EXACT_STATES:,} states" * (any(sampled) and not all(sampled))
    if any(stepped):
        how = "sampled, as there is no table" if all(stepped) else "sampled where it is not solved"
        how += ". Success is any end but a known fall or a time-out, whatever it pays"
    yield Text(f"Greedy: {whose} final policy, within {limits} steps; {how}.", "dim")
    for result in sound if len(results) <= MAX_MAPS else ():
        mdp, limit = result.phase.mdp, result.setup.settings.max_steps
        success = result.estimate("greedy_success").mean
        judged = not (result.greedy_sampled or result.setup.algorithm.predicts)
        if judged and falls_short(mdp, limit, success, 0.9):
            yield Text(
                f"{label_of(result.setup, names)}: greedy success is {words.percent(success)}, "
                f"where {words.percent(best_success(mdp, limit) or 0)} is possible. "
                + advice_for(result.setup, mdp, result.steps / result.runs).full
            )


def verdict(sweep: Sweep, measure: str | None = None) -> str:
    """In each world, which combination is best, and which cannot be told apart from it."""
    by_world: dict[World, list[Result]] = {}
    for result in sweep:
        by_world.setdefault(result.setup.world, []).append(result)
    return "\n".join(
        _verdict(sweep, rivals, measure or sweep[0].plan.measure)
        for rivals in by_world.values()
        if len(rivals) > 1 and rivals[0].runs > 1
    )


def _verdict(sweep: Sweep, rivals: list[Result], measure: str) -> str:
    names = varied([each.setup for each in sweep])
    if all(each.setup.algorithm.follows for each in rivals) and (
        measure.removeprefix("final_") != "error" and "policy" not in names
    ):
        return "They act as they are told, so it is their error that can be compared."
    if measure in SCORES and any(map(_starts_elsewhere, rivals)):
        measure = "greedy_return"
    if measure in JUDGED and any(each.setup.algorithm.follows for each in rivals):
        return "A rule that only predicts has no greedy policy to compare."
    if any(math.isnan(each.estimate(measure).mean) and not each.overflowed_runs for each in rivals):
        return f"No best {score_words(measure)}: a run finished no episode. Try more steps."
    best = Sweep(tuple(rivals), None).best(measure)
    gaps = {
        label_of(each.setup, names): sweep.difference(best, each, measure)
        for each in rivals
        if each is not best and not each.overflowed_runs
    }
    close = [label for label, gap in gaps.items() if not gap.excludes_zero]
    opening = f"Best {score_words(measure)}: {label_of(best.setup, names)}."
    if close:
        listed = "; ".join(close[:6]) + f"; and {len(close) - 6} more" * (len(close) > 6)
        return f"{opening} With these runs it cannot be told apart from {listed}."
    if not gaps:
        return opening
    label, (gap, margin) = min(gaps.items(), key=lambda item: abs(item[1].mean))
    return (
        f"{opening} It leads {label} by {estimate_words(Estimate(abs(gap), margin))} (paired runs)."
    )


def world_picture(world: World, layer: Layer, title: str, width: int, phase: int = -1) -> Canvas:
    grid, width = world.phases[phase].grid, min(width, MAX_WIDTH)
    note = [(layer.note, TERMINAL.dim)] * bool(layer.note)
    if own := _own_picture(Subject(world, Still(world.phases[phase]), layer), title, width):
        return own
    if grid is None:
        canvas = Canvas.blank(width, MAX_LINES, TERMINAL)
        lines = draw_table(canvas.part(1, 1, width - 2, MAX_LINES - 2), world, layer).states
        canvas = canvas.part(0, 0, width, len(lines) + 2)
        more = world.mdp.reachable[lines[-1] + 1 :].any()
        canvas.frame(title, [("the first states only", TERMINAL.dim)] if more else note)
        return canvas
    numbered = layer.numbers is not None
    across = max(1, min(6 if numbered else 3, (width - 2) // grid.width))
    tall = 2 if across > 3 and 2 * grid.height <= MAX_LINES else 1
    width = min(width, max(across * grid.width + 2, len(title) + 4))
    canvas = Canvas.blank(width, min(tall * grid.height + 2, MAX_LINES), TERMINAL)
    cropped = grid.height + 2 > MAX_LINES or grid.width + 2 > width
    inside = canvas.frame(title, [("near the start only", TERMINAL.dim)] * cropped or note)
    draw_world(inside, Cells.fitted(grid, inside, world.mdp.usual_start), layer)
    return canvas


def _own_picture(subject: Subject, title: str, width: int) -> Canvas | None:
    """Without the rows that it leaves empty."""
    if not (room := room_for(subject.world)):
        return None
    height = max(room.height, room.printed_height * (width - 2 < room.width))
    inside = Canvas.blank(min(width - 2, room.width), height, TERMINAL)
    blank = inside.cells.copy()
    if not (drawn := draw_picture(inside, subject)):
        return None
    used = np.flatnonzero((inside.cells != blank).any(axis=(1, 2)))
    kept = inside.cells[used[0] : used[-1] + 1]
    canvas = Canvas.blank(inside.width + 2, len(kept) + 2, TERMINAL)
    canvas.frame(title).cells[:] = kept
    draw_legend(canvas, drawn.legends, ())
    return canvas


def routes(results: Sequence[Result], width: int) -> Iterator[Canvas]:
    """The greedy policy of each result's first run, side by side where they fit."""
    names, pictures = varied([each.setup for each in results]), []
    for result in results if len(results) <= MAX_MAPS else ():
        if not result.overflowed_runs and result.setup.algorithm.follows:
            pictures += _predicted(result, f"{label_of(result.setup, names)}, run 0: V", width)
        elif not result.overflowed_runs and result.setup.algorithm.plans:
            pictures.append(_planned(result, label_of(result.setup, names), width))
        elif not result.overflowed_runs and result.setup.world.stepped:
            pictures += _seen_rows(result, f"{label_of(result.setup, names)}, run 0", width)
        elif not result.overflowed_runs:
            q, world, route = result.arrays["q"][0], result.setup.world, result.route
            tried = (q != result.setup.settings.initial_q) & world.mdp.available
            tried[list(route.states[:-1]), list(route.actions)] = True
            by_v = (table := result.setup.algorithm.table) != "Q"
            heat = np.where(tried.any(axis=1), result.arrays["v"][0] if by_v else q.max(1), np.nan)
            layer = Layer(heat, "", q, tried, route=route, headings=("V", table), by_state=by_v)
            if (world.mdp.reachable & world.mdp.available.any(1) & ~tried.any(1)).any():
                layer = replace(layer, note="· not yet learned")
            if room_for(world) and not world.grid:  # No one route is the story there.
                exact = None if world.bandit else _optimum(result)
                subject = Subject(world, Still(result.phase), layer, exact)
                title = f"{label_of(result.setup, names)}, run 0"
                if own := _own_picture(subject, title, min(width, MAX_WIDTH)):
                    pictures.append(own)
                if own or world.bandit:
                    continue
            title, phase = route_title(result, names), world.phases.index(result.phase)
            pictures.append(world_picture(world, layer, title, width, phase))
    while pictures:
        row = [pictures.pop(0)]
        while (
            pictures
            and pictures[0].height == row[0].height
            and sum(p.width for p in (*row, pictures[0])) <= width
        ):
            row.append(pictures.pop(0))
        yield Canvas(np.concatenate([picture.cells for picture in row], axis=1), TERMINAL)


def _planned(result: Result, label: str, width: int) -> Canvas:
    world, v = result.setup.world, np.where(result.phase.mdp.reachable, result.first("v"), np.nan)
    layer = Layer(v, "V", result.first("q"), None, v, tolerance=TIE, by_state=True)
    title, phase = f"{label}: V and greedy actions", world.phases.index(result.phase)
    return world_picture(world, layer, title, width, phase)


def _optimum(result: Result) -> Layer | None:
    mdp = result.phase.mdp
    if mdp.states > MAX_LIVE_STATES:
        return None
    if isinstance(best := exact_for(result.setup, mdp, result.setup.settings.gamma), str):
        return None
    return replace(exact_layer(best, mdp.reachable, "", "best"), note="optimum")


def _predicted(result: Result, title: str, width: int) -> list[Canvas]:
    world, settings, v = result.setup.world, result.setup.settings, result.first("v")
    if world.stepped:
        if not (rows := np.flatnonzero((v != settings.initial_q) & (v != 0)).tolist()):
            return []
        listed = listing(world, [result.observations[row] for row in rows])
        layer = given_layer(v[rows], result.setup.given_policy[rows])
        return [world_picture(listed, layer, title, width)]
    mdp, exact = result.phase.mdp, None
    layer = given_layer(np.where(mdp.reachable, v, np.nan), result.setup.given_policy)
    if world.drawn and mdp.states <= MAX_LIVE_STATES:
        true = given_answer(mdp, world, settings.policy, settings.gamma, settings.gamma)
        if not isinstance(true, str):
            exact = given_layer(np.where(mdp.reachable, true.v, np.nan), layer.q, "true V")
    if own := _own_picture(
        Subject(world, Still(result.phase), layer, exact), title, min(width, MAX_WIDTH)
    ):
        return [own]
    return [world_picture(world, layer, title, width, int(result.arrays["phases"][0]))]


def _seen_rows(result: Result, title: str, width: int) -> list[Canvas]:
    """The rows of a stepped world in which something was learned."""
    q, table = result.first("q"), result.setup.algorithm.table
    tried = q != result.setup.settings.initial_q
    if not (rows := np.flatnonzero(tried.any(axis=1)).tolist()):
        return []
    world = listing(result.setup.world, [result.observations[row] for row in rows])
    heat = result.first("v")[rows] if table != "Q" else q[rows].max(axis=1)
    layer = Layer(heat, "", q[rows], tried[rows], headings=("V", table), by_state=table != "Q")
    return [world_picture(world, layer, title, width)]


def chart_picture(chart: Chart, width: int, height: int = 16) -> Canvas:
    canvas = Canvas.blank(min(width, MAX_WIDTH), height, TERMINAL)
    plot(canvas, chart)
    return canvas


def chart_or_why(results: Sequence[Result], measure: str, width: int) -> RenderableType:
    chart = chart_of(results, measure)
    if any(np.isfinite(each.y).any() for each in chart.series):
        return chart_picture(chart, width)
    overflowed = all(each.overflowed_runs for each in results)
    why = "the values overflowed" if overflowed else "too few episodes finished. Try more steps"
    if not (overflowed or any(each.tally.counts["episodes"] for each in results)):
        why = "no episode finished. Try more steps"
    return Text(f"No chart of {score_words(measure)}: {why}.")


def figure_report(done: Reproduction, width: int) -> Iterator[RenderableType]:
    sheet = done.sheet
    yield from [Text(sheet.title, "bold")] * any(panel.title for panel in sheet.panels)
    yield from printed(sheet, min(width, MAX_WIDTH * min(2, sheet.across)))
    yield from [Text(sheet.note)] * bool(sheet.note)
    for options, sweep in zip(done.figure.sweeps, done.sweeps, strict=True):
        settings = {k: v for each in sweep for k, v in each.settings.items()} | options
        settings |= {"runs": sweep[0].runs}
        settings.pop("keep", None)
        yield Text(_settings_words(settings))
    steps = sum(each.steps for each in done.results)
    truncated = sum(each.truncated_episodes for each in done.results)
    if done.results:
        yield Text(f"{steps:,} steps; {words.counted(truncated, 'episode')} truncated", "dim")


def _settings_words(settings: dict[str, Any]) -> str:
    def shown(value: Any) -> str:
        return ",".join(map(str, value)) if isinstance(value, list) else str(value)

    return "  ".join(f"{k}={FOLLOW if v is None else shown(v)}" for k, v in settings.items())
