"""Turn a graph into a circuit and back, so that each claim goes to the provers that suit it.

Those in `proof/` need no end to the domain, and the tables here need no formula for the target.
"""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from functools import lru_cache, reduce

import msgspec

from relu_riddles.fixed.filled import Filled
from relu_riddles.fixed.operations import pairs
from relu_riddles.fixed.wiring import Wiring, needed
from relu_riddles.model.affine import ONE, Affine, combine, variable
from relu_riddles.model.circuit import Circuit
from relu_riddles.model.claim import Claim
from relu_riddles.model.graph import Graph, NodeBlock, Pass
from relu_riddles.model.neuron import Activation, Neuron
from relu_riddles.model.targets import Cycle
from relu_riddles.model.tolerance import below


class _Neurons:
    def __init__(self, inputs: int, neurons: Sequence[Neuron] = ()) -> None:
        self.inputs, self.neurons = inputs, list(neurons)

    def add(self, z: Affine, activation: Activation = Activation.KINK) -> Affine:
        self.neurons.append(Neuron(z, 0.0, activation))
        return variable(self.inputs + len(self.neurons))

    def larger(self, a: Affine, b: Affine) -> Affine:
        return b + self.add(a - b)


def as_circuit(filled: Filled, inputs: int) -> Circuit | None:
    """None if the network is not piecewise linear."""
    own, state = filled.pass_for((inputs,)), filled.graph.initial_state
    heads, made = [*own.output.nodes, *own.state], _Neurons(inputs + len(state))
    forms: dict[int, Affine] = {}
    for index in needed(filled.wiring.nodes, heads):
        operation, reads, detail = filled.wiring.nodes[index]
        read = [forms[node] for node in reads]
        if operation == "number":
            forms[index] = ONE * filled.wiring.numbers[index]
        elif operation == "input":
            forms[index] = variable(1 + int(detail))
        elif operation == "dot" and not any(a.weights and b.weights for a, b in pairs(read)):
            terms = (sorted(pair, key=lambda form: form.weights) for pair in pairs(read))
            forms[index] = combine((factor.at(()), form) for factor, form in terms)
        elif operation == "max":
            forms[index] = reduce(made.larger, read)
        elif operation == "step":
            forms[index] = made.add(read[0], Activation.ABOVE)
        else:
            return None
    return Circuit(made.inputs, tuple(made.neurons), tuple(forms[node] for node in heads), state)


def as_filled(circuit: Circuit, claim: Claim) -> Filled:
    """A circuit that is no cell, for the finite domains of this claim."""
    wiring = Wiring()
    nodes = [wiring.one, *(wiring.leaf("input", i) for i in range(circuit.inputs))]

    def total(form: Affine) -> int:
        return wiring.sum(*((form.coefficient(i), nodes[i]) for i in form.terms))

    for neuron in circuit.neurons:
        z, minus_z = total(neuron.z), total(-neuron.z)
        if neuron.activation is Activation.KINK:
            up, down = (wiring.apply("max", x, wiring.zero) for x in (z, minus_z))
            nodes.append(wiring.sum((1, up), (-neuron.leak, down)))
        elif neuron.activation is Activation.AT_LEAST:
            nodes.append(wiring.sum((1, wiring.one), (-1, wiring.apply("step", minus_z))))
        else:
            nodes.append(wiring.apply("step" if neuron.is_step else "sigmoid", z))
    output = NodeBlock("output", "output", (circuit.outputs,), tuple(map(total, circuit.heads)))
    shapes = {part.shape for case in claim.cases if case.domain for part in case.domain.parts}
    return Filled(Graph({}, wiring.nodes, [Pass(shape, output) for shape in shapes]), {})


def signs_of(circuit: Circuit, claim: Claim) -> tuple[Circuit, Claim]:
    """Say RIGHT_SIGN or WINS with a tolerance: cut to ±1, x is within 1 of 1 just if x > 0."""
    made, outputs = _Neurons(circuit.inputs, circuit.neurons), circuit.heads[: circuit.outputs]
    if claim.tolerance.kind == "wins":
        rivals = ([*outputs[:i], *outputs[i + 1 :]] for i in range(claim.classes))
        outputs = tuple(x - reduce(made.larger, r) for x, r in zip(outputs, rivals, strict=False))
    cut = [made.add(x + 1) - made.add(x - 1) - 1 for x in outputs]
    signed = msgspec.structs.replace(
        circuit,
        neurons=tuple(made.neurons),
        heads=(*cut, *circuit.heads[circuit.outputs :]),
        typed=circuit.typed and signs_of(circuit.typed, claim)[0],
    )
    return signed, _signed(claim, len(cut))


@lru_cache(maxsize=256)
def _signed(claim: Claim, outputs: int) -> Claim:
    def signs(labels: Sequence[Fraction]) -> list[Fraction]:
        return [Fraction(1 if label > 0 else -1) for label in labels]

    cycles = ((piece, piece.target) for piece in claim.pieces if isinstance(piece.target, Cycle))
    pieces = (replace(piece, target=Cycle(*signs(c.labels), of=c.of)) for piece, c in cycles)
    machine = claim.machine and claim.machine.relabelled(signs)
    return Claim(claim.cases[0].with_targets(outputs, pieces, machine), tolerance=below(1))
