"""To hold a network to another one is to hold their difference to 0."""

from copy import copy
from dataclasses import replace
from functools import lru_cache

from msgspec import structs

from relu_riddles.model.affine import Affine
from relu_riddles.model.circuit import Circuit
from relu_riddles.model.claim import Claim
from relu_riddles.model.given import GivenNetwork
from relu_riddles.model.neuron import Neuron
from relu_riddles.model.targets import Cycle


def minus(circuit: Circuit, other: GivenNetwork) -> Circuit:
    """Both networks side by side, with the other's outputs taken from the circuit's."""

    def moved(form: Affine) -> Affine:
        shift = len(circuit.neurons)
        terms = {i + shift * (i > circuit.inputs): weight for i, weight in form.terms.items()}
        return Affine(terms, form.scale)

    sums, heads = other.forms()
    return structs.replace(
        circuit,
        neurons=(*circuit.neurons, *(Neuron(moved(z)) for z in sums)),
        heads=tuple(own - moved(head) for own, head in zip(circuit.heads, heads, strict=True)),
        typed=circuit.typed and minus(circuit.typed, other),
    )


@lru_cache(maxsize=16)
def at_zero(claim: Claim) -> Claim:
    """The claim with 0 in place of each target."""
    zero = copy(claim)
    zero.given = None
    zero.pieces = tuple(replace(piece, target=Cycle(0)) for piece in claim.pieces)
    return zero
