from pathlib import Path

import numpy as np

from tuiplay.engine.core.algorithm import built_in, built_ins
from tuiplay.engine.routes import find_route
from tuiplay.rules.fit import lacking
from tuiplay.simulation import snapshots
from tuiplay.worlds.building import build_world
from tuiplay.worlds.loading import load_world

ROOT = Path(__file__).parent.parent
ERRORS = 4
"""Sampled figures are held to this many of their own standard errors."""


def table_world(*rows, start="a", **keys):
    """Rows are (state, action, next or None to end, reward[, probability])."""
    transitions = [
        {"state": s, "action": a, "reward": r, "probability": p[0] if p else 1}
        | ({"ends": True} if following is None else {"next": following})
        for s, a, following, r, *p in rows
    ]
    return build_world({"start": start, "transitions": transitions, **keys}, "test")


def chain(*rewards):
    """One action a state, straight to the end."""
    last = len(rewards) - 1
    return table_world(
        *((k, "go", None if k == last else k + 1, r) for k, r in enumerate(rewards)), start=0
    )


def grid_world(*rows, **keys):
    return build_world({"map": "\n".join(rows), **keys}, "test")


def assert_mean(samples, expected, rounding=0.0):
    """`rounding` is half the last digit of the expected figure."""
    samples = np.asarray(samples, float)
    error = samples.std(ddof=1) / np.sqrt(len(samples))
    assert abs(samples.mean() - expected) <= ERRORS * error + rounding, (samples.mean(), error)


def assert_above(a, b):
    """Paired samples."""
    gap = np.asarray(a, float) - b
    assert gap.mean() > ERRORS * gap.std(ddof=1) / np.sqrt(len(gap)), gap.mean()


def fitting(world):
    """The names of the built-in algorithms that run there."""
    world = load_world(world)
    return [each.name for each in built_ins() if not lacking(each, world)]


ON_GRIDS = sorted(fitting("cliff"))
ACTING = [name for name in ON_GRIDS if not built_in(name).plans]


def declared(algo, **settings):
    """Those of the settings that the algorithm has."""
    own = (
        built_in(algo).settings.keys() - {"gamma"}
        if built_in(algo).differential
        else built_in(algo).settings
    )
    return {k: v for k, v in settings.items() if k in own}


def drive(sim, action):
    """A planner cannot be driven, so it takes its own step."""
    return sim.step(None if sim.setup.algorithm.plans else action)


def routes(result):
    mdp, initial = result.setup.world.mdp, result.setup.settings.initial_q
    return np.array([find_route(mdp, q, initial).words for q in result.q])


def everything(sim):
    """All of a simulation's state, in a form that == compares bit for bit."""
    state = {**snapshots.take(sim.learner.run), **vars(sim.curve)}
    found = {k: v.tobytes() if isinstance(v, np.ndarray) else v for k, v in state.items()}
    # A model's arrays may have spare room at the end.
    found |= {
        k: v.rstrip(b"\0") for k, v in found.items() if "model." in k and isinstance(v, bytes)
    }
    return found | {"setup": sim.setup.in_effect, "waiting": sim.learner.waiting}
