"""Tell a student what made a network too hard to prove. Each reason is read off the network."""

from fractions import Fraction

from relu_riddles.common.text import counted
from relu_riddles.model import shape
from relu_riddles.model.circuit import Circuit
from relu_riddles.model.claim import Claim

_ROUND = 4096  # a round fraction is a power of two times numbers whose product is below this


def why_undecided(circuit: Circuit, claim: Claim) -> str:
    """What is hard about a network that was neither proved nor refuted, and what to try."""
    if claim.machine:
        return (
            "The cell's state keeps taking new values, and the grader found no bounds on it that "
            "keep every output right. Let the state come back to the same few values, such as 0 "
            "and 1."
        )
    forms = [*(neuron.z for neuron in circuit.neurons), *circuit.heads]
    layers = shape.depth(circuit)
    size = (
        f"With {counted(circuit.neuron_count, 'neuron')} in {counted(layers, 'layer')}, the "
        "network has more cases than the grader could go through"
    )
    if not all(_is_round(form.coefficient(index)) for form in forms for index in form.terms):
        return (
            f"{size}, and some of its weights are not round numbers, so few cases are alike. Use "
            "weights that floats hold exactly, such as whole numbers and halves, or fewer neurons."
        )
    return f"{size}. Use fewer neurons, and take out each part that the answer does not need."


def _is_round(weight: Fraction) -> bool:
    digits = abs(weight.numerator) * weight.denominator
    return weight.denominator == 1 or digits // (digits & -digits) < _ROUND
