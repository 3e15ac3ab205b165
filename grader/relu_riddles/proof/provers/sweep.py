"""Decide goals at every point of a grid of integers: in floats where that is sure, else exactly.

Each value has a `size` that it never passes, and an `error` that rounding never passes. For a sum
of n products in float64, in any order,

    error = sum(|w| * error) + (n + 4) * 2**-52 * sum(|w| * size)

which is twice what the weights' and the sums' roundings need. A sum of integers below 2**53 has no
error. A point is settled only if each step and each goal is further from its tie than the error.
"""

from collections.abc import Sequence
from fractions import Fraction
from math import prod
from typing import Any

import numpy as np
from numpy.typing import NDArray

from relu_riddles.model.affine import ONE, Affine, nearest_float
from relu_riddles.model.circuit import Circuit, Floats
from relu_riddles.model.claim import Point
from relu_riddles.model.targets import Wall
from relu_riddles.proof.budget import StepBudget, Undecided
from relu_riddles.proof.goals import Floor, Goal
from relu_riddles.proof.scaled import ScaledCircuit

_CHUNK = 4096
_EXACT = 2**53
_LARGEST, _UNDERFLOW = 1e100, 1e-190  # the second is more than any underflow of such sizes can lose
_UPWARD = 1 + 2**-20  # it covers the rounding of the bounds themselves
_STEPS_PER_POINT = 100

Flags = NDArray[np.bool_]


def find_miss(scaled: ScaledCircuit, goals: Sequence[Goal], budget: StepBudget) -> Point | None:
    return next(filter(None, (_miss(scaled, goal, budget) for goal in goals)), None)


def _miss(scaled: ScaledCircuit, goal: Goal, budget: StepBudget) -> Point | None:
    circuit, axes = scaled.circuit, goal.axes
    shape = [axis.stop - axis.start for axis in axes]
    count, width = prod(shape), circuit.neuron_indices.stop + len(goal.where) + 4
    budget.spend(width**2 / 10 + min(count, 2**62) * (width**2 / 10_000 + width / 100))
    sweep = _Sweep(circuit, goal)
    for start in range(0, count, _CHUNK):
        indices = np.unravel_index(np.arange(start, min(start + _CHUNK, count)), shape)
        points = np.array(indices, np.int64) + np.array([[axis.start] for axis in axes], np.int64)
        for suspect in points.T[~sweep.settled(points)].tolist():
            budget.spend(scaled.steps + _STEPS_PER_POINT)
            point = tuple(map(Fraction, suspect))
            if goal.is_missed(point, *scaled.heads_at(point)):
                return point
    return None


class _Sweep:
    def __init__(self, circuit: Circuit, goal: Goal) -> None:
        reach = [1, *(max(1, -axis.start, axis.stop) for axis in goal.axes)]
        if max(reach) >= _EXACT:
            raise Undecided
        self.sizes, self.errors = np.zeros((2, circuit.neuron_indices.stop))
        self.sizes[: len(reach)] = reach
        self.whole = dict(enumerate(reach))  # the variables that are integers, with their sizes
        self.layers = [self._layer(circuit, layer) for layer in circuit.layers]

        self.period = len(goal.margins[0].floors)
        self.phase = np.array([goal.phase.terms.get(i, 0) % self.period for i in range(len(reach))])
        cleared = [
            [_clearing(circuit.head * margin.sign + margin.rest, floor) for floor in margin.floors]
            for margin in goal.margins
        ]
        outside = [wall.other_side for wall in goal.where]
        tests = list(dict.fromkeys([*outside, *cleared[0], *cleared[1]]))
        self.outside = list(map(tests.index, outside))
        self.cleared = np.array([list(map(tests.index, walls)) for walls in cleared])
        self.tests, errors = map(np.array, zip(*(self._sign(t.form) for t in tests), strict=True))
        self.test_errors = errors[:, None]
        self.ties_pass = np.array([[not test.strict] for test in tests]) & (self.test_errors == 0)

    def settled(self, points: NDArray[np.int64]) -> Flags:
        """Which of these points, one in each column, surely do not miss the goal."""
        values = np.zeros((len(self.sizes), points.shape[1]))
        values[0], values[1 : len(points) + 1] = 1, points
        sure = np.ones(points.shape[1], dtype=bool)
        for weights, members in self.layers:
            for z, (index, neuron, error) in zip(weights @ values, members, strict=True):
                if neuron.is_step:
                    values[index] = neuron.fires(z)
                    sure &= abs(z) > error if error else True
                else:
                    values[index] = np.where(z > 0, z, neuron.leak * z)
        z = self.tests @ values
        passed = (z > self.test_errors) | (self.ties_pass & (z == 0))
        turns = (self.phase[0] + self.phase[1:] @ (points % self.period)) % self.period
        cleared = np.take_along_axis(passed, self.cleared[:, turns], axis=0).all(axis=0)
        result: Flags = sure & (cleared | passed[self.outside].any(axis=0))
        return result

    def _layer(self, circuit: Circuit, layer: list[int]) -> tuple[Floats, list[Any]]:
        rows, members = [], []
        for index in layer:
            neuron = circuit.neuron(index)
            if neuron.is_step:
                row, error = self._sign(neuron.z)
                self.sizes[index] = self.whole[index] = 1
            else:
                row, error, size = self._sum(neuron.z, neuron.z.scale)
                gain = max(1, abs(neuron.leak)) * _UPWARD
                self.sizes[index], self.errors[index] = gain * size, gain * error + _UNDERFLOW
            rows.append(row)
            members.append((index, neuron, error))
        return np.array(rows), members

    def _sign(self, form: Affine) -> tuple[Floats, float]:
        """Weights whose sum has the sign of the form, and the error of that sum."""
        sizes = (abs(weight) * self.whole.get(i, _EXACT) for i, weight in form.terms.items())
        if sum(sizes) < _EXACT:
            return self._sum(form, 1)[0], 0.0
        return self._sum(form, 1 << form.bits)[:2]

    def _sum(self, form: Affine, scale: int) -> tuple[Floats, float, float]:
        row = np.zeros(len(self.sizes))
        row[list(form.terms)] = [nearest_float(weight, scale) for weight in form.terms.values()]
        with np.errstate(all="ignore"):
            size, carried = float(abs(row) @ self.sizes), float(abs(row) @ self.errors)
        if not (np.array([size, carried, self.sizes.max(), abs(row).max()]) < _LARGEST).all():
            raise Undecided
        error = (carried + (len(form.terms) + 4) * 2**-52 * size) * _UPWARD + _UNDERFLOW
        return row, error, (size + error) * _UPWARD


def _clearing(margin: Affine, floor: Floor) -> Wall:
    if isinstance(floor.value, float):  # it is infinite, so all points clear it or none does
        return Wall(ONE if floor.value < 0 else -ONE)
    return Wall(margin - floor.value, floor.strict)
