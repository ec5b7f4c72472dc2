"""The axes of an environment whose observations are continuous."""

import random
from dataclasses import replace
from typing import Any

import numpy as np

from tuiplay.engine.envs.observations import atoms
from tuiplay.engine.envs.outside import Outside, Source
from tuiplay.engine.storage import Array
from tuiplay.engine.world import Axis, World
from tuiplay.worlds.building import unnamed
from tuiplay.worlds.fields import brief

MAX_DIMENSIONS = 10
UNBOUNDED = 1e6
"""A limit this far out says only that there is none."""
TRIAL_EPISODES, TRIAL_STEPS = 20, 100
ENDS = "low", "high"


def dimensions(kind: str, observation: Any) -> int:
    if (count := len(list(atoms(observation)))) > MAX_DIMENSIONS:
        raise ValueError(
            f"{kind} has continuous observations of {count:,} numbers, and features can cover "
            f"{MAX_DIMENSIONS}: wrap it so that it returns fewer"
        )
    return count


def usual(box: tuple[Axis, ...]) -> dict[str, Any]:
    """Coarser tiles for more axes, since their number is a power of that."""
    return {"features": "tiles", "tiles": max(2, min(8, 18 // len(box)))}


def axes(source: Source, space: Any) -> tuple[Axis, ...]:
    """As the space declares them. Any other limit is a little past where random play goes."""
    seen = _random_points(source)
    least, most = seen.min(axis=0), seen.max(axis=0)
    margin = np.where(most > least, (most - least) / 4, 1.0)
    low, high = least - margin, most + margin
    if np.size(getattr(space, "low", ())) == len(low):
        lows, highs = (np.ravel(getattr(space, end)).astype(float) for end in ENDS)
        slack = margin / 100
        # Many a wrapper changes the observations, and leaves their space as it was.
        kept = (lows < highs) & (lows - slack <= least) & (most <= highs + slack)
        low = np.where(kept & (abs(lows) < UNBOUNDED), lows, low)
        high = np.where(kept & (abs(highs) < UNBOUNDED), highs, high)
    return tuple(Axis(f"s[{d}]", float(low[d]), float(high[d])) for d in range(len(low)))


def _random_points(source: Source) -> Array:
    outside, draws, points = Outside(source, 0, 0), random.Random(0), []
    with outside:
        for _ in range(TRIAL_EPISODES):
            outside.reset()
            points.append(outside.point.tolist())
            for _ in range(TRIAL_STEPS):
                ended = any(outside.step(draws.randrange(len(source.actions)))[2:])
                points.append(outside.point.tolist())
                if ended:
                    break
    return np.array(points)


def within(world: World, low: Any = None, high: Any = None) -> World:
    """The same environment, with the user's own ranges for its features to cover."""
    if not (world.external and world.box):
        raise ValueError("low and high are for an environment with continuous observations")
    ends = np.array(world.ranges).T
    for row, name, given in zip(ends, ENDS, (low, high), strict=True):
        try:
            row[:] = row if given is None else np.reshape(np.asarray(given, float), len(row))
        except (TypeError, ValueError, OverflowError):
            raise ValueError(f"{name} must be {len(row)} numbers, not {brief(given)}") from None
    if not ((abs(ends) < 1e100).all() and (ends[1] - ends[0] > 1e-100).all()):
        raise ValueError("low and high must be finite, and each low less than its high")
    box = tuple(
        Axis(each.name, *span) for each, span in zip(world.box, ends.T.tolist(), strict=True)
    )
    words = "".join(f",{k}={row}" for k, row in zip(ENDS, ends.tolist(), strict=True))
    if not world.name.startswith("gym:"):
        return unnamed(
            replace(world, name=world.name[:-9], box=box, spec={**world.spec, "box": words})
        )
    name = world.name.partition(",low=")[0] + words.replace(" ", "")
    return replace(world, name=name, box=box, spec={"stepped": name})
