"""A polytope that holds all values of a network of ReLUs, on a box of real inputs.

            chord .      Where z lies between two bounds, `relu(z)` lies in a triangle: above 0,
              .  '/      above z, and below the chord. With each ReLU anywhere in its triangle, the
          . '    /       network is a polytope. To tighten it, a ReLU is split: it is 0 in one part,
    ____'_______/        and z in the other. Only ReLUs that loosen a bound are split, so noise and
                         all else of small effect is bounded, and never gone through case by case.

Two ReLUs differ by no more than their sums do. So a near twin of an earlier ReLU is written as that
one plus a small variable. What nearly cancels in the network then cancels in the polytope too.
"""

from collections.abc import Iterator
from fractions import Fraction
from math import inf
from typing import NamedTuple

import numpy as np

from relu_riddles.model.affine import Affine, combine, nearest_float, variable
from relu_riddles.model.circuit import Circuit, Floats
from relu_riddles.model.claim import Span
from relu_riddles.proof.effort import Effort, Undecided
from relu_riddles.proof.provers.simplex import Polytope, Sum

_SAMPLES = 256
_TWINS = 0.999  # two sums whose samples are so closely correlated are near twins
_EXACT = 1e-10  # a ReLU that is off by less than this share of its size is taken as exact
_MANY_NEURONS = 64
_SLIGHT = 1e-5  # with so many, a variable below this share of each sum has only its range
_EFFORT_PER_NEURON = 100


class RelaxedPart(NamedTuple):
    """A part of the polytope, with a sound bound, and the inputs at its best point."""

    bound: float
    inputs: Floats
    is_split: bool


class _Kink(NamedTuple):
    """A ReLU that can be on or off. Its own `variable` is never off by more than `gap`."""

    z: Affine
    relu: Affine
    sides: tuple[Sum, Sum]  # relu(z) and relu(-z), one of which is 0
    variable: int
    gap: float
    twin: int  # the position of its near twin among the kinks, or its own


