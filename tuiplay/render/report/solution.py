"""What `tuiplay solve` prints."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from rich.console import RenderableType
from rich.text import Text

from tuiplay.engine.core.algorithm import usual
from tuiplay.engine.core.settings import FOLLOW
from tuiplay.engine.solver.blind import best_chance, blind_values, is_searchable
from tuiplay.engine.solver.chains import NoExactValue
from tuiplay.render import words
from tuiplay.render.report.summary import settings_line
from tuiplay.render.report.worlds import world_picture
from tuiplay.render.views import exact_layer
from tuiplay.simulation.exact import Solution, solve
from tuiplay.simulation.taxi import names_in

MOST_WEIGHTS = 10
QUICK_STATES = 2000
"""Larger worlds are solved a second time only for a step limit of their own."""


def solution_report(
    solution: Solution, width: int, fitted: bool = False
) -> Iterator[RenderableType]:
    world, mdp, horizon = solution.world, solution.evaluation.mdp, solution.horizon
    epsilon = solution.epsilon
    what = f"best ε-greedy policy at ε = {epsilon:g}" if epsilon else "optimal policy"
    if solution.given:
        what = f"policy “{solution.given}”" + f" with ε = {epsilon:g}" * bool(epsilon)
    span = f"within {words.counted(horizon, 'step')}" if horizon else "with no step limit"
    yield Text(f"{world.title}: the {what}, γ = {solution.gamma:g}, {span}", "bold")
    phase = [each.mdp for each in world.phases].index(mdp)
    if len(steps := [each.step for each in world.phases]) > 1:
        others = " or ".join(f"--step {k}" for k in steps if k != steps[phase])
        yield Text(f"The world changes. This is it from step {steps[phase]:,}: see also {others}.")
    yield from map(Text, _figures(solution))
    if solution.tells_rate:
        best = ", the best rate whatever γ" * solution.best
        yield Text(f"reward per step     {words.number(solution.rate, 6, 20)}{best}")
    alike = (usual(world, "features"), usual(world, "groups")) == ("groups", 1)
    if solution.best and not epsilon and alike and is_searchable(mdp):
        terms = solution.gamma, horizon or usual(world, "max_steps")
        p = best_chance(mdp, *terms)
        value, action = blind_values(mdp, p, *terms)[0], world.action_name(mdp.usual_start, 1)
        yield Text(f"best with features  {words.number(value, 6, 20)}, at p({action}) = {p:.5f}")
        yield Text("By default a learner here cannot tell the states apart.", "dim")
    if solution.best and not (mdp.start.max() < 1 and mdp.always_arrives):
        several = mdp.start.max() < 1 and solution.route.end == "arrives"
        whence = f", from {names_in(world).state_name(mdp.usual_start)}" * bool(several)
        yield Text(f"greedy route        {solution.route.words}{whence}")
    layer = exact_layer(solution, mdp.reachable, "", "best")
    title = "Values and best first actions" if horizon else "Values and best actions"
    if solution.given:
        title = "Values, and the actions that are greedy on them"
        layer = replace(layer, route=None, headings=("V", "Q"))
    if fitted:
        layer = replace(layer, fits=solution.approximation.fits)
    yield world_picture(world, layer, title, width, phase)
    yield from _fits(solution) if fitted else ()
    if solution.best and not horizon:
        yield from _under_the_limit(solution, world.phases[phase].step)


def _figures(solution: Solution) -> list[str]:
    value, arrival = solution.start_value, solution.arrival
    endless = "−inf: it may never arrive, and then its costs have no end"
    return [
        f"value at the start  {endless if math.isinf(value) else words.number(value, 6, 20)}",
        f"chance of arriving  {'–' if arrival is None else f'{arrival:.2%}'}",
        f"falls per episode   {words.number(solution.falls, 4)}",
    ]


def _fits(solution: Solution) -> Iterator[Text]:
    chosen = solution.setup.features or {"features": "table"}
    if (behaviour := solution.setup.settings.behaviour) != FOLLOW:
        chosen["behaviour"] = behaviour
    yield Text(f"With {settings_line(chosen)}", "bold")
    if (visited := int((solution.mu > 0).sum())) < solution.world.deciding.sum():
        yield Text(f"Fitted only where the agent goes: in {words.counted(visited, 'state')}.")
    for name, field in ("best fit", "best_fit"), ("TD fixed point", "td_fixed_point"):
        try:
            fit = getattr(solution, field)
        except NoExactValue as error:
            yield Text(f"{name:20}none: {error}")
            return
        yield Text(f"{name:20}√VE {words.number(fit.error, 6, 20)}")
        few = len(fit.w) <= MOST_WEIGHTS
        weights = [words.plain(round(k, 9)) for k in (fit.w if few else (min(fit.w), max(fit.w)))]
        told = " ".join(weights) if few else f"{len(fit.w):,} weights, from {' to '.join(weights)}"
        yield Text(f"  w  {told}", "dim")


def _under_the_limit(solution: Solution, step: int) -> Iterator[Text]:
    world, limited = solution.world, None
    limit = usual(world, "max_steps")
    if "max_steps" in world.defaults or world.mdp.states <= QUICK_STATES:
        with suppress(NoExactValue):
            limited = solve(
                world, epsilon=solution.epsilon, gamma=solution.gamma, step=step, horizon=limit
            )
    opening = f"A learner's episodes stop after {words.counted(limit, 'step')}"
    if limited is None:
        yield Text(f"{opening}: for the best within that, add --horizon {limit}.", "dim")
    elif _figures(limited) == _figures(solution):
        yield Text(f"{opening}, which changes no figure for the start.", "dim")
    else:
        yield Text(f"{opening}. The best within that (--horizon {limit}):", "bold")
        yield from map(Text, _figures(limited))
