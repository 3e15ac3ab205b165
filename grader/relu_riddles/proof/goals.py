"""Restate a claim as lower bounds on affine functions of the inputs and neurons."""

from decimal import Context
from fractions import Fraction
from functools import lru_cache
from itertools import product
from math import inf
from typing import NamedTuple

from relu_riddles.model.affine import ONE, Affine, combine, variable
from relu_riddles.model.claim import Case, Cycle, Span, Tolerance
from relu_riddles.proof.budget import Undecided

DIGITS = 30


class CurvedBound(Undecided):
    """A claim has no goals, as its bound on the input of a sigmoid would be a curve."""


class Floor(NamedTuple):
    """A lower bound. It is a float only as -inf, which all values clear, or inf, which none do."""

    value: Fraction | float
    strict: bool

    def cleared_by(self, value: Fraction) -> bool:
        return value > self.value if self.strict else value >= self.value


class Margin(NamedTuple):
    """`sign * head + rest` must clear `floors[x % len(floors)]`, where x is the first input."""

    sign: int
    rest: Affine
    floors: tuple[Floor, ...]


class Goal(NamedTuple):
    """Two margins, one for each side of the target, that must hold on a region."""

    box: tuple[Span, ...]
    where: tuple[Affine, ...]
    margins: tuple[Margin, ...]

    @property
    def walls(self) -> list[Affine]:
        """The forms that are at least 0 on just the goal's region, if it were all real."""
        walls = list(self.where)
        for index, span in enumerate(self.box, 1):
            walls += [] if span.low is None else [variable(index) - span.low]
            walls += [] if span.high is None else [span.high - variable(index)]
        return walls


@lru_cache(maxsize=1024)
def goals(
    case: Case, tolerance: Tolerance, squash: Affine | None, cautious: bool, digits: int = DIGITS
) -> tuple[Goal, ...]:
    """Goals that together say what `case` says.

    A bound moved through a sigmoid is irrational and has to be rounded. Meeting the `cautious`
    goals implies the claim; missing the others refutes it.
    """
    if isinstance(case.target, Cycle):
        labels, slope = case.target.labels, Affine({})
    else:
        labels, slope = (Fraction(0),), case.target
    if squash is not None and (slope.terms or tolerance.relative):
        raise CurvedBound

    found = []
    for signed_inputs in _orthants(len(case.box)) if tolerance.relative else [()]:
        allowance = combine((tolerance.relative, x) for x in signed_inputs)
        margins = []
        for side in (1, -1):
            # side * (output - target) >= -tolerance
            floors = tuple(
                Floor(side * label - tolerance.absolute, tolerance.strict_for(label))
                for label in labels
            )
            if squash is None:
                margins.append(Margin(side, allowance - side * slope, floors))
            else:
                margins.append(_through_sigmoid(side * squash, floors, cautious, digits))
        found.append(Goal(case.box, case.where + signed_inputs, tuple(margins)))
    return tuple(found)


def _orthants(count: int) -> list[tuple[Affine, ...]]:
    """Each choice of signs. Where all of its forms are at least 0, they are the `abs(inputs)`."""
    return list(product(*((variable(i + 1), -variable(i + 1)) for i in range(count))))


def _through_sigmoid(
    squash: Affine, floors: tuple[Floor, ...], cautious: bool, digits: int
) -> Margin:
    """Turn floors on `gain * sigmoid(head) + shift` into floors on `head` or `-head`."""
    shift, gain = squash.coefficient(0), squash.coefficient(1)
    if gain == 0:
        return Margin(0, ONE * shift, floors)
    # sigmoid(z) = 1 - sigmoid(-z) makes the gain positive.
    least = min(shift, shift + gain)
    moved = (
        Floor(_logit((floor.value - least) / abs(gain), cautious, digits), floor.strict)
        for floor in floors
    )
    return Margin(1 if gain > 0 else -1, Affine({}), tuple(moved))


@lru_cache(maxsize=1024)
def _logit(share: Fraction | float, round_up: bool, digits: int) -> Fraction | float:
    """The z with sigmoid(z) = share, rounded in the direction asked for."""
    if not 0 < share < 1:
        return -inf if share <= 0 else inf
    if share == Fraction(1, 2):
        return Fraction(0)
    part, whole = share.as_integer_ratio()
    # Both logarithms are correctly rounded and below 10**9, so each errs by under 10**-(digits+1).
    ln = Context(prec=digits + 10).ln
    estimate = round(Fraction(ln(part)) - Fraction(ln(whole - part)), digits)
    return estimate + Fraction(1 if round_up else -1, 10**digits)
