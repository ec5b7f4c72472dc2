"""The table of results that `tuiplay run` prints."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np
from rich.console import RenderableType
from rich.text import Text

from tuiplay.engine.core.settings import FOLLOW
from tuiplay.engine.world import MAX_LIVE_STATES
from tuiplay.experiments.judgement import MAX_EXACT_STATES, SAMPLED_EPISODES
from tuiplay.experiments.pieces.episodes import FINAL_EPISODES
from tuiplay.experiments.plans import Plan
from tuiplay.experiments.result_charts import MAX_MAPS, label_of
from tuiplay.experiments.results import Result, Sweep
from tuiplay.experiments.scores import probe_of, score_words
from tuiplay.render import words
from tuiplay.render.advice import BLIND, advice_for, whole_returns
from tuiplay.render.report.policies import own_policies
from tuiplay.render.report.tables import table_of
from tuiplay.render.report.verdicts import estimate_words, score_of
from tuiplay.rules.divergence import DIVERGES
from tuiplay.rules.fit import has_endings
from tuiplay.rules.rivals import varied
from tuiplay.simulation.answers import (
    approximation_for,
    best_success,
    falls_short,
    true_start_value,
)
from tuiplay.simulation.exact import FITTING

FEW_WEIGHTS = 10
SETTLED = 0.0001
MAX_ROWS, BEST_ROWS = 1000, 20


def summary(results: Sequence[Result]) -> Iterator[RenderableType]:
    first, names = results[0], varied([each.setup for each in results])
    sizes = (
        f"{words.counted(first.runs, 'run')} of {words.counted(first.plan.length, first.plan.noun)}"
    )
    yield Text(sizes + "; ± is a 95% interval" * (first.runs > 1), "bold")
    yield from _fixed_settings([each.settings for each in results], names)
    if len(results) > MAX_ROWS:
        measure = first.plan.score
        yield Text(
            f"The best {BEST_ROWS} of {len(results):,} by {score_words(measure)}; "
            "--out and --json have all."
        )
        results = Sweep(tuple(results), None).ranked(measure)[:BEST_ROWS]
    rules = [each.setup.algorithm for each in results]
    following = all(rule.predicts for rule in rules) and any(rule.follows for rule in rules)
    if all(each.setup.world.bandit for each in results) and not following:
        yield from _for_bandits(results, names)
        return
    headings, figures = _columns(results, following)
    blank = ["overflowed"] + [""] * (len(headings) - 1)
    yield from table_of(
        results, names, headings, lambda r: blank if r.overflowed_runs else figures(r)
    )
    yield from () if following else _about_greedy(results, names)
    yield from own_policies(results, names)
    yield from _cautions(results, names)
    yield from _few_weights(results, names)
    yield from _measures(results, names)
    yield from _fits(results, names)
    yield from _truncations(results, names)


def _columns(
    results: Sequence[Result], following: bool
) -> tuple[list[str], Callable[[Result], list[str]]]:
    """The headings that suit this kind of rule, and how to get a result's figures."""
    first, greedy = results[0], ["greedy\nsuccess", "greedy\nreturn"]
    if following:
        solved = not all(each.setup.world.stepped for each in results)
        headings = ["mean return", "steps", *["start's V,\nrun 0", "its true\nvalue"] * solved]
        return headings, lambda result: _of_a_prediction(result)[: len(headings)]
    if all(each.setup.algorithm.plans for each in results):
        small = f"{'error' if _shrinking(first.plan).endswith('error') else 'Δ'} < {SETTLED:g}"
        aim = "its true" if any(each.setup.algorithm.predicts for each in results) else "optimal"
        headings = ["start's V", f"{aim}\nvalue", f"{small}\nfrom {first.plan.noun}", *greedy]
        return headings, lambda result: _of_a_plan(result) + _of_its_greedy_policy(result)
    by_steps = "length" in first.plan.asked or all(r.setup.world.curve == "steps" for r in results)
    last = FINAL_EPISODES if first.plan.unit == "step" else min(FINAL_EPISODES, first.episodes)
    headings = ["mean return", "steps" if by_steps else f"last {last}"]
    second = "steps" if by_steps else "final_return"
    falls = any(each.estimate("falls").mean > 0 or each.phase.mdp.has_falls for each in results)
    return [*headings, *["falls/ep."] * falls, *greedy], lambda result: [
        estimate_words(result.estimate()),
        estimate_words(result.estimate(second)),
        *[words.number(result.estimate("falls").mean, 3)] * falls,
        *_of_its_greedy_policy(result),
    ]


