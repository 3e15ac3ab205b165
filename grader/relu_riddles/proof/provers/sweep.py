"""Decide goals at every point of a grid of integers: in floats where that is sure, else exactly.

Each value has a `size` that it never passes, and an `error` that rounding never passes. For a sum
of n products in float64, in any order,

    error = sum(|w| * error) + (n + 4) * 2**-52 * sum(|w| * size)

which is twice what the weights' and the sums' roundings need. A sum of integers below 2**53 has no
error. Through a fold, the first sum would grow as if nothing cancelled, so there it is bounded by
the fold's steepest slope.

A point is settled only if each step and each goal is further from its tie than the error.
"""

from collections.abc import Sequence
from fractions import Fraction
from math import prod
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from relu_riddles.model.affine import Affine, nearest_float
from relu_riddles.model.circuit import Circuit, Floats
from relu_riddles.model.claim import Point
from relu_riddles.model.targets import Wall
from relu_riddles.proof.effort import Effort, Undecided
from relu_riddles.proof.goals import Goal
from relu_riddles.proof.provers.bends import ONE, Bend, Ranges
from relu_riddles.proof.scaled import ScaledCircuit

_CHUNK = 4096
_EXACT = 2**53
_LARGEST, _UNDERFLOW = 1e100, 1e-190  # the second is more than any underflow of such sizes can lose
_UPWARD = 1 + 2**-20  # it covers the rounding of the bounds themselves
_SHARP = 1e-4
_EFFORT_PER_POINT = 100

Flags = NDArray[np.bool_]


def find_miss(scaled: ScaledCircuit, goals: Sequence[Goal], effort: Effort) -> Point | None:
    points = sum(prod(axis.stop - axis.start for axis in goal.axes) for goal in goals)
    if min(points, 2**62) * _effort_for_each(scaled.circuit, goals[0]) > effort.left:
        raise Undecided
    misses = (Sweep(scaled, goal, effort).miss(goal.axes, effort) for goal in goals)
    return next(filter(None, misses), None)


def _effort_for_each(circuit: Circuit, goal: Goal) -> float:
    width = circuit.neuron_indices.stop + len(goal.where) + 4
    return width**2 / 10_000 + width / 100


class _Rounding(NamedTuple):
    """The error of a sum: what it has `carried` from the values that it reads, and its `own`."""

    carried: float
    own: float

    @property
    def error(self) -> float:
        return (self.carried + self.own) * _UPWARD


class Sweep:
    """Evaluates a goal in floats, at points of its box."""

    def __init__(self, scaled: ScaledCircuit, goal: Goal, effort: Effort) -> None:
        self.scaled, self.goal, circuit = scaled, goal, scaled.circuit
        self.effort_for_each = _effort_for_each(circuit, goal)
        effort.spend(1000 * self.effort_for_each + 30 * len(goal.margins[0].floors))
        reach = [1, *(max(1, -axis.start, axis.stop) for axis in goal.axes)]
        if max(reach) >= _EXACT:
            raise Undecided
        self.ranges = Ranges(scaled, [goal.box], effort)
        self.sizes, self.errors = np.zeros((2, circuit.neuron_indices.stop))
        self.sizes[: len(reach)] = reach
        self.whole = dict(enumerate(reach))  # the variables that are integers, with their sizes
        self.roundings: dict[int, _Rounding] = {}
        self.layers = [self._layer(circuit, layer) for layer in scaled.layers]

        self.period = len(goal.margins[0].floors)
        self.phase = np.array([goal.phase.terms.get(i, 0) % self.period for i in range(len(reach))])
        cleared = [
            [
                Wall(-margin.shortfall(circuit.head, phase), floor.strict)
                for phase, floor in enumerate(margin.floors)
            ]
            for margin in goal.margins
        ]
        outside = [wall.other_side for wall in goal.where]
        tests = list(dict.fromkeys([*outside, *cleared[0], *cleared[1]]))
        self.outside = list(map(tests.index, outside))
        self.cleared = np.array([list(map(tests.index, walls)) for walls in cleared])
        self.tests, errors = map(np.array, zip(*(self._sign(t.form) for t in tests), strict=True))
        self.test_errors = errors[:, None]
        self.ties_pass = np.array([[not test.strict] for test in tests]) & (self.test_errors == 0)

    @property
    def is_sharp(self) -> bool:
        """Whether rounding is so small that it leaves few points open."""
        return bool((self.test_errors < _SHARP * abs(self.tests).max(axis=1, keepdims=True)).all())

    def miss(self, axes: Sequence[range], effort: Effort) -> Point | None:
        """A point with these values of the inputs that misses the goal, or None if none does."""
        shape = [axis.stop - axis.start for axis in axes]
        count, origin = prod(shape), np.array([[axis.start] for axis in axes], np.int64)
        for start in range(0, count, _CHUNK):
            indices = np.arange(start, min(start + _CHUNK, count))
            effort.spend(len(indices) * self.effort_for_each)
            points = np.array(np.unravel_index(indices, shape), np.int64) + origin
            for suspect in points.T[~self.settled(points)].tolist():
                effort.spend(self.scaled.effort + _EFFORT_PER_POINT)
                point = tuple(map(Fraction, suspect))
                if self.goal.is_missed(point, *self.scaled.heads_at(point)):
                    return point
        return None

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
                row, rounding = self._sum(neuron.z, self.ranges.splits[index])
                gain, error = max(1, abs(neuron.leak)) * _UPWARD, rounding.error
                size = nearest_float(max(own.level for own in self.ranges.ceilings[index]), ONE)
                self.roundings[index] = rounding._replace(own=gain * rounding.own + _UNDERFLOW)
                self.errors[index] = gain * error + _UNDERFLOW
                self.sizes[index] = (size + self.errors[index]) * _UPWARD
            rows.append(row)
            members.append((index, neuron, error))
        return np.array(rows), members

    def _sign(self, form: Affine) -> tuple[Floats, float]:
        """Weights whose sum has the sign of the form, and the error of that sum."""
        sizes = (abs(weight) * self.whole.get(i, _EXACT) for i, weight in form.terms.items())
        if sum(sizes) < _EXACT:
            return self._row(Affine(form.terms)), 0.0
        form = Affine(form.terms, 1 << form.bits)
        row, rounding = self._sum(form, self.ranges.split(form))
        return row, rounding.error

    def _sum(self, form: Affine, split: tuple[Bend, Affine] | None) -> tuple[Floats, _Rounding]:
        row = self._row(form)
        with np.errstate(all="ignore"):
            size, carried = float(abs(row) @ self.sizes), float(abs(row) @ self.errors)
            if split:
                bend, rest = split
                steepest = nearest_float(max(map(abs, bend.slopes)))
                bent = steepest * self.roundings[bend.base].carried
                bent += sum(abs(row[k.neuron]) * self.roundings[k.neuron].own for k in bend.kinks)
                carried = min(carried, bent + float(abs(self._row(rest)) @ self.errors))
        if not (np.array([size, carried, self.sizes.max(), abs(row).max()]) < _LARGEST).all():
            raise Undecided
        own = (len(form.terms) + 4) * 2**-52 * size + _UNDERFLOW
        return row, _Rounding(carried * _UPWARD + _UNDERFLOW, own)

    def _row(self, form: Affine) -> Floats:
        row = np.zeros(len(self.sizes))
        row[list(form.terms)] = [nearest_float(w, form.scale) for w in form.terms.values()]
        return row
