"""See a fold in a sum of neurons, and bound each variable without losing what the fold cancels.

With skips, the fold `s - 2 * relu(s - 4)` is stored as a sum of the inputs and of all neurons
before it. Bounding its terms one by one triples the range with each fold. As a function of the one
sum `s - 4`, it keeps the range that it truly has.
"""

from collections.abc import Sequence
from fractions import Fraction
from functools import cache
from itertools import pairwise
from math import ceil, gcd
from typing import NamedTuple

from relu_riddles.model.affine import Affine
from relu_riddles.model.claim import Span
from relu_riddles.proof.effort import Effort
from relu_riddles.proof.scaled import ScaledCircuit, product_cost

ONE = 2**256  # the fixed point of a ceiling
_EFFORT_PER_KINK = 60


class Kink(NamedTuple):
    """The term `weight * kink(ratio * z + shift)` of one neuron."""

    neuron: int
    weight: Fraction
    ratio: Fraction
    shift: Fraction
    leak: Fraction


class Bend(NamedTuple):
    """A function of one number: `slope * z` plus the kinks. z is the sum of the neuron `base`."""

    base: int
    slope: Fraction
    kinks: list[Kink]

    def at(self, z: Fraction) -> Fraction:
        sums = ((kink, kink.ratio * z + kink.shift) for kink in self.kinks)
        return self.slope * z + sum(k.weight * (x if x > 0 else k.leak * x) for k, x in sums)

    @property
    def corners(self) -> list[Fraction]:
        return sorted({-kink.shift / kink.ratio for kink in self.kinks})

    @property
    def slopes(self) -> list[Fraction]:
        """The slope of each straight piece, from left to right."""
        corners = self.corners
        points = [(z, self.at(z)) for z in (corners[0] - 1, *corners, corners[-1] + 1)]
        return [(y1 - y0) / (z1 - z0) for (z0, y0), (z1, y1) in pairwise(points)]


class Ceiling(NamedTuple):
    """The upper bound `(level + growth * sum(abs(inputs))) / ONE`. The growth is at least 0."""

    level: int
    growth: int

    def plus(self, other: "Ceiling") -> "Ceiling":
        return Ceiling(self.level + other.level, self.growth + other.growth)


Ceilings = tuple[Ceiling, Ceiling]  # of a value, and of its negative


