"""A circuit with its denominators cleared, so that exact arithmetic is integer arithmetic."""

from fractions import Fraction
from math import lcm
from typing import NamedTuple

from relu_riddles.model.affine import Affine
from relu_riddles.model.circuit import Circuit
from relu_riddles.model.claim import Point


class Unit(NamedTuple):
    """`z * (above if z > 0 else below)`, where z is the weighted sum in `terms`."""

    terms: dict[int, int]
    below: int
    above: int


class ScaledCircuit:
    """Variable i is held as its true value times `scales[i]`, a positive integer.

    A positive factor passes through a kink unchanged, so no sign differs from the circuit's.
    Neurons with no path to the output are left out.
    """

    def __init__(self, circuit: Circuit) -> None:
        self.circuit = circuit
        self.scales = dict.fromkeys(range(circuit.first_neuron), 1)
        self.units: dict[int, Unit] = {}
        kept = ([i for i in layer if i in circuit.connected] for layer in circuit.layers)
        self.layers = [layer for layer in kept if layer]
        bits = 0
        for layer in self.layers:
            for index in layer:
                neuron = circuit.neuron(index)
                z = self.cleared(neuron.z)
                below, above = neuron.leak.as_integer_ratio()
                self.units[index] = Unit(z.terms, below, above)
                self.scales[index] = z.scale * above
            bits += max(circuit.neuron(index).z.bits for index in layer)
        # Long numbers take longer, so a step on them counts for more.
        self.step_cost = 1 + (bits + max(self.scales.values()).bit_length()) / 2048

    def cleared(self, form: Affine) -> Affine:
        """The same function, of the scaled variables."""
        scales = self.scales
        common = lcm(*map(scales.__getitem__, form.terms))
        if common == 1:
            return form
        terms = {i: weight * (common // scales[i]) for i, weight in form.terms.items()}
        return Affine(terms, form.scale * common)

    def head_at(self, point: Point) -> Fraction:
        unit = lcm(*(x.denominator for x in point))
        values = dict(enumerate([unit, *(int(x * unit) for x in point)]))
        for index, (terms, below, above) in self.units.items():
            z = sum(weight * values[i] for i, weight in terms.items())
            values[index] = z * (above if z > 0 else below)
        head = self.cleared(self.circuit.head)
        return Fraction(sum(w * values[i] for i, w in head.terms.items()), head.scale * unit)
