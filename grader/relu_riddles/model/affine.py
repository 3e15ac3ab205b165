"""Affine functions with exact rational coefficients."""

import sys
from collections.abc import Iterable, Sequence
from fractions import Fraction
from math import gcd, lcm

from msgspec import Struct

Number = int | float | Fraction


class Affine(Struct, frozen=True, array_like=True):
    """An affine function: `sum(weight * variable[i] for i, weight in terms.items()) / scale`.

    Variable 0 is the constant 1. The inputs follow, and then the neurons.
    """

    terms: dict[int, int]
    scale: int = 1

    def coefficient(self, index: int) -> Fraction:
        return Fraction(self.terms.get(index, 0), self.scale)

    def at(self, point: Sequence[Number]) -> Fraction:
        variables, total, scale = (1, *point), 0, 1
        for index, weight in self.terms.items():  # in integers, as Fractions are slow
            numerator, denominator = Fraction(variables[index]).as_integer_ratio()
            common = lcm(scale, denominator)
            total = total * (common // scale) + weight * numerator * (common // denominator)
            scale = common
        return Fraction(total, scale * self.scale)

    @property
    def weights(self) -> int:
        """How many variables it reads, the constant aside."""
        return len(self.terms) - (0 in self.terms)

    @property
    def bits(self) -> int:
        return max(map(int.bit_length, [self.scale, *self.terms.values()]))

    def __hash__(self) -> int:
        return hash((frozenset(self.terms.items()), self.scale))

    def __add__(self, other: "Affine | Number") -> "Affine":
        return combine([(1, self), (1, affine(other))])

    def __sub__(self, other: "Affine | Number") -> "Affine":
        return combine([(1, self), (-1, affine(other))])

    def __rsub__(self, other: Number) -> "Affine":
        return affine(other) - self

    def __mul__(self, factor: Number) -> "Affine":
        return combine([(factor, self)])

    def __neg__(self) -> "Affine":
        return self * -1

    __radd__ = __add__
    __rmul__ = __mul__


ONE = Affine({0: 1})


def variable(index: int) -> Affine:
    return Affine({index: 1})


def as_written(value: Number) -> Fraction:
    """Read a number as it was typed: 0.01 is one hundredth, not the float next to it."""
    return Fraction(str(value))


def affine(value: Affine | Number) -> Affine:
    return value if isinstance(value, Affine) else ONE * value


def combine(pairs: Iterable[tuple[Number, Affine]]) -> Affine:
    """The exact weighted sum, in lowest terms."""
    parts = []
    scale = 1
    for weight, form in pairs:
        if weight:
            numerator, denominator = weight.as_integer_ratio()
            denominator *= form.scale
            parts.append((numerator, denominator, form.terms))
            if denominator != scale:
                scale = lcm(scale, denominator)
    total: dict[int, int] = {}
    for numerator, denominator, terms in parts:
        factor = numerator * (scale // denominator)
        if factor == 1 and not total:
            total.update(terms)
            continue
        for index, term in terms.items():
            total[index] = total.get(index, 0) + factor * term
    common = gcd(scale, *total.values()) if scale > 1 else 1
    if common > 1 or not all(total.values()):
        total = {index: term // common for index, term in total.items() if term}
    return Affine(total, scale // common)


def nearest_float(numerator: int | Fraction, denominator: int = 1) -> float:
    """The quotient as a float, which is always finite."""
    try:
        return float(numerator / denominator)
    except OverflowError:
        return sys.float_info.max if numerator > 0 else -sys.float_info.max
