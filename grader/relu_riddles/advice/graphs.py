"""Describe the graph of a network with one input and one output, near its error."""

from relu_riddles.advice.inquiry import Inquiry, Suspect
from relu_riddles.common.text import number
from relu_riddles.proof.exact import outputs_at
from relu_riddles.proof.scaled import scaled_circuit

_NEARBY = 5


def labels_nearby(inquiry: Inquiry, suspect: Suspect) -> str:
    circuit, claim, miss = suspect.network.circuit, suspect.claim, suspect.failure.miss
    if not miss or (circuit.inputs, len(circuit.heads)) != (1, 1) or not claim.tolerance.rounding:
        return ""
    around = (miss.point[0] + offset for offset in range(-_NEARBY, _NEARBY + 1))
    labels = {x: label for x in around if (label := claim.expected([x])) is not None}
    if len(set(labels.values())) < 2:
        return ""
    scaled, (name,) = scaled_circuit(circuit), inquiry.riddle.input_names(suspect.network.arguments)
    outputs = ", ".join(number(round(outputs_at(scaled, (x,))[0], 2)) for x in labels)
    return (
        f"For {name} = {min(labels)} to {max(labels)}, your outputs are {outputs}. The labels are "
        f"{', '.join(map(str, labels.values()))}."
    )
