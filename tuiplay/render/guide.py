"""What the help says of a board and its views: only what is there to be seen."""

from collections.abc import Sequence

from tuiplay.engine.core.algorithm import Algorithm
from tuiplay.engine.world import Grid, World
from tuiplay.render.glyphs import ARROWS
from tuiplay.render.grid.terrain import slip_mark
from tuiplay.render.meanings import MAP, TABLE
from tuiplay.render.pictures import picture_of
from tuiplay.render.subject import Drawn
from tuiplay.render.views import view_name
from tuiplay.simulation.frame import Frame

VIEW_HELP = {
    "arrows": "Each state's greedy action, and its highest Q-value",
    "Q-values": "The number that it has learned for every action in every state",
    "state values": "What the learner believes each state is worth, under its target policy",
    "visits": "How many actions it has taken in each state",
    "best at this ε": "From the solver: the best policy for one who must explore this often",
    "true values": "From the solver: the values that this learner is heading for",
    "error": "Learned value less true value; the tint is the size of the error",
}
FOLLOWING_HELP = {
    "arrows": "The given policy's likeliest actions, with the learned V",
    "Q-values": "The given policy's chance of every action in every state",
    "true values": "From the solver: what the given policy is really worth",
}
PLANNING_HELP = {
    "arrows": "Each state's best action, or policy iteration's π, and V",
    "Q-values": "Each action's reward plus γ V(S′). In value iteration, as of its last backup",
    "visits": "How often it has backed up each state",
}
CONTINUOUS_HELP = {
    "arrows": "Each point's highest Q-value, or V. The cost-to-go is that without its minus sign",
    "Q-values": "The action that it prefers at each point",
}
BANDIT_HELP = {
    "arrows": "What it has learned of each arm, beside the arm's true value",
    "Q-values": "The same as a list of numbers",
    "state values": "The arms again, since a bandit has only one state",
    "visits": "How often it has pulled each arm",
    "best at this ε": "What each arm pays on average, which is the same at any ε",
    "true values": "What each arm pays on average",
    "error": "Each estimate less the arm's true value",
}
DIAGONALS = {(-1, -1): "up-left", (-1, 1): "up-right", (1, -1): "down-left", (1, 1): "down-right"}


def view_help(view: str, frame: Frame) -> tuple[str, str]:
    if frame.setup.world.box:
        return view_name(view, frame), CONTINUOUS_HELP[view]
    if frame.setup.world.bandit and not frame.setup.algorithm.follows:
        return view_name(view, frame), BANDIT_HELP[view]
    about = (VIEW_HELP | FOLLOWING_HELP if frame.setup.algorithm.follows else VIEW_HELP)[view]
    if frame.setup.algorithm.plans:
        about = PLANNING_HELP.get(view, about)
    if frame.setup.algorithm.table != "Q":
        about = about.replace("its highest Q-value", "V")
    if frame.features:
        about = about.replace("this learner is heading for", "it would head for with a table")
    if frame.setup.algorithm.source is not None:
        about = about.replace("this learner is heading for", "a sound rule would head for")
    if frame.uniform_epsilon is None:
        about = about.replace(" for one who must explore this often", "")
    return view_name(view, frame), about


def board_help(world: World, drawn: object, rules: Sequence[Algorithm] = ()) -> str:
    """`drawn` is what the board returned: a picture may have given way to a map or a table."""
    picture = picture_of(world) if world.box or isinstance(drawn, Drawn) else None
    said = [picture.ABOUT if picture else MAP if world.grid else TABLE]
    if world.box or (picture and world.bandit):
        return said[0]
    if any(rule.follows or rule.improves for rule in rules):
        said += ["A rule that has a policy π shows that policy's actions, not the greedy ones."]
    plans = {rule.plans for rule in rules} or {False}
    if False in plans:
        path = " and • its path" * bool(world.grid)
        said += [f"@ is the agent{path}. Violet marks what is being updated."]
    said += ["For a planner, @ is the state last backed up."] * (True in plans)
    return " ".join(said + (_marks(world.grid) if world.grid else []))


def _marks(grid: Grid) -> list[str]:
    ways = [f"{ARROWS[move]} {name}" for move, name in DIAGONALS.items() if move in grid.moves]
    said = [f"The diagonals are {', '.join(ways)}."] * bool(ways)
    said += [f"{ARROWS[0, 0]} is to stay."] * ((0, 0) in grid.moves)
    said += ["▵ is wind that blows up."] * any(push > 0 for push in grid.wind)
    said += ["▿ is wind that blows down."] * any(push < 0 for push in grid.wind)
    return said + ["~ says that a move may slip to one side."] * bool(slip_mark(grid))