def _cautions(results: Sequence[Result], names: Sequence[str]) -> Iterator[Text]:
    for title in dict.fromkeys(
        r.setup.algorithm.title for r in results if r.setup.algorithm.starts_elsewhere
    ):
        yield Text(f"{title} picks its own starts, so only the greedy return is its policy's.")
    chosen = (each.settings for each in results if not each.setup.algorithm.plans)
    if any(s.get("behaviour", FOLLOW) not in (FOLLOW, s.get("policy")) for s in chosen):
        yield Text("The returns and steps are the behaviour's. The values are the policy's.")
    if who := _who([each for each in results if each.setup.diverges], names):
        yield Text(f"{who}: {DIVERGES}. TDC is made to withstand that.")
    stuck = [each for each in results if each.tally.counts.get("stuck")]
    if who := _who(stuck, names):
        runs = sum(each.tally.counts["stuck"] for each in stuck)
        yield Text(
            f"{who}: {runs:,} of {sum(each.runs for each in stuck):,} runs ended far into an "
            "episode that never finished. Returns and steps leave it out."
        )


def _who(results: Sequence[Result], names: Sequence[str]) -> str:
    many = f"{len(results)} combinations" * (len(results) > MAX_MAPS)
    return many or " and ".join(label_of(each.setup, names) for each in results)


def _truncations(results: Sequence[Result], names: Sequence[str]) -> Iterator[Text]:
    truncated = [each for each in results if each.truncated_episodes]
    for group in [truncated] if len(truncated) > MAX_MAPS else [[each] for each in truncated]:
        who = _who(group, names)
        limits = sorted({each.setup.settings.max_steps for each in group})
        rules = [each.setup.algorithm for each in group]
        lasted = all(each.setup.world.lasting for each in group)
        yield Text(
            f"{who}: {sum(each.truncated_episodes for each in group):,} of "
            f"{sum(each.tally.counts['episodes'] for each in group):,} episodes "
            f"{'lasted until truncated' if lasted else 'were truncated'} "
            f"{'by the environment, or ' * any(each.setup.world.external for each in group)}at "
            f"{' or '.join(f'{limit:,}' for limit in limits)} steps."
            + " There a return is completed with an estimate, as in TD."
            * all(whole_returns(rule) and rule.source is None for rule in rules)
        )


def _fixed_settings(rows: Sequence[dict[str, Any]], names: Sequence[str]) -> Iterator[Text]:
    """Those that all rows share, and then those that only some have, with whose they are."""
    lines: dict[str, dict[str, Any]] = {"": {}}
    for key, value in {k: v for row in rows for k, v in row.items() if k not in names}.items():
        whose = "" if all(key in row for row in rows) else "some rows"
        for name in names if whose else ():
            having = dict.fromkeys(str(row.get(name)) for row in rows if key in row)
            if all((key in row) == (name in row and str(row[name]) in having) for row in rows):
                whose = f"{name} {', '.join(having)}"
                break
        lines.setdefault(whose, {})[key] = value
    for whose, settings in lines.items():
        yield Text(f"For {whose}: " * bool(whose) + settings_line(settings), "dim")


def _few_weights(results: Sequence[Result], names: Sequence[str]) -> Iterator[Text]:
    """Where the world brings the features, each weight has a meaning."""
    for each in results if len(results) <= MAX_MAPS else ():
        w = each.first("w") if each.setup.features.get("features") == "given" else None
        if w is not None and np.isfinite(w).all():
            few = w.ndim == 1 and len(w) <= FEW_WEIGHTS
            listed = ", ".join(words.value(k, 6) for k in (w if few else (w.min(), w.max())))
            told = f"= {listed}" if few else f"is from {listed.replace(', ', ' to ')}"
            yield Text(f"{label_of(each.setup, names)}, run 0: w {told}")


def _of_its_greedy_policy(result: Result) -> list[str]:
    world, success = result.setup.world, words.percent(result.estimate("greedy_success").mean)
    can_fail = world.stepped or (has_endings(world) and not world.mdp.always_arrives)
    return [success if can_fail else "–", estimate_words(result.estimate("greedy_return"))]


def _of_a_prediction(result: Result) -> list[str]:
    start = ["–", "–"] if result.setup.world.stepped else _of_the_start(result)
    return [estimate_words(result.estimate()), estimate_words(result.estimate("steps")), *start]


def _of_the_start(result: Result) -> list[str]:
    mdp, true = result.phase.mdp, None
    if mdp.states <= MAX_LIVE_STATES:
        true = true_start_value(result.setup, mdp)
    return [*map(words.value, (float(mdp.start @ result.first("v")), true))]