class Ranges:
    """The `ceilings` of all variables, on some boxes of inputs."""

    def __init__(
        self, scaled: ScaledCircuit, boxes: Sequence[tuple[Span, ...]], effort: Effort
    ) -> None:
        self.circuit, self.effort = scaled.circuit, effort
        self._cost = product_cost(scaled.bits // 8, ONE.bit_length())
        self._direction = cache(self._direction_of)
        self.ceilings: dict[int, Ceilings] = {0: (Ceiling(ONE, 0), Ceiling(-ONE, 0))}
        for index, spans in enumerate(zip(*boxes, strict=True), 1):
            lows = [None if span.low is None else -span.low for span in spans]
            self.ceilings[index] = _above([span.high for span in spans]), _above(lows)
        self._sums: dict[int, Ceilings] = {}
        self.splits: dict[int, tuple[Bend, Affine] | None] = {}
        for index in scaled.neurons:
            self._add(index)

    def split(self, form: Affine, cancel: bool = True) -> tuple[Bend, Affine] | None:
        """The form as a bend and a rest, if the last variable that it reads is a kink.

        The bend has the kinks whose sums are parallel to that one's. With `cancel`, it also has the
        multiple of that sum which leaves none of the sum's own last variable in the rest.
        """
        circuit, base = self.circuit, max(form.terms, default=0)
        if base < circuit.first_neuron or not (direction := self._direction(base)):
            return None
        z = circuit.neuron(base).z
        last, kinks = max(z.terms), []
        for index in form.terms:
            if index >= circuit.first_neuron and self._direction(index) == direction:
                neuron = circuit.neuron(index)
                ratio = neuron.z.coefficient(last) / z.coefficient(last)
                shift = neuron.z.coefficient(0) - ratio * z.coefficient(0)
                weight = form.coefficient(index)
                kinks.append(Kink(index, weight, ratio, shift, Fraction(neuron.leak)))
        terms = len(form.terms) + len(z.terms)
        self.effort.spend(
            _EFFORT_PER_KINK * len(kinks) * (3 + len(kinks) / 3) + 3 * terms * self._cost
        )
        taken = {kink.neuron for kink in kinks}
        rest = Affine({i: w for i, w in form.terms.items() if i not in taken}, form.scale)
        slope = form.coefficient(last) / z.coefficient(last) * cancel
        return Bend(base, slope, kinks), rest - z * slope if slope else rest

    def of_bend(self, bend: Bend) -> Ceilings:
        """A bend is highest and lowest at a corner, or at an end of the range of its z."""
        above, below = self._sums[bend.base]
        ends = [Fraction(above.level, ONE), Fraction(-below.level, ONE)]
        corners = (
            z
            for z in bend.corners
            if (z < ends[0] or above.growth) and (z > ends[1] or below.growth)
        )
        values = [bend.at(z) * ONE for z in (*ends, *corners)]
        left, *_, right = bend.slopes if above.growth or below.growth else (0, 0)
        rises = [0, right * above.growth, -left * below.growth]
        return (
            Ceiling(ceil(max(values)), ceil(max(rises))),
            Ceiling(ceil(-min(values)), ceil(-min(rises))),
        )

    def of_terms(self, form: Affine) -> Ceilings:
        """Ceilings that take each term on its own."""
        self.effort.spend(10 + 3 * len(form.terms) * self._cost)

        def ceiling(sign: int) -> Ceiling:
            terms = [(abs(w), self.ceilings[i][sign * w < 0]) for i, w in form.terms.items()]
            level = sum([weight * own.level for weight, own in terms])
            growth = sum([weight * own.growth for weight, own in terms])
            return Ceiling(-(-level // form.scale), -(-growth // form.scale))

        return ceiling(1), ceiling(-1)

    def _add(self, index: int) -> None:
        neuron = self.circuit.neuron(index)
        above, below = self.of_terms(neuron.z)
        self.splits[index] = split = self.split(neuron.z)
        if split:
            bent, rest = self.of_bend(split[0]), self.of_terms(split[1])
            above = min(above, bent[0].plus(rest[0]), key=_looseness)
            below = min(below, bent[1].plus(rest[1]), key=_looseness)
        self._sums[index] = above, below
        if neuron.is_step:
            self.ceilings[index] = Ceiling(ONE, 0), Ceiling(0, 0)
        else:
            own = Kink(index, Fraction(1), Fraction(1), Fraction(0), Fraction(neuron.leak))
            self.effort.spend(2 * _EFFORT_PER_KINK)
            self.ceilings[index] = self.of_bend(Bend(index, Fraction(0), [own]))

    def _direction_of(self, index: int) -> frozenset[tuple[int, int]]:
        """What kinks with parallel sums share. It is empty for a step and for a constant."""
        neuron = self.circuit.neuron(index)
        weights = {i: weight for i, weight in neuron.z.terms.items() if i and not neuron.is_step}
        self.effort.spend(2 * len(weights) * self._cost)
        common = gcd(*weights.values()) * (1 if weights.get(max(weights, default=0), 0) > 0 else -1)
        return frozenset((i, weight // common) for i, weight in weights.items())


def _above(ends: list[Fraction | None]) -> Ceiling:
    if None in ends:
        return Ceiling(0, ONE)
    return Ceiling(max(ceil(end * ONE) for end in ends if end is not None), 0)


def _looseness(ceiling: Ceiling) -> tuple[int, int]:
    return ceiling.growth, ceiling.level
