"""Circuits for the prover's tests, and an evaluator that shares no code with the prover."""

from fractions import Fraction
from itertools import product
from math import inf

import mpmath

from relu_riddles.model.affine import affine, combine, variable
from relu_riddles.model.circuit import Circuit
from relu_riddles.model.claim import Case, Claim, integers
from relu_riddles.model.neuron import Activation, Neuron
from relu_riddles.model.settings import Limits
from relu_riddles.model.targets import Cycle
from relu_riddles.proof.effort import Effort
from relu_riddles.proof.provers import smt

CAP = Limits().proof_steps


class Wiring:
    def __init__(self, inputs=1):
        self.inputs, self.neurons = [variable(i + 1) for i in range(inputs)], []

    def relu(self, z, leak=0.0):
        self.neurons.append(Neuron(affine(z), leak))
        return variable(len(self.inputs) + len(self.neurons))

    def step(self, z, tie=0):
        self.neurons.append(Neuron(affine(z), 0.0, Activation(1 + tie)))
        return variable(len(self.inputs) + len(self.neurons))

    def abs(self, z):
        return self.relu(z, -1.0)

    def circuit(self, head, ending=None):
        return Circuit(len(self.inputs), tuple(self.neurons), (affine(head),)).with_sigmoid(ending)


def parity(n, start=0):
    return Claim(Case(integers(start, start + 2**n - 1), target=Cycle(0, 1)))


def one_relu_folds(w, s, n):
    for k in reversed(range(n)):
        s = s - 2 * w.relu(s - 2**k)
    return s


def two_relu_folds(w, s, n):
    for k in reversed(range(n)):
        s = w.relu(s - 2**k) + w.relu(2**k - s)
    return 1 - s


def abs_chain(w, s, n):
    for k in reversed(range(n)):
        s = w.abs(s - 2**k)
    return 1 - s


def tent_maps(w, s, n):
    s = s * Fraction(1, 2**n)
    for _ in range(n):
        s = 2 * w.relu(s) - 4 * w.relu(s - 0.5)
    return s


def bit_extraction(w, s, n):
    for k in reversed(range(1, n)):
        s = s - 2**k * (w.relu(s - 2**k + 1) - w.relu(s - 2**k))
    return s


def interleaved_bit_extraction(w, s, n):
    for k in reversed(range(1, n)):
        s = s - 2**k * (1 - w.relu(1 - w.relu(s - 2**k + 1)))
    return s


FOLDINGS = [
    one_relu_folds,
    two_relu_folds,
    abs_chain,
    tent_maps,
    bit_extraction,
    interleaved_bit_extraction,
]


def folded(style, n):
    w = Wiring()
    return w.circuit(style(w, w.inputs[0], n))


def noisy(circuit, rng, size):
    """The circuit with each weight off by a share of up to `size`."""

    def shaken(form):
        weights = ((form.coefficient(i), variable(i)) for i in form.terms)
        return combine((w * Fraction(1 + size * rng.uniform(-1, 1)), x) for w, x in weights)

    circuit, ending = circuit.split_at_sigmoid()
    neurons = tuple(Neuron(shaken(neuron.z), neuron.leak) for neuron in circuit.neurons)
    return Circuit(circuit.inputs, neurons, (shaken(circuit.head),)).with_sigmoid(ending)


def scaled_folds(w, s, n, scale):
    """One ReLU for each fold, with weights that are the floats next to `scale` and its inverse."""
    for k in reversed(range(n)):
        s = s - (2 / scale) * w.relu(scale * s - scale * 2**k)
    return s


def z3_miss(circuit, goals):
    return smt.solve(circuit.split_at_sigmoid()[0], goals, Effort(inf))


def random_form(rng, variables):
    chosen = [i for i in range(variables) if rng.random() < 0.7]
    return combine(
        (Fraction(rng.randint(-6, 6), rng.choice([1, 1, 2, 3])), variable(i)) for i in chosen
    )


def random_circuit(rng, inputs):
    w = Wiring(inputs)
    for count in range(rng.randint(0, 4)):
        w.relu(random_form(rng, 1 + inputs + count), rng.choice([0.0, 0.0, -1.0, 0.25, 2.0]))
    return w.circuit(random_form(rng, 1 + inputs + len(w.neurons)))


def output(circuit, point):
    values = [Fraction(x) for x in (1, *point)]

    def total(form):
        return Fraction(sum(weight * values[i] for i, weight in form.terms.items()), form.scale)

    for neuron in circuit.neurons:
        z = total(neuron.z)
        if neuron.activation is Activation.SIGMOID:
            values.append(_sigmoid(z))
        else:
            kink = z if z > 0 else z * Fraction(neuron.leak)
            values.append([kink, int(z > 0), int(z >= 0)][neuron.activation])
    return tuple(map(total, circuit.heads)) if len(circuit.heads) > 1 else total(circuit.head)


def _sigmoid(z):
    with mpmath.workdps(60 + int(abs(z))):
        value = 1 / (1 + mpmath.exp(-mpmath.mpf(z.numerator) / z.denominator))
        return value.man * Fraction(2) ** value.exp


def is_wrong(circuit, claim, point):
    got, tolerance = output(circuit, point), claim.tolerance
    allowed = tolerance.absolute + tolerance.relative * sum(map(abs, point))
    for target in (piece.target.at(point) for piece in claim.pieces if piece.holds(point)):
        if tolerance.rounding:
            wrong = round(got) != target
        else:
            wrong = (
                abs(got - target) >= allowed if tolerance.strict else abs(got - target) > allowed
            )
        if wrong:
            return True
    return False


def grid(case):
    return product(*(range(int(span.low), int(span.high) + 1) for span in case.box))
