"""What `tuiplay solve` prints."""

import math
from collections.abc import Iterator

from rich.console import RenderableType
from rich.text import Text

from tuiplay.render import words
from tuiplay.render.report import world_picture
from tuiplay.render.views import exact_layer
from tuiplay.simulation.exact import Solution


def solution_report(solution: Solution, width: int) -> Iterator[RenderableType]:
    world, mdp, value = solution.world, solution.evaluation.mdp, solution.start_value
    what = (
        f"best ε-greedy policy at ε = {solution.epsilon:g}"
        if solution.epsilon
        else "optimal policy"
    )
    yield Text(f"{world.title}: the {what}, γ = {solution.gamma:g}", "bold")
    start = (
        "never arrives, and its costs have no end"
        if math.isinf(value)
        else words.number(value, 6, 20)
    )
    yield Text(f"value at the start  {start}")
    arrival, falls = solution.arrival, solution.falls
    yield Text(f"chance of arriving  {'–' if arrival is None else f'{arrival:.2%}'}")
    yield Text(f"falls per episode   {words.number(falls, 4)}")
    yield Text(
        f"greedy route        {solution.route.words}"
        + ", with luck" * (mdp.branching and solution.route.end == "arrives")
    )
    layer = exact_layer(solution, mdp.reachable, "", "best")
    phase = [each.mdp for each in world.phases].index(mdp)
    yield world_picture(world, layer, "Values and best actions", width, phase)
