"""What `tuiplay run` adds for rules that their greedy policy's return does not do justice to."""

from collections.abc import Iterable, Iterator, Sequence

from rich.console import RenderableType
from rich.text import Text

from tuiplay.engine.solver.judging import totals_within
from tuiplay.engine.world import MAX_LIVE_STATES
from tuiplay.experiments.results import Result
from tuiplay.render import words
from tuiplay.render.report.tables import table_of
from tuiplay.rules.fit import has_endings
from tuiplay.simulation.answers import best_return, rates_of

RATES = "A rate is the reward per step in the long run. Only avg R is an estimate."
ENDINGS = " An ending only leads back to the start, so the rule need not hurry there."
RETURNS = "Its own policy picks by chance, as it did in learning. Both returns are exact"


def own_policies(results: Sequence[Result], names: Sequence[str]) -> Iterator[RenderableType]:
    sound = [each for each in results if not each.overflowed_runs and not each.setup.world.bandit]
    if averaging := [each for each in sound if each.setup.algorithm.differential]:
        headings = "avg R,\nrun 0", "its policy's\nrate", "best rate\nat ε", "best\nrate"
        yield from table_of(averaging, names, headings, lambda r: _texts(_rates(r)))
        yield Text(RATES + ENDINGS * any(has_endings(r.setup.world) for r in averaging), "dim")
    if acting := [each for each in sound if each not in averaging and _is_solved(each)]:
        if blind := all(each.setup.blind for each in acting):
            terms = ", and the best is that of a policy that cannot tell states apart."
        else:
            terms = ". The best may need a table." if acting[0].setup.approximating else "."
        heads = "own policy's\nreturn, run 0", "best with\nthese features" if blind else "best"
        yield from table_of(acting, names, heads, lambda r: _texts(_returns(r, blind)))
        yield Text(RETURNS + terms, "dim")


def _is_solved(result: Result) -> bool:
    world = result.setup.world
    acted = "behaviour" in result.arrays and not result.setup.algorithm.plans
    return acted and not world.stepped and world.mdp.states <= MAX_LIVE_STATES


def _rates(result: Result) -> list[float | None]:
    settings, estimate = result.setup.settings, float(result.first("R_bar"))
    if not _is_solved(result):
        return [estimate, None, None, None]
    steady = result.setup.uses("epsilon") and settings.epsilon_schedule == "constant"
    epsilon = settings.epsilon if steady else None
    return [estimate, *rates_of(result.phase.mdp, result.first("behaviour"), epsilon)]


def _returns(result: Result, blind: bool) -> list[float | None]:
    mdp, limit = result.phase.mdp, result.setup.settings.max_steps
    own = totals_within(mdp, result.first("behaviour")[mdp.available][None], limit).reward[0]
    return [own, best_return(mdp, limit, blind)]


def _texts(figures: Iterable[float | None]) -> list[str]:
    return [words.number(each, 3, 10) for each in figures]
