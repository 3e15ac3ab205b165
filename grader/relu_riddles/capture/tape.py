"""Exact symbolic values, and the neurons that are made of them."""

import math
from collections.abc import Iterable
from fractions import Fraction

from relu_riddles.capture import locations
from relu_riddles.model import size
from relu_riddles.model.affine import ONE, Affine, Number, combine, variable
from relu_riddles.model.circuit import Circuit, Neuron
from relu_riddles.model.findings import Refusal
from relu_riddles.model.settings import Limits

ALLOWED = (
    "A network may add values, scale them by constants, apply ReLU (or abs, clamp, leaky ReLU), "
    "and end in one torch.sigmoid."
)


class NotAllowed(Exception):
    """The operation in hand is illegal. The message completes a sentence that starts with it."""


class MixesRows(NotAllowed):
    def __init__(self) -> None:
        super().__init__("mixes the rows of a batch")


class UnevenRows(Refusal):
    """A refusal of a network whose rows do not all go through one and the same function."""


class Value:
    """A number that depends on the input: an affine form of one row of the batch."""

    __slots__ = ("form", "row")

    def __init__(self, row: int, form: Affine) -> None:
        self.row, self.form = row, form


Element = Value | Number


class Tape:
    """The neurons made so far. All rows of the batch must make the same, and share the list."""

    def __init__(self, rows: int, inputs: int, limits: Limits) -> None:
        self.inputs, self.limits = inputs, limits
        self.neurons: list[Neuron] = []
        self.made = [0] * rows
        self.weights = 0
        self.sigmoid_place: str | None = None
        self._outputs: list[Affine] = []
        self._sums: dict[tuple[object, ...], tuple[Affine, object]] = {}

    def total(self, pairs: Iterable[tuple[Element, Element]]) -> Element:
        """The sum of the products of the pairs."""
        terms: list[tuple[Number, Affine]] = []
        key: list[object] = []
        row = unweighted_row = None
        for weight, value in pairs:
            if isinstance(weight, Value):
                if isinstance(value, Value):
                    raise NotAllowed("multiplies two values that both depend on the input")
                weight, value = value, weight
            if not isinstance(value, Value):
                terms.append((value if weight == 1 else _exact(weight) * _exact(value), ONE))
            elif weight:
                if row != value.row and row is not None:
                    raise MixesRows
                row = value.row
                terms.append((weight, value.form))
            else:
                unweighted_row = value.row
                continue
            key += terms[-1][0], id(terms[-1][1])
        # The other rows are about to ask for the same sum. Keeping `terms` keeps its ids in use.
        if (known := self._sums.get(lookup := tuple(key))) is None:
            known = self._sums[lookup] = (_combined(terms), terms)
        row = unweighted_row if row is None else row
        return known[0].coefficient(0) if row is None else Value(row, known[0])

    def forget_sums(self) -> None:
        self._sums.clear()

    def kink(self, value: Element, leak: Element = 0) -> Element:
        if isinstance(leak, Value):
            raise NotAllowed("has a slope that depends on the input")
        if not isinstance(value, Value):
            return value if value > 0 else self.total([(leak, value)])
        if self.sigmoid_place is not None and self.made[value.row] >= len(self.neurons):
            raise self._misplaced_sigmoid()
        return self._neuron(value, float(_exact(leak)))

    def sigmoid(self, value: Element) -> Element:
        if not isinstance(value, Value):
            return (1 + math.tanh(value / 2)) / 2
        if self.made[value.row] == len(self.neurons):
            if self.sigmoid_place is not None:
                raise self._misplaced_sigmoid()
            self.sigmoid_place = locations.here()
        return self._neuron(value, math.inf)  # no real leak is infinite, so this marks it

    def extreme(self, first: Element, second: Element, sign: int) -> Element:
        """The larger of the two, or with a sign of -1 the smaller."""
        if isinstance(second, Value) and (second.form.weights or not isinstance(first, Value)):
            first, second = second, first
        if isinstance(second, Value) and not second.form.weights:  # such as 0 * x
            second = second.form.coefficient(0)
        if isinstance(second, Value):
            raise NotAllowed("compares two values that both depend on the input")
        if sign * second == -math.inf:
            return first
        if not isinstance(first, Value):
            return first if sign * first >= sign * second else second
        excess = self.kink(self.total([(sign, first), (1, -sign * second)]))
        return self.total([(sign, excess), (1, second)])

    def circuit(self, outputs: list[Element]) -> Circuit:
        forms = [
            element.form if isinstance(element, Value) else _combined([(element, ONE)])
            for element in outputs
        ]
        strays = (
            isinstance(element, Value) and element.row != row for row, element in enumerate(outputs)
        )
        if any(strays) or any(form != forms[0] for form in forms) or len(set(self.made)) > 1:
            raise uneven_rows()
        head = forms[0]
        size.check_size(0, self.weights + head.weights, self.limits)
        if self.sigmoid_place is None:
            return Circuit(self.inputs, tuple(self.neurons), head)
        last = self.inputs + len(self.neurons)
        if not head.terms.keys() <= {0, last}:
            raise self._misplaced_sigmoid()
        squash = Affine({min(index, 1): w for index, w in head.terms.items()}, head.scale)
        return Circuit(self.inputs, tuple(self.neurons[:-1]), self.neurons[-1].z, squash)

    def _neuron(self, value: Value, leak: float) -> Value:
        position = self.made[value.row]
        self.made[value.row] += 1
        if position == len(self.neurons):
            self.neurons.append(Neuron(value.form, leak))
            self._outputs.append(variable(1 + self.inputs + position))
            self.weights += value.form.weights
            size.check_size(len(self.neurons), self.weights, self.limits)
        elif self.neurons[position] != Neuron(value.form, leak):
            raise uneven_rows()
        return Value(value.row, self._outputs[position])

    def _misplaced_sigmoid(self) -> Refusal:
        return Refusal(
            f"{self.sigmoid_place or 'Your network'}: a sigmoid is allowed only as the last "
            "neuron, with an output that depends on it alone.",
            "Use ReLUs for everything before it.",
            "illegal operation",
        )


def uneven_rows() -> Refusal:
    return UnevenRows(
        "Your network does not compute one fixed function of each row of the batch: it mixes rows, "
        "or depends on the batch's size, on random numbers, or on values taken out of torch.",
        "Rows are examples and columns are inputs: x[:, 0] is the first input, and x[0] is not.",
        "mixes rows",
    )


def _not_finite() -> Refusal:
    place = locations.here() or "Your network"
    return Refusal(
        f"{place}: a weight is infinite or NaN, and all must be finite.",
        "Look for a division by zero, or a number too large for float32.",
        "weight not finite",
    )


def _exact(number: Number) -> Fraction:
    try:
        return Fraction(number)
    except (OverflowError, ValueError):
        raise _not_finite() from None


def _combined(terms: list[tuple[Number, Affine]]) -> Affine:
    try:
        form = combine(terms)
    except (OverflowError, ValueError):
        raise _not_finite() from None
    if form.bits > size.WEIGHT_BITS:
        raise size.too_precise()
    return form


def reciprocal(divisor: Element) -> Fraction:
    if isinstance(divisor, Value):
        raise NotAllowed("divides by a value that depends on the input")
    if divisor == 0:
        raise _not_finite()
    return 1 / _exact(divisor)
