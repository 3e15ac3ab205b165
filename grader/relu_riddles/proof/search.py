"""Look for counterexamples, and for simpler ones. Floats propose; exact arithmetic decides."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from itertools import chain, product

import numpy as np

from relu_riddles.model.circuit import Floats
from relu_riddles.model.claim import Case, Claim, Point
from relu_riddles.proof import points
from relu_riddles.proof.budget import StepBudget, Undecided
from relu_riddles.proof.exact import missed_target
from relu_riddles.proof.goals import goals
from relu_riddles.proof.provers import runs
from relu_riddles.proof.scaled import ScaledCircuit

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
        for case in self.claim.cases:
            simple = points.simple_points(case)
            excess = self._excess(case, simple)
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
        return self._first(product((far, -far), repeat=self.scaled.circuit.inputs))

    def _sampled(self) -> Point | None:
        affordable = int(_SEARCH_STEPS / len(self.claim.cases) / self._steps_per_sample)
        for case in self.claim.cases:
            if points.point_count(case) <= affordable:
                chunks = points.every_point(case)
            else:
                chunks = points.samples(case, min(affordable, points.SAMPLES))
            if found := self._first(self._worst(case, chain([points.near_halvings(case)], chunks))):
                return found
        return None

    @cached_property
    def _steps_per_sample(self) -> float:
        circuit = self.scaled.circuit
        return circuit.dense_size / 10_000 + (len(circuit.neurons) + 10) / 50

    def _worst(self, case: Case, chunks: Iterable[Floats]) -> Iterator[Point]:
        for chunk in chunks:
            excess = self._excess(case, chunk)
            suspects = np.flatnonzero(excess > -_FLOAT_SLACK)
            worst = suspects[np.argsort(-excess[suspects], kind="stable")[:_SUSPECTS]]
            yield from map(points.exactly, chunk[worst])

    def _along_lines(self) -> Point | None:
        circuit, budget = self.scaled.circuit, StepBudget(_SEARCH_STEPS / 2)
        real_cases = [case for case in self.claim.cases if not any(s.whole for s in case.box)]
        miss = None
        with suppress(Undecided):
            misses = (
                runs.miss_on_lines(self.scaled, goal, [line], budget, points.LINE_UNIT)
                for line, case in product(points.long_lines(circuit.inputs), real_cases)
                for goal in goals(case, self.claim.tolerance, circuit.squash, False)
            )
            miss = next(filter(None, misses), None)
        self.steps += budget.spent
        return miss and self._first([miss])

    def _excess(self, case: Case, chunk: Floats) -> Floats:
        self.steps += len(chunk) * self._steps_per_sample
        return points.excess(self.claim, case, chunk, self.scaled.circuit(chunk))

    def _first(self, candidates: Iterable[Point]) -> Point | None:
        """The first candidate that is confirmed. Once the tries are spent, only one is tried."""
        cost, tried = self.scaled.steps + 200, set()
        for point in candidates:
            if point not in tried:
                tried.add(point)
                self.steps += cost
                if missed_target(self.scaled, self.claim, point) is not None:
                    return point
                self._tries -= cost
                if self._tries < 0:
                    break
        return None
