"""Judge a single point exactly. Every counterexample passes through here before it is shown."""

from fractions import Fraction
from functools import lru_cache
from math import exp

from relu_riddles.model.affine import nearest_float
from relu_riddles.model.claim import Case, Claim, Point, Tolerance
from relu_riddles.model.findings import too_precise
from relu_riddles.proof.goals import DIGITS, goals
from relu_riddles.proof.scaled import ScaledCircuit


def missed_target(scaled: ScaledCircuit, claim: Claim, point: Point) -> Fraction | None:
    """The target that the circuit misses at `point`, or None if the claim holds there."""
    targets = [case.expected(point) for case in claim.cases if case.holds(point)]
    if not targets:
        return None
    head = scaled.head_at(point)
    tolerance = claim.tolerance._replace(absolute=claim.tolerance.at(point), relative=Fraction(0))
    return next((t for t in targets if _misses(scaled, head, t, tolerance)), None)


def _misses(scaled: ScaledCircuit, head: Fraction, target: Fraction, tolerance: Tolerance) -> bool:
    if scaled.circuit.squash is None:
        error, allowed = abs(head - target), tolerance.absolute
        return error >= allowed if tolerance.strict_for(target) else error > allowed

    def clears(cautious: bool, digits: int) -> bool:
        (goal,) = goals(_anywhere(target), tolerance, scaled.circuit.squash, cautious, digits)
        return all(m.floors[0].cleared_by(m.sign * head + m.rest.at(())) for m in goal.margins)

    # A sigmoid's bound is irrational: close in on it from both sides.
    for digits in (DIGITS, DIGITS * 8, DIGITS * 64):
        if clears(True, digits):
            return False
        if not clears(False, digits):
            return True
    raise too_precise()


@lru_cache(maxsize=1024)
def _anywhere(target: Fraction) -> Case:
    return Case(target=target)


def output_at(scaled: ScaledCircuit, point: Point) -> float:
    """The exact output, rounded to a float for showing."""
    head, squash = nearest_float(scaled.head_at(point)), scaled.circuit.squash
    if squash is None:
        return head
    return nearest_float(squash.at([exp(min(head, 0)) / (1 + exp(-abs(head)))]))
