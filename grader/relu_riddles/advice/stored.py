"""The rule for a number that float32 has changed when it was stored."""

from fractions import Fraction

from relu_riddles.advice.inquiry import Advice, Inquiry, Suspect
from relu_riddles.common.text import number
from relu_riddles.model.affine import Affine, nearest_float
from relu_riddles.model.circuit import Circuit
from relu_riddles.model.trial import Alteration
from relu_riddles.proof.exact import miss_at
from relu_riddles.proof.scaled import scaled_circuit

_ROUNDING = Fraction(1, 1000)  # a change of more, beside the largest weight, has another cause


def rounded_weight(inquiry: Inquiry, suspect: Suspect) -> Advice | None:
    circuit, claim, miss = suspect.network.circuit, suspect.claim, suspect.failure.miss
    precise = inquiry.circuit(suspect.network.arguments, alteration=Alteration.IN_FLOAT64)
    if not miss or not precise or precise == circuit or not (lost := _most_lost(circuit, precise)):
        return None
    advice = (
        f"{lost}. It keeps only about 7 digits. Use smaller or simpler numbers, or make your "
        "layers with dtype=torch.float64."
    )
    if inquiry.proves(precise, claim):
        return Advice(f"Your idea is right, but {advice}", "rounded by float32")
    if miss.sequence:
        return None
    still = miss_at(scaled_circuit(precise), claim, miss.point)
    if still and abs(still.got - miss.got) <= claim.tolerance.at(miss.point) / 10:
        return None
    text = f"This output is not what your numbers give, as {advice} Another fault remains too."
    return Advice(text, "rounded by float32")


def _most_lost(circuit: Circuit, precise: Circuit) -> str:
    """Half a sentence on the number that has changed most, if the two differ by rounding alone."""
    stored, changes = _sums(circuit), []
    for name, meant in _sums(precise).items():
        if name not in stored:
            return ""
        lost = meant - stored[name]
        changes += [(abs(lost.coefficient(i)), name, i, meant.coefficient(i)) for i in lost.terms]
    largest = max(abs(form.coefficient(i)) for form in stored.values() for i in [0, *form.terms])
    if not changes or max(changes)[0] > largest * _ROUNDING:
        return ""
    _, name, index, value = max(changes)
    kept = nearest_float(stored[name].coefficient(index))
    return (
        f"float32 cannot hold {'a weight' if index else 'the bias'} of {name}: "
        f"{number(nearest_float(value), 15)} is stored as {number(kept, 15)}"
    )


def _sums(circuit: Circuit) -> dict[str, Affine]:
    """The weighted sums of a circuit, by the names that messages give them."""
    sums = {f"neuron {circuit.name(i)}": circuit.neuron(i).z for i in circuit.neuron_indices}
    if len(circuit.heads) == 1:
        return sums | {"the output": circuit.head}
    return sums | {f"output number {n}": head for n, head in enumerate(circuit.heads, 1)}
