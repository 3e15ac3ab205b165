"""Rewrite a circuit with plain ReLUs, and with as few as simple identities allow.

    kink(z)     = leak * z + (1 - leak) * relu(z)
    relu(z)     = z + relu(-z)
    relu(c * z) = c * relu(z)    for c > 0

So twins merge, and `relu(a) - relu(-a)` becomes `a`. The function is exactly the same.
"""

from fractions import Fraction

from relu_riddles.model.affine import ONE, Affine, combine, variable
from relu_riddles.model.circuit import Circuit
from relu_riddles.model.neuron import Neuron
from relu_riddles.proof.effort import Effort
from relu_riddles.proof.scaled import ScaledCircuit, product_cost

_EFFORT_PER_SUM = 30


def plain(scaled: ScaledCircuit, effort: Effort) -> Circuit:
    """The same function. Its neurons are ReLUs and steps, and each has a path to an output."""
    circuit, cost = scaled.circuit, product_cost(scaled.bits, scaled.bits)
    first, neurons = circuit.first_neuron, list[Neuron]()
    replacements = {index: variable(index) for index in range(first)}
    relus: dict[
        Affine, tuple[Affine, Fraction]
    ] = {}  # by their sums, scaled to a first weight of 1

    def rewritten(form: Affine) -> Affine:
        terms = sum(10 + len(replacements[index].terms) for index in form.terms)
        effort.spend(_EFFORT_PER_SUM + terms * cost / 3)
        return combine((form.coefficient(index), replacements[index]) for index in form.terms)

    def added(neuron: Neuron) -> Affine:
        neurons.append(neuron)
        return variable(first + len(neurons) - 1)

    def relu(z: Affine) -> Affine:
        if not z.weights:
            return ONE * max(z.coefficient(0), Fraction(0))
        lead = z.coefficient(min(z.terms.keys() - {0}))
        if (key := z * (1 / lead)) not in relus:
            relus[key] = added(Neuron(z)), lead
        twin, twins_lead = relus[key]
        ratio = lead / twins_lead
        return twin * ratio if ratio > 0 else z - twin * ratio

    for index in scaled.neurons:
        neuron = circuit.neuron(index)
        z, leak = rewritten(neuron.z), Fraction(neuron.leak)
        if neuron.is_step:
            replacements[index] = added(Neuron(z, 0, neuron.activation))
        else:
            replacements[index] = z * leak + relu(z) * (1 - leak)
    return Circuit(circuit.inputs, tuple(neurons), tuple(map(rewritten, circuit.heads))).pruned()
