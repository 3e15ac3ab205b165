"""Restate a claim as lower bounds on affine functions of the inputs and neurons."""

from decimal import Context
from fractions import Fraction
from functools import lru_cache
from itertools import product
from math import inf
from typing import NamedTuple

from relu_riddles.model.affine import ONE, Affine, combine, variable
from relu_riddles.model.claim import Claim, Piece, Point, Span
from relu_riddles.model.targets import FIRST_INPUT, Cycle, OutputOf, Product, Wall
from relu_riddles.model.tolerance import Tolerance
from relu_riddles.proof.effort import Undecided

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

    def shortfall(self, head: Affine, phase: int = 0) -> Affine:
        """How far a straight margin lies below its floor. Of an infinite one, only the sign."""
        floor = self.floors[phase].value
        if isinstance(floor, float):
            return ONE if floor > 0 else -ONE
        return floor - (head * self.sign + self.rest)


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
    def is_curved(self) -> bool:
        return self.margins[0].curve is not None

    @property
    def is_on_reals(self) -> bool:
        return not any(span.whole for span in self.box)

    @property
    def on_the_reals(self) -> "Goal":
        """A goal that implies this one: on all reals of the box, and with the highest floors."""
        box = tuple(span._replace(whole=False) for span in self.box)
        margins = tuple(margin._replace(floors=(max(margin.floors),)) for margin in self.margins)
        return Goal(box, self.where, margins)

    @property
    def axes(self) -> list[range]:
        """The values of each input. Raises Undecided unless they are all integers."""
        if not all(span.whole for span in self.box):
            raise Undecided
        return [range(int(span.low or 0), int(span.high or 0) + 1) for span in self.box]

    def is_missed(self, point: Point, head: Fraction) -> bool:
        """Whether the point lies in the goal's region, and this head misses the goal there."""
        if not all(map(Span.holds, self.box, point)) or not all(
            w.admits(point) for w in self.where
        ):
            return False
        turn = int(self.phase.at(point)) if len(self.margins[0].floors) > 1 else 0
        return not all(
            floors[turn % len(floors)].cleared_by(sign * head + rest.at(point) + _at(curve, point))
            for sign, rest, floors, curve in self.margins
        )


def _at(curve: tuple[Affine, Affine] | None, point: Point) -> Fraction | int:
    return curve[0].at(point) * curve[1].at(point) if curve else 0


def goals_by_output(claim: Claim, ending: Affine | None, cautious: bool = True) -> list[list[Goal]]:
    """All that a claim says, for each output."""
    found: list[list[Goal]] = [[] for _ in range(claim.cases[0].outputs)]
    for piece in claim.pieces:
        found[piece.output] += goals(piece, claim.tolerance, ending, cautious)
    return found


@lru_cache(maxsize=1024)
def goals(
    piece: Piece, tolerance: Tolerance, ending: Affine | None, cautious: bool, digits: int = DIGITS
) -> tuple[Goal, ...]:
    """Goals that together say what `piece` says.

    A bound moved through a sigmoid is irrational and has to be rounded. Meeting the `cautious`
    goals implies the claim; missing the others refutes it.
    """
    target, labels, phase = piece.target, [Fraction(0)], FIRST_INPUT
    assert not isinstance(target, OutputOf)  # the provers are given the difference
    if isinstance(target, Cycle):
        labels, slope, phase = list(target.labels), Affine({}), target.of
    else:
        slope = target.rest if isinstance(target, Product) else target
        if tolerance.rounding:  # a whole sum of integers, whose parity says how a tie rounds
            labels, phase = [Fraction(0), Fraction(1)], slope
    offsets = labels if isinstance(target, Cycle) else [Fraction(0)] * len(labels)
    if ending is not None and (isinstance(target, Product) or slope.terms or tolerance.relative):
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
                Floor(side * offset - tolerance.absolute, tolerance.strict_for(label))
                for offset, label in zip(offsets, labels, strict=True)
            )
            if ending is None:
                curve = (
                    (-side * target.first, target.second) if isinstance(target, Product) else None
                )
                margins.append(Margin(side, allowance - side * slope, floors, curve))
            else:
                margins.append(_through_sigmoid(side * ending, floors, cautious, digits))
        walls = (*piece.where, *map(Wall, signed_inputs))
        found.append(Goal(piece.box, walls, tuple(margins), phase))
    return tuple(found)


def _orthants(count: int) -> list[tuple[Affine, ...]]:
    """Each choice of signs. Where all of its forms are at least 0, they are the `abs(inputs)`."""
    return list(product(*((variable(i + 1), -variable(i + 1)) for i in range(count))))


def _through_sigmoid(
    ending: Affine, floors: tuple[Floor, ...], cautious: bool, digits: int
) -> Margin:
    """Turn floors on `gain * sigmoid(head) + shift` into floors on `head` or `-head`."""
    shift, gain = ending.coefficient(0), ending.coefficient(1)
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
