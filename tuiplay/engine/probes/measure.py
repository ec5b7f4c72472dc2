"""A measure, and the probe that reads any number of them."""

import importlib
from collections.abc import Iterator, Sequence
from typing import Any, ClassVar

from tuiplay.engine.core.assembly import new_state
from tuiplay.engine.core.declarations import Context, Declared
from tuiplay.engine.core.loop import Probe, Run
from tuiplay.engine.core.settings import canonical, unknown
from tuiplay.engine.probes.measures import NAMES
from tuiplay.engine.storage import Saved, Vector, zeros
from tuiplay.records import mutable


class Measure(Declared):
    """A module of `measures` has one subclass, named like the module. If that rests on the
    world's table, a second has OnBandit after its name and reads the run's own arms."""

    WORDS: ClassVar[str]
    """For an axis."""
    LOWER_IS_BETTER: ClassVar[bool] = False
    SHARE: ClassVar[bool] = False
    CUMULATIVE: ClassVar[bool] = False
    """Whether a run is summed up by its last reading, and not by the mean of all."""

    PER_STEP: ClassVar[bool] = False
    """Whether a reading is a mean over steps, so that a long episode counts for more."""
    BY_GAMMA: ClassVar[bool] = False
    """Whether it is held against exact values, which differ from one γ to another."""

    def moved(self, run: Run) -> None:
        pass

    def read(self, run: Run) -> float:
        raise NotImplementedError


def curve_name(name: object) -> str:
    """A measure as people may spell it, by its one true name."""
    name = canonical(str(name)).replace("-", "_")
    return "length" if name == "steps" else name


def measure_named(name: str, bandit: bool = False) -> type[Measure]:
    if name not in NAMES:
        raise unknown("measure", name, ("return", "length", *NAMES))
    module = importlib.import_module(f"tuiplay.engine.probes.measures.{name}")
    kind: type[Measure] = getattr(module, name.title().replace("_", ""))
    return getattr(module, f"{kind.__name__}OnBandit", kind) if bandit else kind


@mutable
class Readings(Probe):
    """One measure and then the rest, so that compiled code knows each of them."""

    measure: Saved[Measure]
    values: Vector[float]
    rest: Probe

    def moved(self, run: Run) -> None:
        self.measure.moved(run)
        self.rest.moved(run)

    def read(self, run: Run, row: int) -> None:
        self.values[row] = self.measure.read(run)
        self.rest.read(run, row)

    def restart(self, blank: Any) -> None:
        self.measure.restart(blank.measure)
        self.rest.restart(blank.rest)


def new_readings(names: Sequence[str], context: Context, rows: int) -> Probe:
    if not names:
        return Probe()
    measure = new_state(measure_named(names[0], context.world.bandit), context)
    if type(measure).moved is not Measure.moved:
        context.algorithm.require_acting(f"the measure {names[0]}")
    return Readings(measure, zeros(rows), new_readings(names[1:], context, rows))


def each_reading(probe: Probe) -> Iterator[Readings]:
    while isinstance(probe, Readings):
        yield probe
        probe = probe.rest
