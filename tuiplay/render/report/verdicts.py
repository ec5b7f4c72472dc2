"""Which of several results is best, and how sure that is."""

import math

from tuiplay.engine.world import World
from tuiplay.experiments.judgement import JUDGED
from tuiplay.experiments.plans import SCORES
from tuiplay.experiments.result_charts import label_of
from tuiplay.experiments.results import Result, Sweep
from tuiplay.experiments.scores import probe_of, score_words
from tuiplay.experiments.statistics import Estimate
from tuiplay.render import words
from tuiplay.rules.rivals import varied


def estimate_words(estimate: Estimate) -> str:
    mean, margin = estimate
    if not math.isfinite(margin):
        return words.value(mean)
    if margin <= 1e-12 * abs(mean):  # Runs that agree differ by rounding alone.
        return f"{words.value(mean)} ± 0"
    decimals = min(4, max(int(margin < 10), -math.floor(math.log10(margin))))
    return f"{words.number(mean, decimals)} ± {words.number(margin, decimals)}"


def score_of(result: Result, measure: str) -> str:
    return "overflowed" if result.overflowed_runs else estimate_words(result.estimate(measure))


def verdict(sweep: Sweep, measure: str | None = None) -> str:
    """In each world, which combination is best, and which cannot be told apart from it."""
    by_world: dict[World, list[Result]] = {}
    for result in sweep:
        by_world.setdefault(result.setup.world, []).append(result)
    return "\n".join(
        _verdict(sweep, rivals, measure or sweep[0].plan.score)
        for rivals in by_world.values()
        if len(rivals) > 1 and rivals[0].runs > 1
    )


def _verdict(sweep: Sweep, rivals: list[Result], measure: str) -> str:
    names = varied([each.setup for each in sweep])
    if all(each.setup.algorithm.follows for each in rivals) and (
        not measure.endswith("error") and "policy" not in names
    ):
        return "They act as they are told, so it is their error that can be compared."
    if measure in SCORES and any(each.setup.algorithm.starts_elsewhere for each in rivals):
        measure = "greedy_return"
    follows = {each.setup.algorithm.follows for each in rivals}
    if (measure in JUDGED and True in follows) or (measure in SCORES and len(follows) > 1):
        return "A rule that only predicts has no policy of its own to compare."
    if probe_of(measure).BY_GAMMA and len({each.setup.settings.gamma for each in rivals}) > 1:
        return f"No best {score_words(measure)}: each γ has optimal actions and values of its own."
    # What diverges has so wide an interval that it would be told apart from nothing.
    sound = [each for each in rivals if not (each.overflowed_runs or each.setup.diverges)]
    if any(math.isnan(each.estimate(measure).mean) for each in sound):
        return f"No best {score_words(measure)}: a run finished no episode. Try more steps."
    best = Sweep(tuple(rivals), None).best(measure)
    gaps = {
        label_of(each.setup, names): sweep.difference(best, each, measure)
        for each in sound
        if each is not best
    }
    close = [label for label, gap in gaps.items() if not gap.excludes_zero]
    opening = f"Best {score_words(measure, best.plan.noun)}: {label_of(best.setup, names)}."
    if close:
        listed = "; ".join(close[:6]) + f"; and {len(close) - 6} more" * (len(close) > 6)
        return f"{opening} With these runs it cannot be told apart from {listed}."
    if not gaps:
        return opening
    label, (gap, margin) = min(gaps.items(), key=lambda item: abs(item[1].mean))
    return (
        f"{opening} It leads {label} by {estimate_words(Estimate(abs(gap), margin))} (paired runs)."
    )
