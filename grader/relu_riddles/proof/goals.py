"""Restate a claim as lower bounds on affine functions of the inputs and neurons."""

from decimal import Context
from fractions import Fraction
from functools import lru_cache
from itertools import product
from math import inf
from typing import NamedTuple

from relu_riddles.model.affine import ONE, Affine, combine, variable
from relu_riddles.model.claim import Piece, Point, Span, Tolerance
from relu_riddles.model.targets import FIRST_INPUT, Cycle, Product, Wall
from relu_riddles.proof.budget import Undecided

DIGITS = 30
_MOST_SIGNS = 10  # inputs under a relative tolerance, each of which doubles the goals


class CurvedBound(Undecided):
    """No prover can take a claim, as one of its bounds is a curve."""


class Floor(NamedTuple):
    """A lower bound. It is a float only as -inf, which all values clear, or inf, which none do."""

    value: Fraction | float
    strict: bool

    def cleared_by(self, value: Fraction) -> bool:
        return value > self.value if self.strict else value >= self.value


class Margin(NamedTuple):
    """`sign * head + rest` must clear `floors[phase % len(floors)]`. The goal has the phase.

    With a `curve`, the product of its two forms is added.
    """

    sign: int
    rest: Affine
    floors: tuple[Floor, ...]
    curve: tuple[Affine, Affine] | None = None


class Goal(NamedTuple):
    """Two margins, one for each side of the target, that must hold on a region."""

    box: tuple[Span, ...]
    where: tuple[Wall, ...]
    margins: tuple[Margin, ...]
    phase: Affine = FIRST_INPUT

    @property
    def walls(self) -> list[Wall]:
        """The walls around just the goal's region, if it were all real."""
        walls = list(self.where)
        for index, span in enumerate(self.box, 1):
            walls += [] if span.low is None else [Wall(variable(index) - span.low)]
            walls += [] if span.high is None else [Wall(span.high - variable(index))]
        return walls

    @property
    def axes(self) -> list[range]:
        """The values of each input. Raises Undecided unless they are all integers."""
        if not all(span.whole for span in self.box):
            raise Undecided
        return [range(int(span.low or 0), int(span.high or 0) + 1) for span in self.box]

    def is_missed(self, point: Point, head: Fraction) -> bool:
        """Whether a circuit with this head misses the goal, at a point of the box."""
        turn = int(self.phase.at(point)) if len(self.margins[0].floors) > 1 else 0
        return all(wall.admits(point) for wall in self.where) and not all(
            floors[turn % len(floors)].cleared_by(sign * head + rest.at(point))
            for sign, rest, floors, _ in self.margins
        )


@lru_cache(maxsize=1024)
def goals(
    piece: Piece, tolerance: Tolerance, squash: Affine | None, cautious: bool, digits: int = DIGITS
) -> tuple[Goal, ...]:
    """Goals that together say what `piece` says.

    A bound moved through a sigmoid is irrational and has to be rounded. Meeting the `cautious`
    goals implies the claim; missing the others refutes it.
    """
    target, labels, phase = piece.target, [Fraction(0)], FIRST_INPUT
    if isinstance(target, Cycle):
        labels, slope, phase = list(target.labels), Affine({}), target.of
    else:
        slope = target.rest if isinstance(target, Product) else target
    if squash is not None and (isinstance(target, Product) or slope.terms or tolerance.relative):
        raise CurvedBound

    if tolerance.relative and len(piece.box) > _MOST_SIGNS:
        raise Undecided

    found = []
    for signed_inputs in _orthants(len(piece.box)) if tolerance.relative else [()]:
        allowance = combine((tolerance.relative, x) for x in signed_inputs)
        margins = []
        for side in (1, -1):
            # side * (output - target) >= -tolerance
            floors = tuple(
                Floor(side * label - tolerance.absolute, tolerance.strict_for(label))
                for label in labels
            )
            if squash is None:
                curve = (
                    (-side * target.first, target.second) if isinstance(target, Product) else None
                )
                margins.append(Margin(side, allowance - side * slope, floors, curve))
            else:
                margins.append(_through_sigmoid(side * squash, floors, cautious, digits))
        walls = (*piece.where, *map(Wall, signed_inputs))
        found.append(Goal(piece.box, walls, tuple(margins), phase))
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
