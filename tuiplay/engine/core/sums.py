"""Arithmetic that writes itself down, so that a sum on screen cannot differ from its result."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

SUM, PRODUCT, NUMBER = range(3)


@dataclass(frozen=True)
class Term:
    value: float
    text: str
    binding: int = NUMBER

    def __str__(self) -> str:
        return self.text

    def __add__(self, other: "Term") -> "Term":
        return self._joined("+", other, self.value + other.value, SUM)

    def __sub__(self, other: "Term") -> "Term":
        return self._joined("−", other, self.value - other.value, SUM)

    def __mul__(self, other: "Term") -> "Term":
        return self._joined("×", other, self.value * other.value, PRODUCT)

    def __truediv__(self, other: "Term") -> "Term":
        return self._joined("/", other, self.value / other.value, PRODUCT)

    @property
    def worked(self) -> str:
        """With its result, as in 1 + 2 = 3."""
        return self.text if self.binding == NUMBER else f"{self.text} = {number(self.value)}"

    def giving(self, value: float) -> "Term":
        """Itself if it comes to that value, or else the bare value.

        A copied rule is often edited while its `explain` is not.
        """
        same = math.isclose(self.value, value, rel_tol=1e-9, abs_tol=1e-12)
        return self if same else number(value)

    def _joined(self, sign: str, other: "Term", value: float, binding: int) -> "Term":
        left = f"({self})" if self.binding < binding else self.text
        bare = other.binding > binding and not other.text.startswith("−")
        return Term(value, f"{left} {sign} {other.text if bare else f'({other})'}", binding)


def number(value: float) -> Term:
    """An estimate: two decimals, and three digits however small it is."""
    size = abs(value)
    return Term(
        float(value), _signed(value, "#.3g" if 0 < size < 1 else ".2f" if size < 1e7 else ".3g")
    )


def given(value: float) -> Term:
    """A setting, a chance or a reward, with no trailing zeros."""
    return Term(
        float(value), _signed(value, ".6g" if 0.999 < value < 1 or abs(value) >= 1e3 else ".4g")
    )


def total(terms: Iterable[Term]) -> Term:
    first, *rest = terms
    return sum(rest, first)


def _signed(value: float, form: str) -> str:
    return f"{value:z{form}}".replace("-", "−")