class Relaxation:
    """The polytope `whole`, for a circuit of plain ReLUs. It may have further `variables`."""

    def __init__(
        self, circuit: Circuit, box: tuple[Span, ...], variables: int, effort: Effort
    ) -> None:
        self.effort, self._inputs = effort, len(box)
        self.whole = Polytope(variables, effort)
        self.whole.set_range(0, 1, 1)
        for index, span in enumerate(box, 1):
            self.whole.set_range(index, *(nearest_float(end or 0) for end in span[:2]))
        self._samples = self._sampled()
        self._kinks: list[_Kink] = []
        self._triangles: dict[int, list[Affine]] = {}  # forms that are at least 0, but no rows yet
        self._slight = _SLIGHT if len(circuit.neurons) > _MANY_NEURONS else 0
        self._sides = np.empty((0, 2, self.whole.variables))
        self._outputs = {index: variable(index) for index in range(circuit.first_neuron)}
        for index in _strongest_first(circuit):
            self._outputs[index] = self._relu(self.rewritten(circuit.neuron(index).z), index)

    def rewritten(self, form: Affine) -> Affine:
        """A form of the circuit's variables, as one of the polytope's.

        In a large network, a variable gets its triangle only once such a form leans on it.
        """
        parts = [(form.coefficient(index), self._outputs[index]) for index in form.terms]
        self.effort.spend(sum(5 + len(part.terms) for _, part in parts) * (1 + form.bits / 200))
        own = combine(parts)
        effects = abs(self.whole.sum_of(own).weights) * abs(self._samples).max(axis=1)
        least = self._slight * abs(self._sampled_at(own)).max()
        if needed := [index for index in self._triangles if effects[index] >= least]:
            sides = [side for index in needed for side in self._triangles.pop(index)]
            self.whole = self.whole.within(*((self.whole.sum_of(s), 0, inf) for s in sides))
        return own

    def parts(
        self, start: Polytope, total: Sum, enough: float, most_splits: float = inf
    ) -> Iterator[RelaxedPart]:
        """Split `start` again and again. The parts that are not split cover the network's values.

        A part is split until its bound on `total` is below `enough`, or its best point is true.
        """
        pending: list[tuple[Polytope, list[int]]] = [(start, [])]
        while pending:
            part, split = pending.pop()
            bound = part.highest(total, enough)
            at = self._loosest(part, total, split) if most_splits and bound >= enough else None
            yield RelaxedPart(bound, part.point[1 : self._inputs + 1], is_split=at is not None)
            if at is None:
                continue
            most_splits -= 1
            large, small = sorted(self._kinks[at].sides, key=lambda s: -s.weights @ part.point)
            for zero, other in ((large, small), (small, large)):  # the likelier one is last
                pending.append((part.within((zero, 0, 0), (other, 0, inf)), [*split, at]))

    def _loosest(self, part: Polytope, total: Sum, split: list[int]) -> int | None:
        """The kink to split: the last that adds much to the bound. None if all are exact."""
        self.effort.spend(_EFFORT_PER_NEURON + 6 * len(self._kinks))
        relus, others = (self._sides @ part.point).T
        errors = abs(np.minimum(relus, others))
        errors[split] = 0
        # How much each variable matters: to the total, and to the limits that splits have added.
        added = part.corner >= len(self.whole.sizes)
        pulls = total.weights - part.multipliers[added] @ part.weights[part.corner[added]]
        harms: dict[int, float] = {}
        for at, kink in reversed(list(enumerate(self._kinks))):
            pull = pulls[kink.variable]
            is_loose = [errors[i] > _EXACT * self._kinks[i].sides[1].size for i in (at, kink.twin)]
            if is_loose[0]:
                blamed = kink.twin if is_loose[1] else at
                harm = abs(pull) * min(errors[at], kink.gap)
                harms[blamed] = harms.get(blamed, 0) + harm
            if kink.twin == at and relus[at] > others[at]:
                pulls -= pull * kink.sides[1].weights
        much = max(harms.values(), default=0) / 3
        return max((at for at, harm in harms.items() if not harm < much), default=None)

    def _relu(self, z: Affine, index: int) -> Affine:
        """`relu(z)`, written with the variable `index` if it needs one."""
        self.effort.spend(_EFFORT_PER_NEURON + self._samples.size * (1 + len(self._kinks)) / 10_000)
        twin, ratio = self._twin_of(z)
        if twin is None:
            low, high = self._range(z, most_splits=2 * self._inputs)
            if high <= 0 or low >= 0:
                return z * (low >= 0)
            self.whole.set_range(index, 0, high)
            relu = variable(index)
            self._triangles[index] = [_chord(z, low, high) - relu, relu - z]
        else:
            twins_z, twins_relu = (form * ratio for form in self._kinks[twin][:2])
            twins_relu = twins_relu if ratio > 0 else twins_z - twins_relu
            low, high = self._range(gap := z - twins_z)
            self.whole.set_range(index, min(low, 0), max(high, 0))
            relu = twins_relu + (own := variable(index))
            self._triangles[index] = [_chord(gap, low, high) - own, _chord(-gap, -high, -low) + own]
        self._samples[index] = np.maximum(self._sampled_at(z), 0) - self._sampled_at(relu)
        sides = self.whole.sum_of(relu), self.whole.sum_of(relu - z)
        self._sides = np.append(self._sides, [[side.weights for side in sides]], axis=0)
        position = len(self._kinks) if twin is None else twin
        self._kinks.append(_Kink(z, relu, sides, index, max(-low, high), position))
        return relu

    def _twin_of(self, z: Affine) -> tuple[int | None, float]:
        """An earlier kink whose sum, times a ratio, is close to z."""
        firsts = [at for at, kink in enumerate(self._kinks) if kink.twin == at]
        own = self._sampled_at(z)
        if not firsts or not own.min() < 0 < own.max():
            return None, 0
        theirs = (self._sides[firsts, 0] - self._sides[firsts, 1]) @ self._samples
        lengths = np.linalg.norm(theirs, axis=1)
        cosines = np.nan_to_num(theirs @ own / lengths / np.linalg.norm(own), posinf=0, neginf=0)
        if abs(cosines[best := int(abs(cosines).argmax())]) < _TWINS:
            return None, 0
        return firsts[best], float(cosines[best] * np.linalg.norm(own) / lengths[best])

    def _range(self, form: Affine, most_splits: int = 0) -> tuple[float, float]:
        """Sound bounds. While much effort is left, they are brought near to the samples."""
        seen, used = self._sampled_at(form), self.effort.spent / self.effort.limit
        room = (seen.max() - seen.min()) / 8

        def highest(total: Sum, seen: float) -> float:
            enough = min(seen + room, 0) if seen < 0 else seen + room
            bound = self.whole.highest_term_by_term(total)
            if bound >= enough and used < 2 / 5:
                bound = min(bound, self.whole.highest(total))
            if bound >= enough and used < 1 / 3 and most_splits:
                parts = self.parts(self.whole, total, enough, most_splits)
                bound = min(bound, max(part.bound for part in parts if not part.is_split))
            if bound == inf:
                raise Undecided
            return bound

        sum_of = self.whole.sum_of
        return -highest(sum_of(-form), -seen.min()), highest(sum_of(form), seen.max())

    def _sampled_at(self, form: Affine) -> Floats:
        return self.whole.sum_of(form).weights @ self._samples

    def _sampled(self) -> Floats:
        """A row for each variable, at seeded inputs that are mostly corners. They only steer."""
        known = slice(self._inputs + 1)
        lows, highs = self.whole.lows[known, None], self.whole.highs[known, None]
        generator = np.random.default_rng(0)
        leanings = generator.uniform(-8, 8, _SAMPLES)
        shares = (generator.uniform(-6, 6, (len(lows), _SAMPLES)) + leanings).clip(-1, 1)
        samples = np.zeros((self.whole.variables, _SAMPLES))
        samples[known] = (lows + highs) / 2 + shares * (highs - lows) / 2
        return samples


def _strongest_first(circuit: Circuit) -> Iterator[int]:
    """The neurons, layer by layer. Of near twins, the weaker is to be written with the stronger."""
    reads = dict.fromkeys(range(circuit.neuron_indices.stop), 0.0)
    for form in (*(neuron.z for neuron in circuit.neurons), *circuit.heads):
        for index, weight in form.terms.items():
            reads[index] += nearest_float(abs(weight), form.scale)

    def strength(index: int) -> float:
        z = circuit.neuron(index).z
        return reads[index] * nearest_float(sum(map(abs, z.terms.values())), z.scale)

    for layer in circuit.layers:
        yield from sorted(layer, key=strength, reverse=True)


def _chord(z: Affine, low: float, high: float) -> Affine:
    """A form that is at least `relu(z)`, where z is from `low` to `high`."""
    slope = Fraction(1 if low >= 0 else 0 if high <= 0 else high / (high - low))
    return z * slope + max(end * ((end > 0) - slope) for end in (Fraction(low), Fraction(high)))
