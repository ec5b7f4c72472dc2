"""`tuiplay solve`"""

import sys
from collections.abc import Iterable
from itertools import zip_longest
from typing import Any

import click

from tuiplay.cli.options import (
    WithSettings,
    ascii_option,
    json_option,
    setting_option,
    single,
    world_option,
)
from tuiplay.cli.output import show


class WithFeatures(WithSettings):
    def make_flags(self, algos: Iterable[str]) -> list[click.Parameter]:
        from tuiplay.engine.features.settings import SETTINGS

        return [setting_option(each, {}) for each in SETTINGS.values()]


@click.command(cls=WithFeatures)
@world_option
@click.option("--gamma", multiple=True, metavar="X", help="The discount.  [the world's]")
@click.option("--epsilon", multiple=True, metavar="X", help="How often the policy explores.  [0]")
@click.option(
    "--policy",
    multiple=True,
    metavar="NAME",
    help="Evaluate this policy: random, optimal, one that the world offers, or a .json table.",
)
@click.option("--step", default="0", metavar="N", help="Solve a changing world as it is then.  [0]")
@click.option("--horizon", metavar="N", help="The best that can be done in N steps.  [no limit]")
@click.option("--behaviour", multiple=True, metavar="NAME", help="Weigh the fits by this policy.")
@json_option
@ascii_option
def solve(step: str, horizon: Any, as_json: bool, plain: bool, **options: Any) -> None:
    """Exact values: Q*, a --policy's, or with --epsilon the best ε-greedy policy's.

    With --features, also their best fit to those values, and their TD fixed point.
    """
    from tuiplay.engine.waiting import interruptibly

    # In the largest worlds, even one NumPy call keeps Ctrl-C waiting.
    interruptibly(lambda: _solve(step, horizon, as_json, plain, options))


def _solve(step: Any, horizon: Any, as_json: bool, plain: bool, options: dict[str, Any]) -> None:
    from tuiplay.experiments.export import strict_json
    from tuiplay.rules.fit import usual_for
    from tuiplay.simulation import exact

    solution = exact.solve(step=step, horizon=horizon, **single(options))
    usual = solution.setup.approximating and usual_for(solution.world).predicts
    fitted = not horizon and bool(usual or solution.setup.given)
    if solution.setup.given:  # What was asked for must be there, or else say why not.
        _ = solution.best_fit
    if as_json:
        names = ("epsilon", "gamma", "horizon", "start_value", "arrival", "falls", "v", "q")
        figures = {name: getattr(solution, name) for name in names}
        figures |= {"rate": solution.rate} if solution.tells_rate else {}
        if fitted:
            fits = [vars(each) for each in solution.approximation.fits.values()]
            figures |= {"features": solution.setup.features, "mu": solution.mu}
            figures |= zip_longest(("best_fit", "td_fixed_point"), fits)
        route = {"states": solution.route.states, "end": solution.route.end}
        sys.stdout.write(strict_json({"world": solution.world.name, "route": route, **figures}))
    else:
        from tuiplay.render.report.solution import solution_report

        show(lambda width: solution_report(solution, width, fitted), plain)
