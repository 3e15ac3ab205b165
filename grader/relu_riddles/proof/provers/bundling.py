"""Take a line of integers through a network as bundles, and merge those that nearly agree."""

from collections.abc import Iterator, Sequence
from fractions import Fraction

import numpy as np

from relu_riddles.model.affine import Affine
from relu_riddles.model.circuit import Circuit
from relu_riddles.proof.effort import Effort
from relu_riddles.proof.goals import Floor, Goal
from relu_riddles.proof.provers.bundles import (
    Bundle,
    BundleLayer,
    Integers,
    hull,
    mismatch,
    split_at_kinks,
    through_layer,
)
from relu_riddles.proof.provers.stretches import Line
from relu_riddles.proof.scaled import product_cost

_MOST_BUNDLES = 40
_EFFORT_PER_CALL = 40  # numpy's fixed cost for one pass over a bundle

Label = tuple[Floor, ...]  # a floor for each margin


class Bound:
    """Lower bounds on two `margins`, which read the neurons in `layers` and the inputs."""

    def __init__(
        self,
        circuit: Circuit,
        layers: list[list[int]],
        margins: Sequence[Affine],
        goal: Goal,
        effort: Effort,
    ) -> None:
        sums = [[circuit.neuron(index).z for index in layer] for layer in layers]
        # Enough digits that the slack stays small, although it grows as if nothing cancelled.
        reach = max(abs(int(end or 0)) for span in goal.box for end in span[:2]).bit_length()
        growth = sum(max(map(_gain_bits, forms)) for forms in [*sums, margins])
        self.negligible, digits = 2 ** (reach + 32), growth + reach + 80
        self.one, self.effort = 2**digits, effort
        forms = [form for layer in [*sums, margins] for form in layer]
        self.cost = product_cost(digits, max(digits, *(form.bits for form in forms)))
        self.labels: list[Label] = list(zip(*(m.floors for m in goal.margins), strict=True))
        kinds = {label: phase for phase, label in enumerate(self.labels)}
        self._kinds = [kinds[label] for label in self.labels]
        self._spend(1, 20 * len(self.labels))
        inputs = list(range(1, circuit.first_neuron))
        self.start, *self.layers = self._layers(circuit, [inputs, *layers], forms)

    def lowest(self, line: Line) -> dict[tuple[Label, int], Fraction] | None:
        """For each label and margin, a bound on the line. None if too few bundles merge."""
        inputs = np.array([line.origin, line.direction], object) * self.one
        terms = inputs @ self.start.weights // self.start.scales
        terms[0] += self.start.biases
        bundles = [Bundle(line, terms, np.full(terms.shape[1], line.length + 2, object))]
        for layer in self.layers:
            if len(bundles := self._merged(bundles)) > _MOST_BUNDLES:
                return None
            bundles = list(self._through(bundles, layer))

        lowest: dict[tuple[int, int], int] = {}
        for bundle in bundles:
            period, length = len(self.labels), bundle.line.length
            self._spend(1, 20 * min(period, length))
            starts = bundle.terms[0] - bundle.radius
            # Among the points with one label, the first and the last decide.
            for t in {*range(min(period, length)), *range(max(0, length - period), length)}:
                for side, value in enumerate(starts + t * bundle.terms[1]):
                    key = self._kind(bundle, t), side
                    lowest[key] = min(lowest.get(key, value), value)
        return {(self.labels[i], side): Fraction(x, self.one) for (i, side), x in lowest.items()}

    def _through(self, bundles: list[Bundle], layer: BundleLayer) -> Iterator[Bundle]:
        for bundle in bundles:
            for part in split_at_kinks(bundle, len(layer.leaks)):
                products = (len(part.terms) + 1) * (layer.weights.size / 4 + len(layer.scales))
                self._spend(2 + len(layer.leaks) / 8, products)
                yield through_layer(part, layer)

    def _layers(
        self, circuit: Circuit, layers: list[list[int]], forms: list[Affine]
    ) -> Iterator[BundleLayer]:
        """The inputs and each layer, with the rows that they feed. The `forms` are the rows."""
        readers: dict[int, list[int]] = {}
        for row, form in enumerate(forms):
            for index in form.terms:
                readers.setdefault(index, []).append(row)
        # A row that reads nothing is open from the start, and so are the margins.
        fed = {row for row, form in enumerate(forms) if not form.weights or row >= len(forms) - 2}
        rows: list[int] = []
        for layer in layers:
            is_input = layer is layers[0]
            before = [] if is_input else rows[len(layer) :]
            fed.update(row for index in layer for row in readers.get(index, ()))
            rows = sorted({*before, *fed})
            places, opened, fed = {row: at for at, row in enumerate(rows)}, fed - {*before}, set()
            self._spend(1, len(rows) * (len(layer) + 4))
            own = [forms[row] for row in rows]
            biases = [forms[r].terms.get(0, 0) * self.one * (r in opened) for r in rows]
            scales = np.array([form.scale for form in own], object)
            yield BundleLayer(
                [] if is_input else [Fraction(circuit.neuron(index).leak) for index in layer],
                np.array([[form.terms.get(index, 0) for form in own] for index in layer], object),
                scales,
                [places[row] for row in before],
                np.array(biases, object) // scales,
            )

    def _kind(self, bundle: Bundle, t: int) -> int:
        """A number that the points with one label share."""
        line = bundle.line
        return self._kinds[(line.origin[0] + t * line.direction[0]) % len(self.labels)]

    def _merged(self, bundles: list[Bundle]) -> list[Bundle]:
        """Merge each bundle into a longer one that it lies close to, with the same labels."""
        if len(bundles) == 1:
            return bundles
        # Close means within half a slope, and for the margins also within half a unit.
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
        if slope := host.terms[1, lead]:
            if slope * guest.terms[1, lead] < 0:
                guest = guest.part(length - 1, length, stride=-1)
            shift = round(Fraction(mismatch(host, guest, 0)[0][lead], slope))
        if not -length <= shift <= host.line.length:
            return None
        # Labels repeat, so one period shows whether all of them agree.
        shown = range(min(length, len(self.labels)))
        if any(self._kind(guest, t) != self._kind(host, t + shift) for t in shown):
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

    def _spend(self, calls: float, numbers: float) -> None:
        self.effort.spend(_EFFORT_PER_CALL * calls + numbers * self.cost / 3)


def _gain_bits(form: Affine) -> int:
    return (2 + sum(abs(w) for index, w in form.terms.items() if index) // form.scale).bit_length()
