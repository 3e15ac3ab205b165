"""A circuit with its denominators cleared, so that exact arithmetic is integer arithmetic."""

from collections import Counter
from fractions import Fraction
from functools import cached_property, lru_cache
from math import lcm
from typing import NamedTuple

from relu_riddles.model.affine import Affine
from relu_riddles.model.circuit import Circuit
from relu_riddles.model.claim import Point
from relu_riddles.model.findings import too_precise
from relu_riddles.model.neuron import Neuron
from relu_riddles.proof.goals import Goal

# The limits on exact arithmetic: the length of a number, and the effort for one input, beyond one
# for each weight.
MOST_BITS = 2**18
MOST_EFFORT = 1_000_000
_SHORT_BITS = 400  # numbers up to this long cost about as much as any

Fanout = list[tuple[int, int]]  # (row, weight); rows count from the end, as layers fall away


class ScaledNeuron(NamedTuple):
    """A neuron: `z * (above if z > 0 else below)`, where z is the weighted sum in `terms`.

    A `step` gives `above`, its layer's 1, where it fires, and otherwise 0.
    """

    terms: dict[int, int]
    below: int
    above: int
    step: Neuron | None = None

    def output(self, z: int, unit: int = 1) -> int:
        """`unit` is a further factor on all values, which makes the inputs integers."""
        if self.step:
            return self.above * unit if self.step.fires(z) else 0
        return z * (self.above if z > 0 else self.below)


