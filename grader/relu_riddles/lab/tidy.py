"""Rewrite a circuit in the simplest numbers that still tell its story."""

from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from msgspec.structs import replace

from relu_riddles.model.affine import ONE, Affine, combine, nearest_float, variable
from relu_riddles.model.circuit import Circuit, Floats
from relu_riddles.model.neuron import Neuron

_NEGLIGIBLE = 0.005  # of the range of the sum that a term belongs to
_SNAP = Fraction(12, 1000)
_NOTHING = Affine({})


@dataclass
class Tidied:
    """A circuit of kinks with one output, in simple numbers.

    With an `ending`, a sigmoid follows, whose sum is `steepness` times the circuit's own head.
    """

    circuit: Circuit
    ending: Affine | None = None
    steepness: Fraction = Fraction(1)
    rounded: bool = False

    def __call__(self, points: Floats) -> Floats:
        steep = replace(self.circuit, heads=(self.circuit.head * self.steepness,))
        return steep.with_sigmoid(self.ending)(points)


def tidy(circuit: Circuit, points: Floats) -> Tidied:
    """Simplify a circuit. What is dead or negligible is judged by what happens at `points`."""
    return _Tidier(circuit, points).run()


class _Tidier:
    def __init__(self, circuit: Circuit, points: Floats) -> None:
        self.circuit, self.ending = circuit.split_at_sigmoid()
        self.values = np.nan_to_num(self.circuit.trace(points))
        # For each variable so far, what stands for it in the tidied circuit.
        self.replacements = [variable(index) for index in range(circuit.first_neuron)]
        self.result = Tidied(circuit)

    def run(self) -> Tidied:
        circuit, result = self.circuit, self.result
        neurons: list[Neuron] = []
        known: dict[Neuron, int] = {}
        for index, neuron in enumerate(circuit.neurons, circuit.first_neuron):
            if index not in circuit.connected or not self.values[index].any():
                result.rounded |= index in circuit.connected
                neurons.append(Neuron(_NOTHING))
                self.replacements.append(_NOTHING)
                continue
            if not self._substituted(neuron.z).weights:  # all that it read is dead
                neurons.append(Neuron(_NOTHING))
                self.replacements.append(ONE * float(self.values[index][0]))
                continue
            # relu(k * z) is k * relu(z), so the scale can move out, and twins can then merge.
            scale, z = self._normalised(neuron.z)
            neurons.append(Neuron(z, float(self._simple(Fraction(neuron.leak)))))
            self.replacements.append(variable(known.setdefault(neurons[-1], index)) * scale)
            self.values[index] /= nearest_float(scale) or 1

        if (ending := self.ending) is None:
            head = self._cleaned(self._substituted(circuit.head))
        else:
            steepness, head = self._normalised(circuit.head)
            result.steepness = self._simple(steepness)
            result.ending = combine(
                (self._simple(ending.coefficient(i)), variable(i)) for i in ending.terms
            )
        result.circuit = Circuit(circuit.inputs, tuple(neurons), (head,))
        return result

    def _substituted(self, form: Affine) -> Affine:
        return combine((form.coefficient(index), self.replacements[index]) for index in form.terms)

    def _normalised(self, form: Affine) -> tuple[Fraction, Affine]:
        """Split off the weight of the first variable that matters."""
        form = self._substituted(form)
        effects = {index: self._effect(form, index) for index in sorted(form.terms) if index}
        strongest = max(effects.values(), default=0)
        lead = next((index for index, effect in effects.items() if effect >= strongest / 10), None)
        scale = Fraction(1) if lead is None else abs(form.coefficient(lead))
        return scale, self._cleaned(form * (1 / scale))

    def _effect(self, form: Affine, index: int) -> float:
        return abs(nearest_float(form.coefficient(index))) * float(abs(self.values[index]).max())

    def _cleaned(self, form: Affine) -> Affine:
        weights = np.array([nearest_float(form.coefficient(index)) for index in form.terms])
        with np.errstate(all="ignore"):
            extent = float(np.ptp(weights @ self.values[list(form.terms)]))
        kept = []
        for index in form.terms:
            weight = form.coefficient(index)
            if _is_simple(weight) or self._effect(form, index) >= _NEGLIGIBLE * min(extent, 100):
                kept.append((self._simple(weight), variable(index)))
            else:
                self.result.rounded = True
        return combine(kept)

    def _simple(self, value: Fraction) -> Fraction:
        half = Fraction(round(2 * value), 2)
        if value.denominator in (1, 2, 4, 8, 16, 32, 64):
            simple = value
        elif _is_simple(value):
            simple = round(value, 2)
        elif half and abs(value - half) <= _SNAP:
            simple = half
        else:
            simple = round(value, 2) if abs(value) >= 1 else Fraction(f"{float(value):.3g}")
        self.result.rounded |= simple != value
        return simple


def _is_simple(value: Fraction) -> bool:
    """Whether a person typed it: two decimals, give or take float32's rounding."""
    return 64 % value.denominator == 0 or abs(value - round(value, 2)) <= abs(value) / 2**22
