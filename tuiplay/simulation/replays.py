"""Whether a stepped environment does again what it did. It may keep state where no copy has it."""

from dataclasses import replace
from operator import attrgetter

import numpy as np

from tuiplay.simulation.learner import Learner
from tuiplay.simulation.timeline import NO_TABLES, Checkpoint


def no_replay(learner: Learner, what: str) -> ValueError:
    return ValueError(
        f"cannot {what}: {learner.setup.world.title} does not repeat its steps, since it has "
        "state or chance outside its own object"
    )


def replays(learner: Learner, step: int) -> bool:
    """Tries the stretch between the checkpoints on either side of that step."""
    from tuiplay.engine.envs.stepped_world import SteppedWorld

    world, past = learner.setup.world, learner.timeline
    if not isinstance(world, SteppedWorld) or world.is_named:
        return True
    if not world.repeatable:
        return False
    known = sorted([*past.checkpoints, learner.checkpoint()], key=attrgetter("step"))
    start = past.checkpoint_for(step - 1)
    end = next((c for c in known if c.step >= step), known[-1])
    twin = Learner(replace(past, checkpoints=[start], tables={}, table_stride=NO_TABLES))
    twin.restore(start)
    twin.run_until(step=end.step)
    return same_past(twin.checkpoint(), end)


def same_past(a: Checkpoint, b: Checkpoint) -> bool:
    paths: tuple[str, ...] = "agent.visits", "watch.trail", "state", "episode_return"
    if "agent.path.points" in a.snapshot:  # Its states only number the rows of a path.
        paths = "agent.Q.w", "episode_return"
    same = all(np.array_equal(a.snapshot[path], b.snapshot[path], True) for path in paths)
    return same and np.array_equal(a.curve.sums[:3], b.curve.sums[:3])
