"""Arrays of intervals in float64, rounded outward. docs/proof.md has the argument.

Only IEEE 754 is assumed: +, -, *, / and sqrt round to nearest. An end that is NaN says nothing, and
every comparison with it is false, so it can decide nothing.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Context, Decimal
from fractions import Fraction
from functools import cache
from math import inf, nextafter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from relu_riddles.model.affine import Number, nearest_float

Floats = NDArray[np.float64]

UNIT = 2.0**-53  # the relative error of one rounding
TINY = 2.0**-490  # it covers every underflow, and its square is still a normal float
_REACH, _PARTS = 340, 256  # exp(-340) < TINY


@dataclass(frozen=True)
class Bounds:
    """Each true value lies from `low` to `high`.

    With a `grain` above 0, a power of two, the ends are equal and are whole multiples of it.
    """

    low: Any
    high: Any
    grain: float = 0.0

    @classmethod
    def of(cls, values: Sequence[Number]) -> "Bounds":
        exact = [Fraction(value) for value in values]
        low, high = np.array(list(map(_neighbours, exact))).T
        if (low == high).all():
            return cls(low, low, 1 / max(value.denominator for value in exact))
        return cls(low, high)

    def __getitem__(self, index: Any) -> "Bounds":
        low = self.low[index]
        return Bounds(low, low if self.grain else self.high[index], self.grain)

    def reshaped(self, shape: Sequence[int]) -> "Bounds":
        return Bounds(self.low.reshape(shape), self.high.reshape(shape), self.grain)


def _neighbours(value: Fraction) -> tuple[float, float]:
    near = nearest_float(value)
    error = Fraction(near) - value
    return (nextafter(near, -inf) if error > 0 else near), (
        nextafter(near, inf) if error < 0 else near
    )


def widened(low: Any, high: Any, roundings: int) -> Bounds:
    """Bounds from ends that are not negative, and that this many roundings have moved."""
    share = 2 * (roundings + 2) * UNIT
    return Bounds(low * (1 - share) - TINY, high * (1 + share) + TINY)


def sum_of_products(pairs: Sequence[tuple[Bounds, Bounds]]) -> Bounds:
    if grain := min(a.grain * b.grain for a, b in pairs):
        reach = sum(abs(a.low).max() * abs(b.low).max() for a, b in pairs)
        if grain > TINY and reach < grain * 2**52:  # so every partial sum is a float
            total = sum(a.low * b.low for a, b in pairs)
            return Bounds(total, total, grain)
    low = high = size = 0.0
    for a, b in pairs:
        least, most = _product(a, b) if a.low.size <= b.low.size else _product(b, a)
        low, high, size = low + least, high + most, size + np.maximum(most, -least)
    slack = size * (2 * (len(pairs) + 2) * UNIT) + TINY
    return Bounds(low - slack, high + slack)


def _product(a: Bounds, b: Bounds) -> tuple[Any, Any]:
    """The least and the greatest product, each rounded to nearest."""
    if a.grain and a.low.size == 1:
        first, second = a.low * b.low, a.low * b.high
        return (first, second) if a.low.item() > 0 else (second, first)
    p, q, r, s = a.low * b.low, a.low * b.high, a.high * b.low, a.high * b.high
    least, most = np.minimum, np.maximum
    return least(least(p, q), least(r, s)), most(most(p, q), most(r, s))


def exp_below(x: Any) -> Any:
    """A number from 0 to exp(y), for every y that rounds to x or to more."""
    return _exp(x - abs(x) * (4 * UNIT)) * np.where(x > 1 - _REACH, 1 - 16 * UNIT, 0)


def exp_above(x: Any) -> Any:
    """A number from exp(y) up, for every y that rounds to x or to less."""
    x = np.maximum(x, -_REACH)
    return _exp(x + abs(x) * (4 * UNIT)) * np.where(x < _REACH - 1, 1 + 16 * UNIT, inf)


def _exp(x: Any) -> Any:
    """exp of x, cut to ±340, within 8 roundings. No library's exp is trusted for that."""
    x = np.fmin(np.fmax(x, -_REACH), _REACH)  # a NaN is left to the callers
    steps = np.rint(x * _PARTS)
    rest, index = x - steps / _PARTS, steps.astype(np.intp) + _REACH * _PARTS
    series = 1 + rest * (1 + rest * (1 / 2 + rest * (1 / 6 + rest * (1 / 24 + rest / 120))))
    return _powers_of_e()[index] * series


@cache
def _powers_of_e() -> Floats:
    """exp(k / 256) from exp(-340) up, each a product of two correctly rounded numbers."""
    exp = Context(prec=30).exp
    wholes = [float(exp(whole)) for whole in range(-_REACH, _REACH + 1)]
    parts = [float(exp(Decimal.from_float(part / _PARTS))) for part in range(_PARTS)]
    return np.outer(wholes, parts).ravel()
