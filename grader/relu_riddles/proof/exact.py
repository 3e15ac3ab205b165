"""Judge a single input exactly. Every counterexample passes through here before it is shown."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from math import exp
from typing import NamedTuple

from relu_riddles.model.affine import Number, nearest_float
from relu_riddles.model.automaton import Machine, Symbol
from relu_riddles.model.claim import Claim, Piece, Point, Tolerance
from relu_riddles.model.findings import too_precise
from relu_riddles.model.targets import Cycle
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


def miss_along(
    scaled: ScaledCircuit, machine: Machine, tolerance: Tolerance, sequence: Sequence[Symbol]
) -> Miss | None:
    """The first wrong output of a cell on a sequence, if there is one."""
    calls = zip(sequence, machine.run(sequence), heads_along(scaled, sequence), strict=True)
    for length, (symbol, targets, heads) in enumerate(calls, 1):
        for output, target in enumerate(targets):
            if not tolerance.accepts(heads[output], target, symbol):
                point, got = tuple(map(Fraction, symbol)), nearest_float(heads[output])
                return Miss(point, target, got, output, sequence[:length])
    return None


def heads_along(scaled: ScaledCircuit, sequence: Sequence[Sequence[Number]]) -> Iterator[Point]:
    """A cell's outputs and its new state, after each call."""
    state = tuple(map(Fraction, scaled.circuit.initial_state))
    for symbol in sequence:
        yield (heads := scaled.heads_at((*(Fraction(x) for x in symbol), *state)))
        state = heads[scaled.circuit.outputs :]


def _misses(scaled: ScaledCircuit, head: Fraction, target: Fraction, tolerance: Tolerance) -> bool:
    if scaled.circuit.squash is None:
        return not tolerance.accepts(head, target, ())

    def clears(cautious: bool, digits: int) -> bool:
        (goal,) = goals(_anywhere(target), tolerance, scaled.circuit.squash, cautious, digits)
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
    heads, squash = list(map(nearest_float, scaled.heads_at(point))), scaled.circuit.squash
    if squash is None:
        return heads
    return [nearest_float(squash.at([exp(min(z, 0)) / (1 + exp(-abs(z)))])) for z in heads]
