"""The learners and worlds in which a fact would have no true meaning."""

from collections.abc import Callable

import numpy as np

from tuiplay.engine.world import World
from tuiplay.simulation.frame import Frame


def _is_max_bias(world: World) -> bool:
    """Or a lecturer's own version of it."""
    return world.state_names[:2] == ("A", "B") and world.action_names[0] == ("left", "right")


def _actions_vary(world: World) -> bool:
    rows = world.action_names
    return len(rows) > 1 and len({rows[S] for S in np.flatnonzero(world.deciding)}) > 1


def _is_plain_grid(world: World) -> bool:
    grid = world.grid
    return bool(grid and not any(grid.tiles[each].noise for each in set("".join(grid.rows))))


EXACT = "best_route worth heading_for best optimal cost error best_fit"
# The facts, why they cannot be told, and when that is so. The first that holds is given.
LIMITS: list[tuple[str, str, Callable[[Frame], object]]] = [
    ("left", "it is for the max-bias world", lambda f: not _is_max_bias(f.setup.world)),
    (
        "policy epsilon falls earns length cost left targets spread tried chances",
        "a planner takes no actions",
        lambda f: f.setup.algorithm.plans,
    ),
    (
        "route best_route q worth best optimal cost targets spread",
        "this rule only predicts the state values of a given policy",
        lambda f: f.setup.algorithm.follows,
    ),
    (
        "route best_route targets spread",
        "a bandit has no next state",
        lambda f: f.setup.world.bandit,
    ),
    (
        f"route q v chances changed tried tables {EXACT}",
        "this world is continuous",
        lambda f: f.setup.world.box,
    ),
    (f"route {EXACT}", "this world has no table of transitions", lambda f: f.setup.world.stepped),
    (
        "falls",
        "this environment does not say what a fall is",
        lambda f: f.setup.world.external,
    ),
    (
        "q v chances",
        "this environment does not number its states",
        lambda f: f.setup.world.undeclared,
    ),
    (
        "q changed targets spread",
        "this rule learns preferences, and no Q",
        lambda f: f.setup.algorithm.table != "Q",
    ),
    (
        "predicts heading_for spread",
        "this rule's values are only relative to the mean reward",
        lambda f: f.setup.algorithm.differential,
    ),
    ("epsilon cost", "it is not ε-greedy with one ε", lambda f: f.uniform_epsilon is None),
    (
        "heading_for",
        "it has no fixed point that can be solved for",
        lambda f: (
            f.setup.approximating
            or (f.on_policy and f.uniform_epsilon is None and not f.setup.algorithm.only_v)
        ),
    ),
    (
        "best optimal",
        "a planner has no step limit: quote heading_for",
        lambda f: f.setup.algorithm.plans,
    ),
    ("best_route", "its features cannot tell the states apart", lambda f: f.setup.blind),
    ("best_fit largest_weight", "it has no features", lambda f: not f.setup.approximating),
    (
        "changed",
        "this world gives each state its own first value",
        lambda f: f.setup.approximating and np.any(f.setup.world.weights),
    ),
    ("spread", "it is for a grid with no noise", lambda f: not _is_plain_grid(f.setup.world)),
    ("tried", "the actions differ from state to state", lambda f: _actions_vary(f.setup.world)),
    ("chances", "its rule does not tell them", lambda f: not f.tells_behaviour),
]


def objection(fact: str, frame: Frame) -> str:
    """Why that fact cannot be told of this learner, if it cannot. It runs and solves nothing."""
    return next((why for facts, why, holds in LIMITS if fact in facts.split() and holds(frame)), "")
