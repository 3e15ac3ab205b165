"""Exact symbolic values, and the neurons that are made of them."""

import math
from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import Any

from msgspec.structs import replace

from relu_riddles.capture import locations, refusals
from relu_riddles.capture.refusals import NotAllowed
from relu_riddles.model import size
from relu_riddles.model.affine import ONE, Affine, Number, combine, variable
from relu_riddles.model.blueprint import Blueprint
from relu_riddles.model.circuit import Circuit
from relu_riddles.model.findings import Refusal, too_precise
from relu_riddles.model.neuron import Activation, Neuron
from relu_riddles.model.settings import Limits


class Value:
    """A number that depends on the input: an affine form of one row of the batch.

    `reach` has a bit for each of the row's neurons that feeds it, even through a weight of zero.
    """

    __slots__ = ("form", "reach", "rounding", "row")
    rounding: Any  # set only on a RoundingTape

    def __init__(self, row: int, form: Affine, reach: int = 0) -> None:
        self.row, self.form, self.reach = row, form, reach


class Illegal(Value):
    """The result of an illegal operation. It is refused only if it reaches the output."""

    def __init__(self, refusal: Refusal, random: bool = False, label: bool = False) -> None:
        self.refusal = refusal
        self.random = random  # it is a random number, and nothing more
        self.label = label  # it is a rounded value or the result of a comparison, and nothing more


Element = Value | Number


