"""Write sums and neurons as formulas."""

from collections.abc import Sequence
from fractions import Fraction

from relu_riddles.common.text import number
from relu_riddles.model.affine import Affine, nearest_float
from relu_riddles.model.neuron import Activation, Neuron


def activation(neuron: Neuron, names: Sequence[str]) -> str:
    z = weighted_sum(neuron.z, names)
    if neuron.is_step:
        return f"step({z} {'>' if neuron.activation is Activation.ABOVE else '≥'} 0)"
    slope = f", {precisely(neuron.leak)}" if neuron.kind == "leaky_relu" else ""
    return f"{neuron.kind}({z}{slope})"


def weighted_sum(form: Affine, names: Sequence[str]) -> str:
    """Write a sum with the constant last, but a positive term first if it has one: `10 − x`."""
    order = sorted(form.terms, key=lambda index: (index == 0, index))
    first = next((index for index in order if form.terms[index] > 0), None)
    text = ""
    for index in sorted(order, key=lambda index: index != first):
        weight = form.coefficient(index)
        sign = (" + " if weight > 0 else " − ") if text else ("" if weight > 0 else "−")
        text += sign + times(abs(weight), names[index])
    return text or "0"


def times(weight: Fraction, name: str) -> str:
    if name and weight == 1:
        return name
    return "·".join(filter(None, [precisely(nearest_float(weight)), name]))


def precisely(value: float) -> str:
    """Nine digits show that float32 does not hold 0.1, which can matter at a tie."""
    return number(value, 9).replace("-", "−")
