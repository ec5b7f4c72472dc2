"""One measure of some live learners, brought up to date a slice at a time."""

import time
from collections.abc import Sequence

from tuiplay.engine.compile import kernels
from tuiplay.engine.world import MAX_LIVE_STATES
from tuiplay.render.live_charts import Reading
from tuiplay.simulation.curve import Curve
from tuiplay.simulation.frame import Frame
from tuiplay.simulation.gauge import Gauge

SLICE_SECONDS = 0.1
NOTHING = Curve()


class Meter:
    def __init__(self, name: str) -> None:
        self.name, self.busy, self.behind = name, False, False
        self._lanes: dict[int, tuple[Frame, Gauge | None, Reading]] = {}

    @property
    def frames(self) -> list[Frame]:
        return [frame for frame, _, _ in self._lanes.values()]

    def readings(self, frames: Sequence[Frame]) -> list[Reading]:
        known = {k: lane[2] for k, frame in enumerate(frames) if (lane := self._lane(k, frame))}
        return [known.get(k, Reading(self.name, NOTHING, done=0)) for k in range(len(frames))]

    def follow(self, frames: Sequence[Frame]) -> None:
        """It may have to solve the world: call it off the UI's thread."""
        lanes = {k: self._follow(k, frame, len(frames)) for k, frame in enumerate(frames)}
        self._lanes, self.behind = lanes, any(lane[2].done < 1 for lane in lanes.values())

    def _lane(self, k: int, frame: Frame) -> tuple[Frame, Gauge | None, Reading] | None:
        """What is known of this learner, and not of one that it has replaced."""
        lane = self._lanes.get(k)
        same = lane and lane[0].timeline.checkpoints[0] is frame.timeline.checkpoints[0]
        return lane if same else None

    def _follow(self, k: int, frame: Frame, lanes: int) -> tuple[Frame, Gauge | None, Reading]:
        blank = Reading(self.name, NOTHING)
        before, gauge, old = self._lane(k, frame) or (frame, None, blank)
        if frame.phase.mdp.states > MAX_LIVE_STATES and self.name not in ("reward", "value_change"):
            note = f"over {MAX_LIVE_STATES:,} states: use tuiplay run --measure {self.name}"
            return frame, None, blank._replace(refusal=note)
        if self.name.endswith("error") and not frame.tells_target:
            note = "its rule picks its own actions, so its fixed point is unknown"
            return frame, gauge, blank._replace(refusal=note)
        try:
            gauge = gauge or Gauge(frame.timeline, self.name)
            gauge.follow(frame.timeline, frame.steps, SLICE_SECONDS / lanes)
        except ValueError as error:
            return frame, gauge, blank._replace(refusal=str(error))
        ghost = old.ghost if frame.ghost is before.ghost else old.curve
        if gauge.steps >= frame.steps:
            return frame, gauge, Reading(self.name, gauge.curve, ghost, gauge.refusal)
        if frame.steps > 20 * (gauge.steps - old.curve.total("steps")):
            gauge.prepare_compiled()
            if kernels.busy() and not gauge.was_compiled:
                time.sleep(3 * SLICE_SECONDS / lanes)  # Leave the interpreter to the compiler.
        return frame, gauge, Reading(self.name, gauge.curve, ghost, done=gauge.steps / frame.steps)