class Tape:
    """The neurons that each row of a batch has made. All rows must end with the same circuit.

    `inputs` counts the state of a cell too.
    """

    def __init__(self, rows: int, inputs: int, blueprint: Blueprint, limits: Limits) -> None:
        self.inputs, self.blueprint, self.limits = inputs, blueprint, limits
        self.neurons: list[list[Neuron]] = [[] for _ in range(rows)]
        self._weights = [0] * rows
        self._variables = [variable(index) for index in range(1 + inputs)]
        self._sigmoid_places: dict[tuple[int, int], str] = {}
        self._sums: dict[tuple[object, ...], tuple[Any, object]] = {}

    def input(self, row: int, column: int) -> Value:
        return Value(row, self._variables[1 + column])

    def total(self, pairs: Iterable[tuple[Element, Element]]) -> Element:
        """The sum of the products of the pairs."""
        terms: list[tuple[Number, Affine]] = []
        key: list[object] = []
        unweighted: list[Value] = []
        row, reach = None, 0
        for weight, value in pairs:
            if isinstance(weight, Value):
                if isinstance(value, Value):
                    raise refusals.multiplies(all(self.is_whole(v, 0, 1) for v in (weight, value)))
                weight, value = value, weight
            if not isinstance(value, Value):
                signed = weight == 1 or weight == -1  # then no Fraction is needed to be exact
                product = int(weight) * value if signed else _exact(weight) * _exact(value)
                terms.append((product, ONE))
            elif weight:
                if row != value.row and row is not None:
                    raise refusals.mixes_rows()
                row, reach = value.row, reach | value.reach
                terms.append((weight, value.form))
            else:
                unweighted.append(value)
                continue
            key += terms[-1][0], id(terms[-1][1])
        # The other rows are about to ask for the same sum. Keeping `terms` keeps its ids in use.
        if (known := self._sums.get(lookup := tuple(key))) is None:
            known = self._sums[lookup] = (_combined(terms), terms)
        form: Affine = known[0]
        for value in unweighted:
            row = value.row if row is None else row
            reach |= value.reach if value.row == row else 0
        return form.coefficient(0) if row is None else Value(row, form, reach)

    def layer(self, values: Sequence[Value], weights: list[list[Number]]) -> list[Value]:
        """A `total` of one row's values for each list of weights, but much faster."""
        forms, reach = [value.form for value in values], 0
        for value in values:
            reach |= value.reach
        if (known := self._sums.get(key := (id(weights), *map(id, forms)))) is None:
            sums = [_combined(zip(line, forms, strict=True)) for line in weights]
            known = self._sums[key] = (sums, (weights, forms))
        return [Value(values[0].row, form, reach) for form in known[0]]

    def finish_operation(self, elements: Any) -> Any:
        """Called with the elements of each operation's result. It returns those to store."""
        self._sums.clear()
        return elements

    def kink(self, value: Element, leak: Element = 0) -> Element:
        if isinstance(leak, Value):
            raise NotAllowed("has a slope that depends on the input")
        if not isinstance(value, Value):
            return value if value > 0 else self.total([(leak, value)])
        if leak and float(_exact(leak)) != leak:  # a neuron holds its leak as a float
            return self.total([(leak, value), (1 - leak, self.neuron(value))])
        return self.neuron(value, float(leak) or 0.0)

    def sigmoid(self, value: Element) -> Element:
        if not isinstance(value, Value):
            return (1 + math.tanh(value / 2)) / 2
        self._sigmoid_places[value.row, len(self.neurons[value.row])] = locations.here()
        return self.neuron(value, activation=Activation.SIGMOID)

    def step(self, value: Element, activation: Activation) -> Element:
        if not isinstance(value, Value):
            return int(Neuron(ONE, activation=activation).fires(value))
        return self.neuron(value, activation=activation)

    def is_whole(self, element: Element, low: int, high: int) -> bool:
        """Whether it is surely an integer from `low` to `high`: a whole sum of steps."""
        if not isinstance(element, Value):
            return low <= element <= high and element == int(element)
        if isinstance(element, Illegal) or element.form.scale != 1:
            return False
        made, terms = self.neurons[element.row], dict(element.form.terms)
        bias = terms.pop(0, 0)
        if not all(
            index > self.inputs and made[index - self.inputs - 1].is_step for index in terms
        ):
            return False
        least = bias + sum(weight for weight in terms.values() if weight < 0)
        return low <= least and least + sum(map(abs, terms.values())) <= high

    def extreme(self, first: Element, second: Element, sign: int) -> Element:
        """The larger of the two, or with a sign of -1 the smaller."""
        if isinstance(second, Value) and (second.form.weights or not isinstance(first, Value)):
            first, second = second, first
        if isinstance(second, Value) and second.form.weights:
            raise NotAllowed("compares two values that both depend on the input")
        if second == -sign * math.inf:
            return first
        if not isinstance(first, Value) and not isinstance(second, Value):
            return first if sign * first >= sign * second else second
        excess = self.kink(self.total([(sign, first), (-sign, second)]))
        return self.total([(sign, excess), (1, second)])

    def neuron(
        self, value: Value, leak: float = 0.0, activation: Activation = Activation.KINK
    ) -> Value:
        made, neuron = self.neurons[value.row], Neuron(value.form, leak, activation)
        if not self.blueprint.allows(neuron):
            raise refusals.no_such_unit()
        made.append(neuron)
        self._weights[value.row] += value.form.weights
        size.check_size(len(made), self._weights[value.row], self.limits)
        if (index := self.inputs + len(made)) == len(self._variables):
            self._variables.append(variable(index))
        return Value(value.row, self._variables[index], value.reach | 1 << (len(made) - 1))

    def circuit(self, outputs: list[list[Element]]) -> Circuit:
        """The circuit behind the outputs of all rows."""
        circuit, *others = (self._row_circuit(row, output) for row, output in enumerate(outputs))
        if any(other != circuit for other in others):
            raise refusals.uneven_rows()
        size.check_size(circuit.neuron_count, circuit.weight_count, self.limits)
        return circuit

    def _row_circuit(self, row: int, outputs: list[Element]) -> Circuit:
        made, reach = self.neurons[row], 0
        for value in outputs:
            if isinstance(value, Value):
                if value.row != row:
                    raise refusals.uneven_rows()
                reach |= value.reach
        heads = [y.form if isinstance(y, Value) else _combined([(y, ONE)]) for y in outputs]
        kept = [position for position in range(len(made)) if reach >> position & 1]
        neurons = [made[position] for position in kept]
        if kept and kept[-1] >= len(kept):
            first = 1 + self.inputs
            names = {index: index for index in range(first)}
            names |= {first + position: index for index, position in enumerate(kept, first)}
            neurons = [replace(neuron, z=_renamed(neuron.z, names)) for neuron in neurons]
            heads = [_renamed(head, names) for head in heads]

        circuit = Circuit(self.inputs, tuple(neurons), tuple(heads))
        if circuit.has_sigmoid and not circuit.ends_in_sigmoid:
            sigmoid = next(p for p in kept if made[p].activation is Activation.SIGMOID)
            place = self._sigmoid_places.get((row, sigmoid), "")
            raise refusals.misplaced_sigmoid(place, self.blueprint)
        return circuit


def _renamed(form: Affine, names: dict[int, int]) -> Affine:
    return Affine({names[index]: weight for index, weight in form.terms.items()}, form.scale)


def _exact(number: Number) -> Fraction:
    try:
        return Fraction(number)
    except (OverflowError, ValueError):
        raise refusals.not_finite() from None


def _combined(terms: Iterable[tuple[Number, Affine]]) -> Affine:
    try:
        form = combine(terms)
    except (OverflowError, ValueError):
        raise refusals.not_finite() from None
    if form.bits > size.WEIGHT_BITS:
        raise too_precise()
    return form


def reciprocal(divisor: Element) -> Fraction:
    if isinstance(divisor, Value):
        raise NotAllowed("divides by a value that depends on the input")
    if divisor == 0:
        raise NotAllowed(
            "divides by 0, and all weights must be finite", "Print what you divide by."
        )
    return 1 / _exact(divisor)