class ScaledCircuit:
    """A circuit whose variables are held as their true values times a positive integer.

    A positive factor passes through a kink unchanged, and a step gives its layer's factor for 1, so
    no sign differs from the circuit's. Each layer has one factor, which is a multiple of the one
    before. Neurons with no path to an output are left out.

    `circuit` is the piecewise linear part of the `whole`. After a final sigmoid comes the `ending`.

    Raises a Refusal, before it makes them, if the numbers would be too long.

    `effort` is the cost of one evaluation, and `bits` about the length of the longest value. For
    the inputs and for each layer, `costs` has the `product_cost` of its values and their weights.
    """

    def __init__(self, whole: Circuit) -> None:
        circuit, self.ending = whole.split_at_sigmoid()
        self.whole, self.circuit = whole, circuit
        kept = ([i for i in layer if i in circuit.connected] for layer in circuit.layers)
        self.layers = [layer for layer in kept if layer]
        self.neurons: dict[int, ScaledNeuron] = {}
        self.effort, self.costs, self._bits = 0.0, [1.0], [0]
        self._depths = dict.fromkeys(range(circuit.first_neuron), 0)
        self._factors = [1]  # each layer's factor, divided by the one before
        self._one = 1  # the factor of the last layer so far
        for depth, layer in enumerate(self.layers, 1):
            scaled = self._scaled_layer([circuit.neuron(index) for index in layer])
            self.neurons.update(zip(layer, scaled, strict=True))
            self._depths.update(dict.fromkeys(layer, depth))
        heads = self._scaled_layer(list(map(Neuron, circuit.heads)))
        self.heads = [Affine(head.terms, self._one) for head in heads]
        self.bits = self._bits[-1]

    def heads_at(self, point: Point) -> Point:
        unit = lcm(*(x.denominator for x in point))
        values = dict(enumerate([unit, *(x.numerator * (unit // x.denominator) for x in point)]))
        for index, neuron in self.neurons.items():
            z = sum([weight * values[i] for i, weight in neuron.terms.items()])
            values[index] = neuron.output(z, unit)
        totals = (sum([w * values[i] for i, w in head.terms.items()]) for head in self.heads)
        return tuple(Fraction(total, self._one * unit) for total in totals)

    def heads_between(self, lows: Point, highs: Point) -> tuple[Point, Point]:
        """Ranges that hold the heads, at all inputs from `lows` to `highs`."""
        if lows == highs:
            return (heads := self.heads_at(lows)), heads
        unit = lcm(*(x.denominator for x in lows + highs))
        ends = ([x.numerator * (unit // x.denominator) for x in own] for own in (lows, highs))
        ranges = dict(enumerate([(unit, unit), *zip(*ends, strict=True)]))

        def total(terms: dict[int, int]) -> tuple[int, int]:
            low = sum([weight * ranges[i][weight < 0] for i, weight in terms.items()])
            return low, sum([weight * ranges[i][weight > 0] for i, weight in terms.items()])

        for index, neuron in self.neurons.items():
            low, high = total(neuron.terms)
            outputs = [neuron.output(z, unit) for z in (low, high, min(max(0, low), high))]
            ranges[index] = min(outputs), max(outputs)
        totals = [total(head.terms) for head in self.heads]
        scale = self._one * unit
        return (
            tuple([Fraction(low, scale) for low, _ in totals]),
            tuple([Fraction(high, scale) for _, high in totals]),
        )

    def fanouts(self, goal: Goal) -> tuple[dict[int, Fanout], list[int]]:
        """For each variable, the rows that read it: the neurons in order, then the two margins.

        The factors of the margins' rows are returned too.
        """
        fanouts = {index: list(fanout) for index, fanout in self._fanouts.items()}
        (head,) = self.heads
        margins = [head * margin.sign + margin.rest for margin in goal.margins]
        for row, form in zip((-2, -1), margins, strict=True):
            for index, weight in form.terms.items():
                fanouts[index].append((row, weight))
        return fanouts, [form.scale for form in margins]

    @cached_property
    def _fanouts(self) -> dict[int, Fanout]:
        fanouts: dict[int, Fanout] = {index: [] for index in self._depths}
        for row, neuron in enumerate(self.neurons.values(), -len(self.neurons) - 2):
            for index, weight in neuron.terms.items():
                fanouts[index].append((row, weight))
        return fanouts

    def _scaled_layer(self, neurons: list[Neuron]) -> list[ScaledNeuron]:
        depths, factor, denominators, reads = self._depths, 1, [], list[int]()
        for neuron in neurons:
            own = 1 if neuron.is_step else neuron.z.scale * neuron.leak.as_integer_ratio()[1]
            if factor % own and (factor := lcm(factor, own)).bit_length() > MOST_BITS / 8:
                raise too_precise()
            denominators.append(own)
            reads += map(depths.__getitem__, neuron.z.terms)
        self._pay_for(neurons, factor, reads)

        ratios, scaled = self._ratios(set(reads)) if self._one > 1 else {}, []
        self._one *= factor
        for neuron, own in zip(neurons, denominators, strict=True):
            terms, multiplier = neuron.z.terms, factor // own
            if multiplier > 1 or ratios:
                terms = {i: w * multiplier * ratios.get(depths[i], 1) for i, w in terms.items()}
            scaled.append(
                ScaledNeuron(terms, 0, self._one, neuron)
                if neuron.is_step
                else ScaledNeuron(terms, *neuron.leak.as_integer_ratio())
            )
        self._factors.append(factor)
        return scaled

    def _ratios(self, depths: set[int]) -> dict[int, int]:
        """What brings a value from each of these depths to the factor of the last layer."""
        ratios, ratio = {}, 1
        for depth in reversed(range(min(depths, default=0), len(self._factors))):
            if depth in depths:
                ratios[depth] = ratio
            ratio *= self._factors[depth]
        return ratios

    def _pay_for(self, neurons: list[Neuron], factor: int, reads: list[int]) -> None:
        """Count what a layer adds to the numbers' length. It `reads` values of these depths."""
        longest, least = 0, factor
        for neuron in neurons:
            longest = max(longest, neuron.z.bits + int(abs(neuron.leak)).bit_length())
            least = min(least, 1 if neuron.is_step else neuron.z.scale)
        own = longest + factor.bit_length() - least.bit_length()
        bits = self._bits[-1] + own
        if bits <= _SHORT_BITS:
            self.effort += len(reads) / 3
        else:
            for depth, count in Counter(reads).items():
                added = bits - self._bits[depth]
                cost = product_cost(self._bits[depth], added)
                self.costs[depth] = max(self.costs[depth], cost)
                self.effort += count * (cost / 3 + added / 1600)  # and to keep it
        skipped = len(self._bits) - min(reads, default=0)
        self.effort += 3 * len(neurons) + skipped * bits / 2**13
        self._bits.append(bits)
        self.costs.append(1.0)
        if bits > MOST_BITS or self.effort > MOST_EFFORT + self.circuit.weight_count:
            raise too_precise()


def product_cost(first_bits: int, second_bits: int) -> float:
    """The cost of making and keeping a product, as a multiple of that for short integers."""
    return 1 + (first_bits + second_bits) / 2048 + first_bits * second_bits / 100_000


@lru_cache(maxsize=4)  # one network is held to several claims in a row
def scaled_circuit(circuit: Circuit) -> ScaledCircuit:
    return ScaledCircuit(circuit)