def _shrinking(plan: Plan) -> str:
    """The measure by which a planner is seen to settle, if it has a curve of one."""
    kept = plan.measures * (plan.keep != "summary")
    return next((name for name in ("error", "weighted_error", "value_change") if name in kept), "")


def _of_a_plan(result: Result) -> list[str]:
    if not (name := _shrinking(result.plan)):
        return [*_of_the_start(result), "–"]
    x, values = result.measure(name)[:2]
    # From the end, and not from the last reading alone: a sweep that improves π moves no value.
    settled = max(np.flatnonzero(~(values < SETTLED)), default=-1) + 1
    enough = settled < len(x) - (name == "value_change")
    return [*_of_the_start(result), f"{x[settled]:,}" if enough else "not yet"]


def _for_bandits(results: Sequence[Result], names: Sequence[str]) -> Iterator[RenderableType]:
    first = results[0]
    headings = {
        "return": "mean reward",
        "final_return": f"last {min(FINAL_EPISODES, first.episodes)}",
    }
    headings["greedy_return"] = "greedy arm"
    whose = f"the first {first.judged_runs} runs" if first.judged_runs < first.runs else "each run"
    yield from table_of(
        results, names, headings.values(), lambda r: [score_of(r, k) for k in headings]
    )
    yield Text(f"Greedy arm: the true value of the arm ranked first at the end of {whose}.", "dim")
    yield from _measures(results, names)


def _measures(results: Sequence[Result], names: Sequence[str]) -> Iterator[RenderableType]:
    """A table of the measures that were asked for."""
    asked = results[0].plan.measures
    headings = {name: name if probe_of(name).CUMULATIVE else f"mean {name}" for name in asked}
    headings |= {f"final_{name}": f"final {name}" for name in asked if name.endswith("error")}

    def figures(result: Result) -> list[str]:
        return [estimate_words(result.estimate(name)) for name in headings]

    yield from table_of(results, names, headings.values(), figures) if asked else ()


def _fits(results: Sequence[Result], names: Sequence[str]) -> Iterator[RenderableType]:
    """What the features allow, once for all the results that share it."""
    names = [name for name in names if name in ("world", "gamma", "policy", *FITTING)]
    distinct = {label_of(r.setup, names, brief=True) * bool(names): r for r in results}
    lines = []
    for label, result in distinct.items() if len(distinct) <= BEST_ROWS else ():
        if (exact := approximation_for(result.setup, result.phase.mdp)) and exact.fits:
            errors = (f"{k} {words.value(fit.error)}" for k, fit in exact.fits.items())
            lines.append(Text(f"Exact √VE{f' with {label}' * bool(label)}: {', '.join(errors)}"))
    if lines:
        note = Text("The best fit's error is the features'. Any more is the method's.", "dim")
        yield from (Text(), *lines, note)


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
    worlds = {each.setup.world for each in results}
    if any(each.external and not each.lasting for each in worlds):
        how += ". Success is any end but a known fall or a time-out, whatever it pays"
    for title in sorted({each.title for each in worlds if each.lasting}):
        how += f". In {title}, success is to last that long"
    yield Text(f"Greedy: {whose} final policy, within {limits} steps; {how}.", "dim")
    if any(each.setup.blind and each.estimate("greedy_success").mean < 0.9 for each in sound):
        yield Text(BLIND.full)
    for result in sound if len(results) <= MAX_MAPS else ():
        mdp, limit = result.phase.mdp, result.setup.settings.max_steps
        success = result.estimate("greedy_success").mean
        judged = not (result.greedy_sampled or result.setup.algorithm.predicts)
        judged &= not (result.setup.blind or result.setup.algorithm.differential)
        if judged and falls_short(mdp, limit, success, 0.9):
            yield Text(
                f"{label_of(result.setup, names)}: greedy success is {words.percent(success)}, "
                f"where {words.percent(best_success(mdp, limit) or 0)} is possible. "
                + advice_for(result.setup, mdp, result.steps / result.runs).full
            )
        elif judged and _wanders(result):
            yield Text(
                f"{label_of(result.setup, names)}: run 0 has no route yet. Where values tie, a "
                "greedy policy picks at random, so it may succeed only by wandering."
            )


def _wanders(result: Result) -> bool:
    world = result.setup.world
    avoidable = has_endings(world) and not (
        world.mdp.always_arrives or result.setup.algorithm.plans
    )
    return avoidable and result.route.end == "undecided"


def settings_line(settings: dict[str, Any]) -> str:
    def shown(value: Any) -> str:
        return ",".join(map(str, value)) if isinstance(value, list) else str(value)

    return "  ".join(f"{k}={FOLLOW if v is None else shown(v)}" for k, v in settings.items())
