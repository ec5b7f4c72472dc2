"""Giving an agent features: which of its fields they replace, and what goes into those."""

from dataclasses import Field, field
from typing import Any

import numpy as np

from tuiplay.engine.core.declarations import LIKE_Q, Context, part
from tuiplay.engine.features.linear import FIRST_NAME, Linear, LinearV, linear_parts
from tuiplay.engine.features.path import Path
from tuiplay.engine.features.sets import FeatureSet, features_of
from tuiplay.engine.features.traces import FeatureTraces
from tuiplay.engine.parts.traces import Traces
from tuiplay.engine.storage import array, view, zeros


def with_features(declared: dict[str, Field[Any]], encoder: type | None) -> dict[str, Field[Any]]:
    """Every table of values becomes weights. With an encoder, the world is continuous."""
    changed = {
        name: part(LinearV if each.metadata["size"] else Linear)
        for name, each in declared.items()
        if each.metadata.get("linear")
    }
    if "traces" in declared and declared["traces"].default_factory is Traces:
        changed["traces"] = part(FeatureTraces)
    if encoder:
        changed["path"] = field(default_factory=lambda: Path(encoder()))
    for each in changed.values():
        each.type = object
    return declared | changed


def encoder_of(context: Context) -> type | None:
    world = context.world
    return type(features_of(world, context.settings).encoder()) if world.box else None


def fit(agent: Any, context: Context) -> None:
    """Fill in all but the weights, and those too if there are none yet."""
    features, mdp = features_of(context.world, context.settings), context.world.mdp
    index, x = _fit_path(agent.path, features) if context.world.box else features.rows
    if isinstance(getattr(agent, "traces", None), FeatureTraces):
        agent.traces.locate()
    usual = features.first_weights(context.settings.initial_q)
    for name, each in linear_parts(agent).items():
        like_q = context.algorithm.declared(name).get("start") == LIKE_Q
        first = usual if like_q else np.zeros(len(usual))
        by_action = type(each) is Linear
        each.index, each.x, each.first = view(index.ravel()), view(x.ravel()), view(first)
        each.active, each.unrolled = features.active, features.unrolled
        each.binary, each.scale = features.binary, features.scale
        each.columns, each.width = (mdp.actions, agent.width) if by_action else (1, 1)
        each.dimensions = 1 + by_action
        each.named = bool(context.world.box) and agent.path.lasting
        each.latest = agent.path.latest if each.named else zeros(0, "int64")
        each.offered = agent.action_counts
        if each.w is None:
            each.w = zeros((len(first), each.columns))
            if first.any():
                array(each.w)[:] = first[:, None]


def _fit_path(path: Path, features: FeatureSet) -> tuple[Any, Any]:
    """Features for the mesh and the points so far, with room for the rest."""
    path.encoder = features.encoder()
    path.latest = path.latest or zeros(4, "int64")
    path.first = features.world.mdp.states
    path.room = len(path.points) // path.encoder.dimensions
    so_far = features.at(array(path.points)[: path.length].reshape(-1, path.encoder.dimensions))
    index, x = (np.zeros((path.first + path.room, each.shape[1]), each.dtype) for each in so_far)
    for rows, mesh, own in zip((index, x), features.rows, so_far, strict=True):
        rows[: path.first], rows[path.first : path.first + len(own)] = mesh, own
    if path.lasting:
        path.room = min(path.room, FIRST_NAME - path.first)
    path.index, path.x = view(index.ravel()), view(x.ravel())
    return index, x
