"""Bound how far torch's float arithmetic can be from exact arithmetic, at some inputs.

Each value carries an estimate and a radius, with an entry for each input. Both torch's result and
the exact one lie within the radius of the estimate. For a sum of n products, in any order:

    radius = sum(|w| * radius) + ((1 + eps) ** (n + 8) - 1) * sum(|w| * (|value| + radius))

The 8 pays for rounding the weights, and for operations that torch arranges in its own way. Where a
number may overflow, the radius is infinite or NaN, and then bounds nothing.
"""

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from relu_riddles.capture.tape import Element, Illegal, Tape, Value
from relu_riddles.model.affine import Number, nearest_float
from relu_riddles.model.circuit import Floats
from relu_riddles.model.neuron import Activation


class Precision(NamedTuple):
    """A float type: its relative error, and its smallest normal and its largest number."""

    eps: float
    tiny: float
    largest: float


class Rounding(NamedTuple):
    estimate: Floats
    radius: Floats


class RoundingTape(Tape):
    """A tape that also works out the `rounding` of each value at `points`."""

    def __init__(self, like: Tape, points: Floats, precision: Precision) -> None:
        super().__init__(len(like.neurons), like.inputs, like.blueprint, like.limits)
        self._points, self._precision = points, precision
        self._zeros = np.zeros(len(points))

    def rounding(self, element: Element) -> Rounding:
        if not isinstance(element, Value):
            return Rounding(self._zeros + _float(element), self._zeros)
        known: Rounding = element.rounding
        return known

    def input(self, row: int, column: int) -> Value:
        value = super().input(row, column)
        value.rounding = Rounding(self._points[:, column], self._zeros)
        return value

    def total(self, pairs: Iterable[tuple[Element, Element]]) -> Element:
        ordered = [(b, a) if isinstance(a, Value) else (a, b) for a, b in pairs]
        if isinstance(result := super().total(ordered), Value):
            weights, values = zip(*ordered, strict=True)
            (result.rounding,) = self._sums_of(values, [list(map(_float, weights))])
        return result

    def layer(self, values: Sequence[Value], weights: list[list[Number]]) -> list[Value]:
        results = super().layer(values, weights)
        for result, rounding in zip(results, self._sums_of(values, weights), strict=True):
            result.rounding = rounding
        return results

    def neuron(
        self, value: Value, leak: float = 0.0, activation: Activation = Activation.KINK
    ) -> Value:
        result, (z, radius) = super().neuron(value, leak, activation), self.rounding(value)
        if self.neurons[value.row][-1].is_step:  # near a tie, it may give either value
            result.rounding = Rounding(
                np.where(z > 0, 1.0, 0), np.where(abs(z) > 2 * radius, 0, 1.0)
            )
            return result
        sigmoid = activation is Activation.SIGMOID

        def bent(z: Floats) -> Any:
            return 1 / (1 + np.exp(-z)) if sigmoid else np.where(z > 0, z, leak * z)

        # A kink's furthest point is at an end of the interval, or at 0 if that lies within.
        low, high, estimate = z - radius, z + radius, bent(z)
        reached = [bent(end) for end in (low, high, np.clip(0, low, high))]
        result.rounding = Rounding(estimate, np.max(abs(reached - estimate), axis=0))
        if sigmoid or leak:  # only a plain ReLU adds no error of its own
            (own,) = self._sums_of([1.0], [[1.0]]) if sigmoid else self._sums_of([value], [[leak]])
            result.rounding = Rounding(estimate, result.rounding.radius + own.radius)
        return result

    def finish_operation(self, elements: Any) -> Any:
        """Round each element once more, as even a copy may go to a coarser type."""
        flat = elements.flat if isinstance(elements, np.ndarray) else elements
        return super().finish_operation([self._stored(element) for element in flat])

    def _stored(self, element: Element | None) -> Element | None:
        if not isinstance(element, Value) or isinstance(element, Illegal):
            return element
        copy = Value(element.row, element.form, element.reach)
        (copy.rounding,) = self._sums_of([element], [[1.0]])
        return copy

    def _sums_of(self, values: Sequence[Element], weights: Any) -> list[Rounding]:
        eps, tiny, largest = self._precision
        estimates, radii = map(np.array, zip(*map(self.rounding, values), strict=True))
        matrix, sizes = np.array(weights, dtype=float), abs(estimates) + radii
        sizes[sizes > largest] = np.inf
        gains = np.where(abs(matrix) > largest, np.inf, abs(matrix))
        magnitude = gains @ sizes
        underflow = tiny * (sizes.sum(axis=0) + gains.sum(axis=1, keepdims=True) + len(values))
        radius = gains @ radii + np.expm1(eps * (len(values) + 8)) * magnitude + underflow
        radius[magnitude + radius > largest] = np.inf
        return list(map(Rounding, matrix @ estimates, radius))


def _float(number: Any) -> float:
    return number if isinstance(number, float) else nearest_float(number)
