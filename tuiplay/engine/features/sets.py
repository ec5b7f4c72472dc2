"""The features that some settings give a world: how many, and those of each state."""

from functools import cached_property, lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from tuiplay.engine.core.settings import Settings
from tuiplay.engine.features.linear import weighted_sums
from tuiplay.engine.features.settings import SETTINGS, TABLE
from tuiplay.engine.storage import INDEX, Array, view
from tuiplay.engine.world import World
from tuiplay.records import readonly

if TYPE_CHECKING:
    from tuiplay.engine.features.encoders import Encoder

MOST_NUMBERS = 50_000_000
UNROLLED = 1, 8, 16
"""The usual numbers of active features, each of which gets machine code of its own."""


@readonly
class FeatureSet:
    world: World
    kind: str
    groups: int
    tilings: int
    tiles: int
    order: int

    @property
    def binary(self) -> bool:
        """Whether every active feature is 1."""
        return self.kind in ("groups", "tiles")

    @cached_property
    def count(self) -> int:
        dimensions = len(self.world.ranges)
        if self.kind == "given":
            return int(self.world.features.shape[1])
        if not self.binary:
            return int((self.order + 1) ** dimensions)
        if self.kind == "groups" and not self.world.box:
            return min(self.groups, self.world.mdp.states)
        return int(self.active * self._side**dimensions)

    @property
    def active(self) -> int:
        """How many a state has at once."""
        return self.tilings if self.kind == "tiles" else 1 if self.binary else self.count

    @property
    def scale(self) -> float:
        """What α is multiplied by."""
        return 1 / self.active if self.binary else 1.0

    @property
    def unrolled(self) -> int:
        return self.active * (self.binary and self.active in UNROLLED)

    @property
    def _side(self) -> int:
        return self.tiles + (self.tilings > 1) if self.kind == "tiles" else self.groups

    def require_room(self, rows: int) -> None:
        """For the weights, and for the features of so many states."""
        sizes = {"weights": self.count * self.world.mdp.actions}
        sizes[f"numbers to describe {rows:,} states"] = rows * self.active
        for what, size in sizes.items():
            if size > MOST_NUMBERS:
                told = f"{size:,}" if size < 10**15 else f"about 10^{len(str(size)) - 1}"
                memory = f" ({size * 8e-9:,.1f} GB)" if size < 10**15 else ""
                raise ValueError(
                    f"these features need {told} {what}{memory}, and the most is {MOST_NUMBERS:,}"
                )

    def first_weights(self, initial_q: float) -> Array:
        """Those that make every value `initial_q`, unless the world brings its own.

        One more at the end stands for the states where nothing is decided, and never changes.
        """
        weights = np.full(self.count + 1, initial_q * self.scale)
        if self.kind == "given":
            fit = np.linalg.lstsq(self.world.features, np.full(self.world.mdp.states, initial_q))[0]
            weights[:-1] = fit + self.world.weights
        elif not self.binary:
            weights[1:-1] = 0
        return weights

    def encoder(self) -> "Encoder":
        from tuiplay.engine.features.encoders import Fourier, Polynomial, Tiles

        low, high = np.array(self.world.ranges, float).T
        count, dimensions = self.active, len(low)
        shared = view(low), view(1 / (high - low)), dimensions, count, self.unrolled
        if self.binary:
            return Tiles(*shared, self.tiles if self.kind == "tiles" else self.groups, self._side)
        terms = np.indices([self.order + 1] * dimensions).ravel()
        return (Fourier if self.kind == "fourier" else Polynomial)(*shared, view(terms, float))

    def at(self, points: Array) -> tuple[Array, Array]:
        """For each of these points a row of its active features, and one of their values."""
        index, x = self._blank(len(points))
        self.encoder().encode_all(index, x, np.asarray(points, float).T)
        return index, x

    def values_at(self, points: Any, w: Array) -> Array:
        """What those weights come to at one point, or at each of an array of them."""
        points, axes = np.asarray(points, float), [each.name for each in self.world.box]
        if points.shape[-1:] != (len(axes),) or not np.isfinite(points).all():
            raise ValueError(f"a point is {len(axes)} finite numbers: {', '.join(axes)}")
        index, x = self.at(points.reshape(-1, len(axes)))
        sums = weighted_sums(w.reshape(len(w), -1), index, x)
        return sums.reshape(points.shape[:-1] + w.shape[1:])

    @cached_property
    def rows(self) -> tuple[Array, Array]:
        """The same for every state."""
        world, (index, x) = self.world, self._blank(self.world.mdp.states)
        deciding = world.deciding
        if self.kind == "given":
            index[:], x[:] = np.arange(self.count), world.features
        elif self.kind != "groups" or world.box:
            index, x = self.at(world.points)
        elif self.count == len(index):
            index[:, 0] = np.arange(self.count)
        else:
            index[deciding, 0] = np.arange(deciding.sum()) * self.count // deciding.sum()
        index[~deciding] = self.count
        if not self.binary:
            x[~deciding] = np.eye(1, self.active)
        return index, x

    def matrix(self) -> Any:
        """(states, features), sparse. A state where nothing is decided has none."""
        from scipy.sparse import csr_array

        (index, x), states = self.rows, self.world.mdp.states
        values = np.ones(index.size) if self.binary else x.ravel()
        ends = np.arange(states + 1) * self.active
        return csr_array((values, index.ravel(), ends), (states, self.count + 1))[:, :-1]

    def _blank(self, rows: int) -> tuple[Array, Array]:
        return np.zeros((rows, self.active), INDEX), np.zeros(
            (rows, self.active * (not self.binary))
        )


def features_of(world: World, settings: Settings) -> FeatureSet:
    return _made(world, *(getattr(settings, k, s.default) for k, s in SETTINGS.items()))


def continuous_features(world: World, settings: Settings) -> FeatureSet:
    if not world.box:
        raise ValueError(f"{world.name} has states, not points: q has a row for each")
    return features_of(world, settings)


def objection_to(kind: object, world: World) -> str | None:
    """Why the world cannot have features of that kind, if it cannot."""
    if kind == TABLE:
        continuous = f"{world.name} is continuous, so no table will do: try features=tiles"
        return continuous if world.box else None
    if world.undeclared:
        return f"features need an observation_space, and {world.title} declares none"
    if kind == "given" and world.features is None:
        return f"{world.name} brings no features of its own: try groups or tiles"
    return None


@lru_cache(maxsize=16)
def _made(world: World, *chosen: Any) -> FeatureSet:
    features = FeatureSet(world, *chosen)
    if objection := objection_to(features.kind, world):
        raise ValueError(objection)
    features.require_room(world.mdp.states)
    return features
