"""Look for counterexamples, and for simpler ones. Floats propose; exact arithmetic decides."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from itertools import chain, islice, product

import numpy as np

from relu_riddles.model.circuit import Floats
from relu_riddles.model.claim import Claim, Piece, Point
from relu_riddles.model.targets import Product
from relu_riddles.proof import points
from relu_riddles.proof.budget import StepBudget, Undecided
from relu_riddles.proof.exact import miss_at
from relu_riddles.proof.goals import goals
from relu_riddles.proof.provers import runs
from relu_riddles.proof.scaled import ScaledCircuit, scaled_circuit

_SUSPECTS = 24
_FLOAT_SLACK = 1e-9
_SEARCH_STEPS = 1_500_000  # for each of the samples and the exact tries


class Search:
    """The search for one claim. `steps` is what it has taken so far."""

    def __init__(self, scaled: ScaledCircuit, claim: Claim) -> None:
        self.scaled, self.claim, self.steps = scaled, claim, 0.0
        self._tries: float = _SEARCH_STEPS

    @cached_property
    def simple_miss(self) -> Point | None:
        """The simplest counterexample among round numbers and edges, if there is one."""
        found = []
        for piece in self.claim.pieces:
            simple = points.simple_points(piece)
            excess = self._excess(piece, simple)
            # Ties that floats cannot call must not crowd out the clear misses.
            for least in (_FLOAT_SLACK, -_FLOAT_SLACK):
                found.append(self._first(map(points.exactly, simple[excess > least][:_SUSPECTS])))
        return min(filter(None, found), key=points.simplicity, default=None)

    def simplified(self, witness: Point) -> Point:
        """The simplest counterexample that is cheap to find, given that there is one."""
        found = [self.simple_miss, self._first(points.roundings(witness)) or witness]
        return min(filter(None, found), key=points.simplicity)

    def everywhere(self) -> Point | None:
        """The search behind a verdict of `tested`."""
        return self.simple_miss or self._far_out() or self._sampled() or self._along_lines()

    def _far_out(self) -> Point | None:
        """Try points far out, where a sigmoid cannot follow a target that keeps growing."""
        if (squash := self.scaled.circuit.squash) is None:
            return None
        far = Fraction(10**6 * 2**squash.bits)
        corners = product((far, -far), repeat=self.scaled.circuit.inputs)
        return self._first(islice(corners, 256))

    def _sampled(self) -> Point | None:
        affordable = int(_SEARCH_STEPS / len(self.claim.pieces) / self._steps_per_sample)
        most = 2 * points.SAMPLES // max(2, len(self.claim.pieces))
        for piece in self.claim.pieces:
            if points.point_count(piece) <= affordable:
                chunks = points.every_point(piece)
            else:
                chunks = points.samples(piece, min(affordable, most))
            if found := self._first(
                self._worst(piece, chain([points.near_halvings(piece)], chunks))
            ):
                return found
        return None

    @cached_property
    def _steps_per_sample(self) -> float:
        circuit = self.scaled.circuit
        return circuit.dense_size / 10_000 + (len(circuit.neurons) + 10) / 50

    def _worst(self, piece: Piece, chunks: Iterable[Floats]) -> Iterator[Point]:
        for chunk in chunks:
            excess = self._excess(piece, chunk)
            suspects = np.flatnonzero(excess > -_FLOAT_SLACK)
            worst = suspects[np.argsort(-excess[suspects], kind="stable")[:_SUSPECTS]]
            yield from map(points.exactly, chunk[worst])

    def _along_lines(self) -> Point | None:
        circuit, budget = self.scaled.circuit, StepBudget(_SEARCH_STEPS / 2)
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
                runs.miss_on_lines(outputs[piece.output], goal, [line], budget, points.LINE_UNIT)
                for line, piece in product(points.long_lines(circuit.inputs), real_pieces)
                for goal in goals(piece, self.claim.tolerance, circuit.squash, False)
            )
            miss = next(filter(None, misses), None)
        self.steps += budget.spent
        return miss and self._first([miss])

    def _excess(self, piece: Piece, chunk: Floats) -> Floats:
        self.steps += len(chunk) * self._steps_per_sample
        return points.excess(self.claim, piece, chunk, self.scaled.circuit(chunk, piece.output))

    def _first(self, candidates: Iterable[Point]) -> Point | None:
        """The first candidate that is confirmed. Once the tries are spent, only one is tried."""
        cost, tried = self.scaled.steps + 200, set()
        for point in candidates:
            if point not in tried:
                tried.add(point)
                self.steps += cost
                if miss_at(self.scaled, self.claim, point):
                    return point
                self._tries -= cost
                if self._tries < 0:
                    break
        return None
