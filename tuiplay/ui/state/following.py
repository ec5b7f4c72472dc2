"""How the learners of one screen follow a world or settings that were taken up on another."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from tuiplay.engine.core.algorithm import Algorithm, setting_named
from tuiplay.rules.fit import carried
from tuiplay.rules.rivals import varied
from tuiplay.rules.setup import RESTARTING, Setup
from tuiplay.simulation.simulation import Simulation
from tuiplay.ui.state.learners import Learners


def moved_to(learners: Learners, rules: Sequence[Algorithm], old: Setup, new: Setup) -> Learners:
    """Fresh learners in the new world, which still differ as these did."""
    apart, shared = varied(learners.setups), _values(old)

    def own(lane: Setup) -> dict[str, Any]:
        values = vars(lane.settings).items()
        return {k: v for k, v in values if k in apart or (k in lane.given and v != shared.get(k))}

    pairs = zip(carried(rules, learners.setups[0].world, new.world), learners.setups, strict=True)
    # What a learner brings may not suit the new world, as an α above 1 suits only tiles.
    setups = (replace(new, given={**new.given, **own(lane)}).suited(rule) for rule, lane in pairs)
    return learners.with_lanes([*map(Simulation.of, setups)])


def with_changes(learners: Learners, old: Setup, new: Setup) -> Learners | None:
    """A copy that keeps what it has learned, so that the original can come back untouched.
    None if nothing changes."""
    before = _values(old)
    after = {name: setting_named(name).default for name in before} | _values(new)
    changes = {
        k: v
        for k, v in after.items()
        if k not in RESTARTING and v != before.get(k, setting_named(k).default)
    }
    if new.features != old.features:  # Its α is for those, and these learners keep theirs.
        changes.pop("alpha", None)
    if new.world is not old.world:
        changes["world"] = new.world
    if not changes:
        return None
    own, twin = varied(learners.setups), learners.twin()
    twin.change(range(len(twin.frames)), new, **{k: v for k, v in changes.items() if k not in own})
    return twin


def _values(setup: Setup) -> dict[str, Any]:
    return {**setup.given, **vars(setup.settings)}
