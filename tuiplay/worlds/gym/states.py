"""The state of one of Gymnasium's own environments as plain data, which can be saved."""

import json
from typing import Any

import numpy as np

from tuiplay.engine.envs.observations import key_of
from tuiplay.engine.envs.outside import Moment, Outside
from tuiplay.engine.envs.stepped_world import SteppedWorld


def plain_state(world: SteppedWorld, moment: Moment | None = None) -> str:
    """All that changes in one of Gymnasium's own, as JSON. By default, after a seeded reset."""
    outside = Outside(world.source, 0, 0)
    outside.recall(moment) if moment else outside.reset()
    with outside:
        core = outside.env.unwrapped
        values = {
            name: _plain(value) for name, value in vars(core).items() if _changes(name, value)
        }
        state = [values, core.np_random.bit_generator.state, outside.resets]
        state.append(list(outside.rows))
    return json.dumps(state, sort_keys=True)


def moment_from(world: SteppedWorld, text: str) -> Moment:
    values, chance, resets, seen = json.loads(text)
    outside = Outside(world.source, 0, 0)
    with outside:
        core = outside.env.unwrapped
        vars(core).update({name: value for name, value in values.items() if _changes(name, value)})
        core.np_random.bit_generator.state = chance
    outside.resets = int(resets)
    for observation in seen:
        outside.rows[key_of(observation)]
    return outside.remember()


def _changes(name: str, value: Any) -> bool:
    parts = value if isinstance(value, list) or (name == "state" and np.ndim(value)) else [value]
    simple = all(isinstance(each, int | float | str | np.generic | None) for each in parts)
    return simple and not name.startswith(("_", "render_mode"))


def _plain(value: Any) -> Any:
    if isinstance(value, list | tuple | np.ndarray):
        return [*map(_plain, value)]
    return value.item() if isinstance(value, np.generic) else value
