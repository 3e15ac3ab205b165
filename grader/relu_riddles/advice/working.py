"""Show a small network at work on its counterexample, as the student would on paper."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from relu_riddles.advice.inquiry import Inquiry, Suspect
from relu_riddles.common.text import assignments, number
from relu_riddles.model.affine import nearest_float
from relu_riddles.model.check import Arguments, Check
from relu_riddles.model.circuit import Circuit
from relu_riddles.model.spelling import activation, weighted_sum
from relu_riddles.proof.exact import heads_along
from relu_riddles.proof.scaled import scaled_circuit

_NEURONS, _CALLS, _LETTERS = 6, 64, 400


def working(inquiry: Inquiry, suspect: Suspect) -> str:
    circuit, miss = suspect.network.circuit.on_paper, suspect.failure.miss
    if not miss or len(circuit.neurons) > _NEURONS or len(miss.sequence) > _CALLS:
        return ""
    names = inquiry.riddle.variable_names(circuit, suspect.network.arguments)
    calls = heads_along(scaled_circuit(circuit), miss.sequence)
    states = [tuple(map(Fraction, circuit.initial_state))]
    states += (heads[circuit.outputs :] for heads in calls)
    state = list(map(nearest_float, states[-2])) if miss.sequence else []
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
    if miss.sequence:
        more = f"From the start, your state goes {' → '.join(map(state_text, states))}."
    else:
        more = _switching_points(circuit, names)
    return " ".join(part for part in (text, more) if 0 < len(part) <= _LETTERS)


def _switching_points(circuit: Circuit, names: list[str]) -> str:
    """Beginners often take the bias for the place at which a neuron switches."""
    places = [
        f"{names[index]} at {names[1]} = {number(nearest_float(-z.at([0]) / z.coefficient(1)))}"
        for index in circuit.neuron_indices
        if circuit.inputs == 1 and (z := circuit.neuron(index).z).terms.keys() - {0} == {1}
    ]
    return f"A neuron switches where its sum is 0: {', '.join(places)}." if places else ""


def state_text(state: Sequence[Fraction]) -> str:
    numbers = ", ".join(number(nearest_float(x)) for x in state)
    return numbers if len(state) == 1 else f"({numbers})"


def right_by_default(inquiry: Inquiry, check: Check, arguments: Arguments) -> str:
    """A sentence for a builder that meets this check's claim with its default arguments, or ""."""
    usual = dict(inquiry.riddle.parameters)
    changed = [f"`{name}`" for name in usual if usual[name] != arguments[name]]
    if changed and inquiry.is_right(check, usual):
        return (
            f"Your network is right with {assignments(usual)}. Look for a number or a line in "
            f"your builder that fits only that, and should follow {' or '.join(changed)}."
        )
    return ""
