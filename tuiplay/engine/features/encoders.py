"""From a point to its features (Sutton and Barto, 9.5).

`encode` writes row S of `index` and `x`: which features are active, and how strongly. Given an
array for each coordinate, the same lines write the rows of many points, as in `encode_all`.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from tuiplay.engine.core.chance import MASK
from tuiplay.engine.core.declarations import derived
from tuiplay.engine.storage import Array, Fixed, Vector, array
from tuiplay.records import mutable

LAST = 1 - 2**-40
"""A point on the far edge belongs to the last tile."""


@mutable
class Encoder:
    low: Vector[float] = derived()
    per_unit: Vector[float] = derived()
    dimensions: Fixed[int] = derived()
    active: int = derived()
    unrolled: Fixed[int] = derived()
    """`active` again, where that is the usual number, and otherwise 0."""

    def unit(self, point: Any, d: int) -> Any:
        """How far along its range the point is in that dimension, from 0 to 1."""
        return np.minimum(np.maximum((point[d] - self.low[d]) * self.per_unit[d], 0.0), 1.0)

    def encode(self, index: Any, x: Any, S: Any, point: Any) -> None:
        raise NotImplementedError

    def encode_all(self, index: Array, x: Array, coordinates: Array) -> None:
        self.encode(index.T, x.T, 0, coordinates)


@mutable
class Tiles(Encoder):
    tiles: int = derived()
    side: int = derived()
    """One more than `tiles`, if any tiling is shifted."""

    def encode(self, index: Any, x: Any, S: Any, point: Any) -> None:
        count = self.unrolled if self.unrolled else self.active
        for d in range(self.dimensions):
            fine = np.int64(self.unit(point, d) * (self.tiles * count * LAST)) & MASK
            for k in range(count):
                # Odd multiples, so that the tilings do not line up along a diagonal.
                tile = (fine + (2 * d + 1) * k % count) // count
                index[S * count + k] = (index[S * count + k] if d else k) * self.side + tile


@mutable
class Fourier(Encoder):
    """cos(π c · s), for every c of whole numbers up to the order."""

    terms: Vector[float] = derived()
    """The c of each feature in the first dimension, then in the second, and so on."""

    def encode(self, index: Any, x: Any, S: Any, point: Any) -> None:
        count = self.active
        for d in range(self.dimensions):
            s = self.unit(point, d)
            for k in range(count):
                x[S * count + k] = (x[S * count + k] if d else 0.0) + self.terms[d * count + k] * s
        for k in range(count):
            index[S * count + k], x[S * count + k] = k, np.cos(np.pi * x[S * count + k])

    def encode_all(self, index: Array, x: Array, coordinates: Array) -> None:
        """There may be thousands of features, so they go as one, whose c are arrays."""
        terms: Any = array(self.terms).reshape(self.dimensions, -1)
        as_one = replace(self, active=1, terms=terms)
        as_one.encode(index[None], x[None], 0, coordinates[..., None])
        index[:] = np.arange(self.active)


@mutable
class Polynomial(Fourier):
    """The product of each coordinate to the power c, likewise."""

    encode_all = Encoder.encode_all  # A square would round otherwise, if its c were in an array.

    def encode(self, index: Any, x: Any, S: Any, point: Any) -> None:
        count = self.active
        for d in range(self.dimensions):
            s = self.unit(point, d)
            for k in range(count):
                factor = s ** self.terms[d * count + k]
                index[S * count + k] = k
                x[S * count + k] = (x[S * count + k] if d else 1.0) * factor
