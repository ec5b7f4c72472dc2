"""How good a live learner's greedy policy has been, from the tables of its past."""

import weakref

import numpy as np

from tuiplay.engine.mdp import MDP
from tuiplay.engine.routes import greedy_policy
from tuiplay.engine.solver.judging import totals_within
from tuiplay.engine.storage import Array
from tuiplay.rules.setup import Setup
from tuiplay.simulation.frame import Frame

SAMPLED_STEPS = 1000
CURVE_OUTCOMES = 500_000
"""The greedy curve of a large world has fewer points: as many as back up this many outcomes."""
_judged: dict[int, tuple[float, ...]] = {}
"""By the id of a table of the past, for as long as that lives."""


def greedy_curve(frame: Frame) -> Array:
    """Rows of (episode, success, return, steps, step), up to the present."""
    most = max(2, CURVE_OUTCOMES // len(frame.phase.mdp.reward))
    past = frame.past[:: 1 << (len(frame.past) // most).bit_length()]
    past = () if frame.setup.world.drifts else past  # The arms that those met are gone.
    moments = [*past, (frame.steps, frame.q, frame.setup)]
    due: dict[tuple[MDP, int], list[Array]] = {}
    for step, q, setup in moments:
        mdp = (
            frame.phase.mdp
            if q is frame.q or setup.world.bandit
            else setup.world.phase_at(step).mdp
        )
        if id(q) not in _judged and q.shape == mdp.available.shape:
            due.setdefault((mdp, setup.settings.max_steps), []).append(q)
    for (mdp, limit), tables in due.items():
        policies = greedy_policy(np.array(tables))[:, mdp.available]
        for q, *totals in zip(tables, *totals_within(mdp, policies, limit), strict=True):
            _remember(q, tuple(totals))
    return _rows(frame, moments)


def _remember(q: Array, totals: tuple[float, ...]) -> None:
    _judged[id(q)] = totals
    weakref.finalize(q, _judged.pop, id(q), None)


def _rows(frame: Frame, moments: list[tuple[int, Array, Setup]]) -> Array:
    rows = np.array([(step, *_judged[id(q)], step) for step, q, _ in moments if id(q) in _judged])
    rows[:, 0] = frame.curve.episodes_by(rows[:, 0])
    return rows


def sampled_curve(frame: Frame) -> Array:
    """Like `greedy_curve`, from episodes. Each call takes on a few more earlier tables."""
    from tuiplay.engine.envs.rollouts import Greedy, sample_stepped

    spread = sorted(frame.past, key=lambda each: -(each[0] & -each[0]))  # Round steps first.
    due = [(q, setup) for _, q, setup in spread if id(q) not in _judged][:3]
    for q, setup in [*due, (frame.q, frame.setup)]:
        _remember(q, sample_stepped(setup.world, setup.settings, Greedy.of(q), SAMPLED_STEPS, 0))
    return _rows(frame, [*frame.past, (frame.steps, frame.q, frame.setup)])
