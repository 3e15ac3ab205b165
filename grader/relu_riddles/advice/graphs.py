"""Rules for a network with one input and one output: they describe its graph near the error."""

from fractions import Fraction
from itertools import product

from relu_riddles.advice.inquiry import Advice, Inquiry, Suspect
from relu_riddles.advice.working import working
from relu_riddles.common.text import number
from relu_riddles.proof.exact import miss_at, outputs_at
from relu_riddles.proof.scaled import scaled_circuit

_STRIDES = 80
_NEARBY = 5


def slope_off(inquiry: Inquiry, suspect: Suspect) -> Advice | None:
    circuit, claim, miss = suspect.network.circuit, suspect.claim, suspect.failure.miss
    if not miss or (circuit.inputs, len(circuit.heads)) != (1, 1) or claim.tolerance.rounding:
        return None
    if circuit.has_sigmoid or circuit.has_steps:
        return None
    scaled, (name,) = scaled_circuit(circuit), inquiry.riddle.input_names(suspect.network.arguments)
    is_narrow = all(claim.expected([miss.point[0] + side]) is None for side in (-2, 2))
    length = Fraction(1, 16 if is_narrow else 4)
    # Walk away from the counterexample to both sides, until the network is right.
    for strides, stride in product(range(_STRIDES), (-length, length)):
        wrong = round(miss.point[0] / length) * length + strides * stride
        right = wrong + stride
        start, end = claim.expected([right]), claim.expected([wrong])
        if start is None or end is None or miss_at(scaled, claim, (right,)):
            continue
        if missed := miss_at(scaled, claim, (wrong,)):
            slope = (scaled.heads_at((right,))[0] - Fraction(missed.got)) / stride
            return Advice(
                f"Your output is right at {name} = {number(float(right))}. From there to "
                f"{number(float(wrong))} its slope is {number(float(slope), 3)}, and the target's "
                f"is {number(float((start - end) / stride), 3)}. "
                f"{working(inquiry, suspect)}".strip(),
                "wrong slope",
            )
    return None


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
