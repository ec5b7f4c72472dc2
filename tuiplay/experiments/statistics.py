"""Means and 95% intervals over runs, built up without keeping the runs."""

import math
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

import numpy as np

from tuiplay.engine.storage import Array


class Estimate(NamedTuple):
    mean: float
    margin: float
    """Half the width of the 95% interval; NaN from a single run."""

    @classmethod
    def of(cls, samples: Array) -> "Estimate":
        moments = Moments.of(samples)
        return cls(float(moments.mean), float(moments.margin))

    @property
    def excludes_zero(self) -> bool:
        return abs(self.mean) > self.margin


@cache
def student_t(runs: int) -> float:
    if runs < 2:
        return math.nan
    from scipy.special import stdtrit

    return float(stdtrit(runs - 1, 0.975))


def is_repeated(rows: Array) -> bool:
    """Whether they are all views of one row, as from `np.broadcast_to`."""
    return rows.size > 0 and rows.strides[0] == 0


def margin(squares: Array, runs: int) -> Array:
    return student_t(runs) * np.sqrt(np.maximum(squares, 0) / max(1, runs * (runs - 1)))


@dataclass(frozen=True)
class Moments:
    runs: int
    mean: Array
    squares: Array
    """Summed squared deviations or, if paired, their products between every two columns."""

    @classmethod
    @np.errstate(all="ignore")  # Runs may have diverged.
    def of(cls, samples: Array, *, paired: bool = False) -> "Moments":
        """From one row of `samples` for each run."""
        if is_repeated(samples) and len(samples) > 1:
            return replace(cls.of(samples[:1], paired=paired), runs=len(samples))
        mean = samples.mean(axis=0)
        deviations = samples - mean
        products = "r...i,r...j->...ij" if paired else "r...,r...->..."
        return cls(len(samples), mean, np.einsum(products, deviations, deviations))

    @np.errstate(all="ignore")
    def __add__(self, other: "Moments") -> "Moments":
        """Chan's rule, which stays accurate where sums of squares would cancel."""
        runs, gap = self.runs + other.runs, other.mean - self.mean
        paired = self.squares.ndim > gap.ndim
        between = gap[..., :, None] * gap[..., None, :] if paired else gap * gap
        squares = self.squares + other.squares + between * (self.runs * other.runs / runs)
        return Moments(runs, self.mean + gap * (other.runs / runs), squares)

    @property
    def margin(self) -> Array:
        return margin(self.squares, self.runs)

    def gap(self, row: int, i: int, j: int) -> Estimate:
        """Column i less column j, run by run, if it is paired."""
        mean, products = self.mean[row], self.squares[row]
        squares = products[i, i] + products[j, j] - 2 * products[i, j]
        return Estimate(float(mean[i] - mean[j]), float(margin(squares, self.runs)))


@dataclass(frozen=True)
class Samples:
    """In place of paired `Moments` where there are fewer runs than columns, as it is smaller."""

    values: Array

    @property
    def runs(self) -> int:
        return len(self.values)

    def __add__(self, other: "Samples") -> "Samples":
        return Samples(np.concatenate([self.values, other.values]))

    def gap(self, row: int, i: int, j: int) -> Estimate:
        return Estimate.of(self.values[:, row, i] - self.values[:, row, j])
