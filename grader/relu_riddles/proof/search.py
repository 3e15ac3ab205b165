"""Look for counterexamples, and for simpler ones. Floats propose; exact arithmetic decides."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from itertools import islice, product

import numpy as np

from relu_riddles.model.circuit import Floats
from relu_riddles.model.claim import Claim, Piece, Point
from relu_riddles.model.targets import Product
from relu_riddles.proof import points
from relu_riddles.proof.effort import Effort, Undecided
from relu_riddles.proof.exact import miss_at
from relu_riddles.proof.goals import goals, goals_by_output
from relu_riddles.proof.provers import smt, stretches
from relu_riddles.proof.scaled import ScaledCircuit, scaled_circuit
from relu_riddles.proof.shortening import (
    decimals_near,
    fractions_near,
    is_short,
    length,
    with_one_shortened,
)

_SUSPECTS = 24
_SMALL = 12  # a point of whole numbers up to this size is simple enough
_FLOAT_SLACK = 1e-9
_SEARCH_EFFORT = 1_500_000  # for each of the samples and the exact tries


class Search:
    """The search for one claim. `effort` is what it has taken so far."""

    def __init__(self, scaled: ScaledCircuit, claim: Claim) -> None:
        self.scaled, self.claim, self.effort = scaled, claim, 0.0
        self._tries: float = _SEARCH_EFFORT

    @cached_property
    def simple_miss(self) -> Point | None:
        """The simplest counterexample among round numbers, edges and creases, if there is one."""
        found = []
        for piece in self.claim.pieces:
            simple = points.simple_points(piece)
            excess = self._excess(piece, simple)
            # Ties that floats cannot call must not crowd out the clear misses.
            for least in (_FLOAT_SLACK, -_FLOAT_SLACK) if self._tries > 0 else (_FLOAT_SLACK,):
                found.append(self._first(map(points.as_typed, simple[excess > least][:_SUSPECTS])))
        if simplest := min(filter(None, found), key=length, default=None):
            return simplest
        creases = (self._worst(piece, [points.near_halvings(piece)]) for piece in self.claim.pieces)
        return next(filter(None, map(self._first, creases)), None)

    def simplified(self, witness: Point) -> Point:
        """The simplest counterexample that is cheap to find, given that there is one."""
        self._tries = _SEARCH_EFFORT
        best = min(filter(None, [self.simple_miss, witness]), key=length)
        shorter = (point for point in decimals_near(witness) if length(point) < length(best))
        if any(x % 1 or abs(x) > _SMALL for x in best):
            best = self._first(shorter) or best
        if not all(map(is_short, best)):
            others = [self._on_decimals(), self._first(fractions_near(witness))]
            best = min(filter(None, [best, *others]), key=length)
        for position in range(len(best)) if best != self.simple_miss else ():
            best = self._first(with_one_shortened(best, position)) or best
        return best

    def _on_decimals(self) -> Point | None:
        """Where only a line or a plane fails, rounding leaves it. Z3 can stay on it."""
        effort, miss = Effort(_SEARCH_EFFORT / 10), None
        with suppress(Undecided):
            misses = (
                smt.solve(self.scaled.circuit.only(output), wanted, effort, Fraction(1, 10**places))
                for places in (0, 1, 3)
                for output, wanted in enumerate(goals_by_output(self.claim, self.scaled.ending))
                if not any(goal.is_curved for goal in wanted)
            )
            miss = self._first(filter(None, misses))
        self.effort += effort.spent
        return miss

    def everywhere(self) -> Point | None:
        """The search behind a verdict of `tested`."""
        return self.simple_miss or self._far_out() or self._sampled() or self._along_lines()

    def _far_out(self) -> Point | None:
        """Try points far out, where a sigmoid cannot follow a target that keeps growing."""
        if (ending := self.scaled.ending) is None:
            return None
        far = Fraction(10**6 * 2**ending.bits)
        corners = product((far, -far), repeat=self.scaled.circuit.inputs)
        return self._first(islice(corners, 256))

    def _sampled(self) -> Point | None:
        affordable = int(_SEARCH_EFFORT / len(self.claim.pieces) / self._effort_per_sample)
        most = 2 * points.SAMPLES // max(2, len(self.claim.pieces))
        for piece in self.claim.pieces:
            if points.point_count(piece) <= affordable:
                chunks = points.every_point(piece)
            else:
                chunks = points.samples(piece, min(affordable, most))
            if found := self._first(self._worst(piece, chunks)):
                return found
        return None

    @cached_property
    def _effort_per_sample(self) -> float:
        circuit = self.scaled.circuit
        return circuit.dense_size / 10_000 + (len(circuit.neurons) + 10) / 50

    def _worst(self, piece: Piece, chunks: Iterable[Floats]) -> Iterator[Point]:
        for chunk in chunks:
            excess = self._excess(piece, chunk)
            suspects = np.flatnonzero(excess > -_FLOAT_SLACK)
            worst = suspects[np.argsort(-excess[suspects], kind="stable")[:_SUSPECTS]]
            yield from map(points.as_typed, chunk[worst])

    def _along_lines(self) -> Point | None:
        circuit, effort = self.scaled.circuit, Effort(_SEARCH_EFFORT / 2)
        if circuit.has_steps:
            return None
        real_pieces = [
            piece
            for piece in self.claim.pieces
            if not any(span.whole for span in piece.box) and not isinstance(piece.target, Product)
        ]
        outputs = [scaled_circuit(circuit.only(output)) for output in range(circuit.outputs)]
        miss = None
        with suppress(Undecided):
            misses = (
                stretches.miss_on_lines(
                    outputs[piece.output], goal, [line], effort, points.LINE_UNIT
                )
                for line, piece in product(points.long_lines(circuit.inputs), real_pieces)
                for goal in goals(piece, self.claim.tolerance, self.scaled.ending, False)
            )
            miss = next(filter(None, misses), None)
        self.effort += effort.spent
        return miss and self._first([miss])

    def _excess(self, piece: Piece, chunk: Floats) -> Floats:
        self.effort += len(chunk) * self._effort_per_sample
        return points.excess(self.claim, piece, chunk, self.scaled.whole(chunk, piece.output))

    def _first(self, candidates: Iterable[Point]) -> Point | None:
        """The first candidate that is confirmed. Once the tries are spent, only one is tried."""
        cost, tried = self.scaled.effort + 100 * (1 + len(self.claim.pieces)), set()
        for point in candidates:
            if point not in tried:
                tried.add(point)
                self.effort += cost
                if miss_at(self.scaled, self.claim, point):
                    return point
                self._tries -= cost
                if self._tries < 0:
                    break
        return None
