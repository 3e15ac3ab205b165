"""Write a counterexample in few digits. What is shown must fail exactly as it is written."""

from collections.abc import Iterator
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from fractions import Fraction
from itertools import product

from relu_riddles.model.affine import nearest_float
from relu_riddles.model.claim import Point

_FEW_INPUTS = 4  # with more, all mixtures of rounding up and down would be too many
_SHORT_PLACES = 6
_MOST_DIGITS = 17


def length(point: Point) -> tuple[int, int, float, int]:
    """Sorts whole numbers first, then short decimals, then all else by its digits."""
    long = sum(not is_short(x) for x in point)
    size = sum(abs(nearest_float(x)) for x in point)
    return long, sum(map(_digits, point)), size, sum(x < 0 for x in point)


def is_short(x: Fraction) -> bool:
    return not 10**_SHORT_PLACES % x.denominator


def decimals_near(point: Point) -> Iterator[Point]:
    """Points of decimals near this one, with ever more digits."""
    for digits in range(1, _MOST_DIGITS + 1):
        choices = [sorted(_roundings(x, digits), key=lambda y: abs(y - x)) for x in point]
        if len(point) > _FEW_INPUTS:
            choices = [near[:1] for near in choices]
        yield from sorted(product(*choices), key=length)


def fractions_near(point: Point) -> Iterator[Point]:
    """Points of fractions near this one, with ever larger denominators."""
    for digits in range(1, _MOST_DIGITS + 1):
        yield tuple(x.limit_denominator(10**digits) for x in point)


def with_one_shortened(point: Point, position: int) -> list[Point]:
    """The shorter points that differ from this one only at `position`, shortest first."""
    x = point[position]
    values = {y for digits in range(1, _SHORT_PLACES + 1) for y in _roundings(x, digits)}
    changed = [(*point[:position], y, *point[position + 1 :]) for y in sorted(values)]
    return sorted((other for other in changed if length(other) < length(point)), key=length)


def _roundings(x: Fraction, digits: int) -> list[Fraction]:
    contexts = (Context(prec=digits, rounding=way) for way in (ROUND_FLOOR, ROUND_CEILING))
    return sorted({Fraction(0), *(Fraction(c.divide(*x.as_integer_ratio())) for c in contexts)})


def _digits(x: Fraction) -> int:
    """About how many digits a number takes, as a decimal or a fraction. Whole ones count as 0."""
    places = next((n for n in range(2 * _MOST_DIGITS) if 10**n % x.denominator == 0), None)
    return x.denominator.bit_length() * 3 // 5 + 1 if places is None else places
