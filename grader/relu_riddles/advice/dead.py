"""Find the neurons that count but do nothing, or nothing new."""

from collections import Counter
from functools import lru_cache

from msgspec.structs import replace

from relu_riddles.advice.inquiry import Inquiry
from relu_riddles.common.text import counted
from relu_riddles.model.affine import Affine
from relu_riddles.model.circuit import Circuit
from relu_riddles.model.claim import Case, Claim
from relu_riddles.model.tolerance import within
from relu_riddles.proof import points

_NAMED = 4
_MOST_PRODUCTS = 10**9  # to look for silent neurons in a larger network would take too long


def dead_neurons(inquiry: Inquiry, whole: Circuit, claim: Claim) -> str:
    """A sentence that names them, or ""."""
    if unused := [index for index in whole.neuron_indices if index not in whole.connected]:
        return f"{_listed(whole, unused)} dead, with no path to the output, and still counted."
    for neuron, times in Counter(whole.neurons).most_common(1):
        if times > 1:
            twins = [index for index in whole.neuron_indices if whole.neuron(index) == neuron]
            return f"{_listed(whole, twins)} the same, with one sum and one activation."
    circuit, _ = whole.split_at_sigmoid()
    indices = circuit.neuron_indices
    products = circuit.dense_size + 200 * len(indices)
    if claim.machine or len(points.spread(claim)) * products > _MOST_PRODUCTS:
        return ""
    values = circuit.trace(points.spread(claim))
    silent = [i for i in indices if circuit.neuron(i).leak <= 0 and not values[i].any()]
    # Samples can miss the one input at which a neuron fires. None is negative, so their sum tells.
    total = replace(circuit, heads=(Affine(dict.fromkeys(silent, 1)),))
    if silent and inquiry.proves(total, _zero(claim)):
        return f"{_listed(circuit, silent)} dead, giving 0 on every input, and still counted."
    return ""


@lru_cache(maxsize=64)
def _zero(claim: Claim) -> Claim:
    boxes = dict.fromkeys(case.box for case in claim.cases)
    return Claim(*(Case(*box, target=0) for box in boxes), tolerance=within(0))


def _listed(circuit: Circuit, indices: list[int]) -> str:
    names = list(map(circuit.name, indices))
    if len(names) == 1:
        return f"Neuron {names[0]} is"
    more = ", ..." if len(names) > _NAMED else ""
    return f"{counted(len(names), 'neuron')} ({', '.join(names[:_NAMED])}{more}) are"
