"""Show a small network at work on its counterexample, as the student would on paper."""

import numpy as np

from relu_riddles.advice.inquiry import Inquiry, Suspect
from relu_riddles.common.text import number
from relu_riddles.model.affine import nearest_float
from relu_riddles.model.spelling import activation, weighted_sum
from relu_riddles.proof.exact import heads_along
from relu_riddles.proof.scaled import scaled_circuit

_NEURONS, _CALLS, _LETTERS = 6, 64, 400


def working(inquiry: Inquiry, suspect: Suspect) -> str:
    circuit, miss = suspect.network.circuit.on_paper, suspect.failure.miss
    if not miss or len(circuit.neurons) > _NEURONS or len(miss.sequence) > _CALLS:
        return ""
    names = inquiry.riddle.variable_names(circuit, suspect.network.arguments)
    state = list(circuit.initial_state)
    for heads in heads_along(scaled_circuit(circuit), miss.sequence[:-1]):
        state = list(map(nearest_float, heads[circuit.outputs :]))
    values = circuit.trace([*map(nearest_float, miss.point), *state])[:, 0]
    output = values[circuit.neuron_indices.stop + miss.output]
    if not np.isfinite(values).all() or not np.isclose(output, miss.got):  # floats broke a tie
        return ""
    parts = [f"{name} = {number(x)}" for name, x in zip(circuit.state_names, state, strict=True)]
    for i in circuit.neuron_indices:
        parts.append(f"{names[i]} = {activation(circuit.neuron(i), names)} = {number(values[i])}")
    head = inquiry.riddle.output_names(suspect.network.arguments)[miss.output]
    parts.append(f"{head} = {weighted_sum(circuit.heads[miss.output], names)}")
    text = f"On the failing input, your network has {'; '.join(parts)}."
    return text if len(text) <= _LETTERS else ""
