"""Decide goals on long ranges of integers, for folds whose weights carry rounding noise.

With a weight such as 0.1, the two halves of a fold land almost on each other, but not exactly, so
exact runs never merge. Bundles do merge, and give a bound on how far any point can miss. Where the
bound is too wide, the range is halved, worst half first, down to pieces that exact runs decide.
"""

from collections.abc import Sequence
from fractions import Fraction
from math import inf
from operator import itemgetter

import numpy as np

from relu_riddles.model.affine import Affine
from relu_riddles.model.claim import Point
from relu_riddles.proof.budget import StepBudget
from relu_riddles.proof.goals import Goal
from relu_riddles.proof.provers import runs
from relu_riddles.proof.provers.bundles import Bundle, Integers, hull, mismatch, through_neuron
from relu_riddles.proof.provers.runs import Line
from relu_riddles.proof.scaled import ScaledCircuit, product_cost

_SHORT_STEPS = 10_000  # a line whose points take no more than this to evaluate is short
_MOST_BUNDLES = 40
_STEPS_PER_CALL = 50  # numpy's fixed cost for one pass over a bundle


def find_miss(scaled: ScaledCircuit, goals: Sequence[Goal], budget: StepBudget) -> Point | None:
    runs.require_lines(scaled, goals)
    short = max(1, _SHORT_STEPS / scaled.steps)
    for goal in goals:
        bound = _Bound(scaled, goal, budget)
        pending = list(runs.clipped(runs.grid_lines(goal, budget), goal, unit=1))
        while pending:
            line = pending.pop()
            if line.length <= short:
                if miss := runs.miss_on_lines(scaled, goal, [line], budget):
                    return miss
                continue
            middle = line.length // 2
            halves = [line.part(0, middle), line.part(middle, line.length - middle)]
            rated = sorted(((bound.shortfall(half), half) for half in halves), key=itemgetter(0))
            pending += [half for shortfall, half in rated if shortfall > 0]
    return None


class _Bound:
    """Takes a line through the circuit as bundles."""

    def __init__(self, scaled: ScaledCircuit, goal: Goal, budget: StepBudget) -> None:
        circuit, self.budget = scaled.circuit, budget
        order = list(scaled.units)
        budget.spend((len(order) + 2) * (len(order) + circuit.first_neuron) / 3)
        margins = [circuit.head * margin.sign + margin.rest for margin in goal.margins]
        forms = [*(circuit.neuron(index).z for index in order), *margins]
        self.scales = np.array([form.scale for form in forms], object)

        def column(index: int) -> Integers:
            return np.array([form.terms.get(index, 0) for form in forms], object)

        self.inputs = np.array([column(index) for index in range(circuit.first_neuron)])
        self.layers = [
            [(Fraction(circuit.neuron(i).leak), column(i)) for i in layer]
            for layer in scaled.layers
        ]
        # Enough digits that the slack stays small, although it grows as if nothing cancelled.
        reach = max(abs(int(end or 0)) for span in goal.box for end in span[:2]).bit_length()
        layers = [[circuit.neuron(index).z for index in layer] for layer in scaled.layers]
        growth = sum(max(map(_gain_bits, layer)) for layer in [*layers, margins])
        self.negligible, digits = 2 ** (reach + 32), growth + reach + 80
        self.one = 2**digits
        self.cost = product_cost(digits, max(digits, *(form.bits for form in forms)))
        self.labels = runs.labels_of(goal, [self.one] * 2)

    def shortfall(self, line: Line) -> float:
        """At most how far a point of the line falls short of a floor. Up to 0, it is a proof."""
        starts = np.array([[1, *line.origin], [0, *line.direction]], object)
        slack = np.full(len(self.scales), line.length + 1, object)
        bundles = [Bundle(line, (starts @ self.inputs) * self.one // self.scales, slack)]
        for layer in self.layers:
            for leak, weights in layer:
                rows = len(bundles[0].slack) - 1
                self._spend(2 * len(bundles), sum(bundle.terms.size for bundle in bundles))
                into = (leak, weights[-rows:], self.scales[-rows:])
                bundles = [part for bundle in bundles for part in through_neuron(bundle, *into)]
            if layer is not self.layers[-1]:
                bundles = self._merged(bundles)
                if len(bundles) > _MOST_BUNDLES:
                    return inf
        return max(map(self._shortfall, bundles))

    def _shortfall(self, bundle: Bundle) -> float:
        """Among the points with one label, the first and the last decide."""
        period, length = len(self.labels), bundle.line.length
        lowest, worst = bundle.terms[0] - bundle.radius, -inf
        for t in {*range(min(period, length)), *range(max(0, length - period), length)}:
            values = lowest + t * bundle.terms[1]
            for least, value in zip(self._label(bundle, t), values, strict=True):
                worst = max(worst, least if isinstance(least, float) else least - value)
        return worst

    def _label(self, bundle: Bundle, t: int) -> tuple[float, ...]:
        line = bundle.line
        return self.labels[(line.origin[0] + t * line.direction[0]) % len(self.labels)]

    def _merged(self, bundles: list[Bundle]) -> list[Bundle]:
        """Merge each bundle into a longer one that it lies close to, with the same labels."""
        # Close means within half a step, and for the margins also within half a unit.
        units = np.max([abs(bundle.terms[1]) for bundle in bundles], axis=0)
        units[-2:] = np.maximum(units[-2:], self.one)
        units += self.negligible
        kept: list[Bundle] = []
        for guest in sorted(bundles, key=lambda bundle: -bundle.line.length):
            for index, host in enumerate(kept):
                if merged := self._joined(host, guest, units):
                    kept[index] = merged
                    break
            else:
                kept.append(guest)
                if len(kept) > _MOST_BUNDLES:
                    return bundles
        return kept

    def _joined(self, host: Bundle, guest: Bundle, units: Integers) -> Bundle | None:
        self._spend(1, 2 * len(units))
        length, shift = guest.line.length, 0
        lead = int((abs(host.terms[1]) * 1024 // units).argmax())
        if step := host.terms[1, lead]:
            if step * guest.terms[1, lead] < 0:
                guest = guest.part(length - 1, length, stride=-1)
            shift = round(Fraction(mismatch(host, guest, 0)[0][lead], step))
        if not -length <= shift <= host.line.length:
            return None
        # Labels repeat, so one period shows whether all of them agree.
        shown = range(min(length, len(self.labels)))
        if any(self._label(guest, t) != self._label(host, t + shift) for t in shown):
            return None
        gap = sum(map(abs, mismatch(host, guest, shift)))
        if (2 * gap > units).any():
            return None
        # A steep kink can give a few points a large error, which must not spread to many others.
        few = 8 * length < host.line.length
        if few and (gap + guest.radius > 4 * host.radius + self.negligible).any():
            return None
        merged = hull(host, guest, shift, units, self.negligible)
        rounds = len(merged.terms) - 1
        self._spend(2 * rounds, 2 * rounds * (host.terms.size + guest.terms.size))
        return merged

    def _spend(self, calls: int, numbers: int) -> None:
        self.budget.spend(_STEPS_PER_CALL * calls + numbers * self.cost / 3)


def _gain_bits(form: Affine) -> int:
    return (2 + sum(abs(w) for index, w in form.terms.items() if index) // form.scale).bit_length()
