"""Judge a single input exactly. Every counterexample passes through here before it is shown."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from math import exp, inf
from typing import NamedTuple

from relu_riddles.common.errors import GraderFault
from relu_riddles.model.affine import Number, nearest_float
from relu_riddles.model.automaton import Machine, Symbol
from relu_riddles.model.claim import Claim, Piece, Point
from relu_riddles.model.findings import too_precise
from relu_riddles.model.targets import Cycle
from relu_riddles.model.tolerance import Tolerance
from relu_riddles.proof.effort import Effort
from relu_riddles.proof.enclosures import close_heads
from relu_riddles.proof.goals import DIGITS, goals
from relu_riddles.proof.scaled import ScaledCircuit


class Miss(NamedTuple):
    """A wrong output. A cell gives it at the end of a `sequence`, whose last symbol is `point`."""

    point: Point
    expected: Fraction
    got: float
    output: int = 0
    sequence: Sequence[Symbol] = ()


def miss_at(scaled: ScaledCircuit, claim: Claim, point: Point) -> Miss | None:
    """How the circuit misses the claim at `point`, or None if the claim holds there."""
    if not (pieces := [piece for piece in claim.pieces if piece.holds(point)]):
        return None
    heads = scaled.heads_at(point)
    tolerance = claim.tolerance._replace(absolute=claim.tolerance.at(point), relative=Fraction(0))
    for piece in pieces:
        if _misses(scaled, heads[piece.output], target := piece.target.at(point), tolerance):
            return Miss(point, target, outputs_at(scaled, point)[piece.output], piece.output)
    return None


def confirmed(miss: Miss | None) -> Miss:
    """The exact miss at an input where a prover has found one."""
    if miss is None:
        raise GraderFault("a counterexample of the prover's was not confirmed")
    return miss


def miss_along(
    scaled: ScaledCircuit,
    machine: Machine,
    tolerance: Tolerance,
    sequence: Sequence[Symbol],
    effort: Effort | None = None,
) -> Miss | None:
    """The first wrong output of a cell on a sequence, if there is one."""
    targets = list(machine.run(sequence))

    def is_clear(call: int, lows: Point, highs: Point) -> bool:
        """Whether each output is surely right, or surely wrong."""
        for low, high, target in zip(lows, highs, targets[call], strict=False):
            if low != high:
                telling = {low, high, min(max(target, low), high)}
                if len({tolerance.accepts(y, target, sequence[call]) for y in telling}) > 1:
                    return False
        return True

    for call, heads in enumerate(close_heads(scaled, sequence, is_clear, effort or Effort(inf))):
        for output, target in enumerate(targets[call]):
            if not tolerance.accepts(heads[output], target, sequence[call]):
                point, got = tuple(map(Fraction, sequence[call])), nearest_float(heads[output])
                return Miss(point, target, got, output, sequence[: call + 1])
    return None


def heads_along(scaled: ScaledCircuit, sequence: Sequence[Sequence[Number]]) -> Iterator[Point]:
    """A cell's outputs and its new state after each call: exact while short, then to 64 bits."""

    def is_narrow(_: int, lows: Point, highs: Point) -> bool:
        return all(a == b or (b - a) * 2**64 <= abs(a) for a, b in zip(lows, highs, strict=True))

    return close_heads(scaled, sequence, is_narrow, Effort(inf))


def _misses(scaled: ScaledCircuit, head: Fraction, target: Fraction, tolerance: Tolerance) -> bool:
    if scaled.ending is None:
        return not tolerance.accepts(head, target, ())

    def clears(cautious: bool, digits: int) -> bool:
        (goal,) = goals(_anywhere(target), tolerance, scaled.ending, cautious, digits)
        return not goal.is_missed((), head)

    # A sigmoid's bound is irrational: close in on it from both sides.
    for digits in (DIGITS, DIGITS * 8, DIGITS * 64):
        if clears(True, digits):
            return False
        if not clears(False, digits):
            return True
    raise too_precise()


@lru_cache(maxsize=1024)
def _anywhere(target: Fraction) -> Piece:
    return Piece((), Cycle(target))


def outputs_at(scaled: ScaledCircuit, point: Point) -> list[float]:
    """The exact outputs, rounded to floats for showing."""
    heads, ending = list(map(nearest_float, scaled.heads_at(point))), scaled.ending
    if ending is None:
        return heads
    return [nearest_float(ending.at([exp(min(z, 0)) / (1 + exp(-abs(z)))])) for z in heads]
