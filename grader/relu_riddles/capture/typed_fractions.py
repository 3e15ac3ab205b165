"""Read a module's stored numbers as the fractions that were typed for them."""

import math
from fractions import Fraction
from functools import lru_cache

import torch
from msgspec.structs import replace

from relu_riddles.model.affine import Affine, Number
from relu_riddles.model.circuit import Circuit
from relu_riddles.model.typed import simplest_fraction

_PLAIN = 8  # a sum with no larger denominator holds no rounded fraction


@lru_cache(maxsize=4096, typed=True)
def as_typed(number: Number, dtype: torch.dtype) -> Number:
    """The simplest fraction whose nearest float of `dtype` is this number, or else the number."""
    if not isinstance(number, float) or number.is_integer() or not math.isfinite(number):
        return number
    return simplest_fraction(number, torch.finfo(dtype).eps, torch.finfo(dtype).tiny)


def may_have_fractions(circuit: Circuit) -> bool:
    forms = [*(neuron.z for neuron in circuit.neurons), *circuit.heads]
    floats = [*(neuron.leak for neuron in circuit.neurons), *circuit.initial_state]
    return any(form.scale > _PLAIN for form in forms) or any(x * _PLAIN % 1 for x in floats)


def started_as_typed(cell: Circuit, dtype: torch.dtype) -> Circuit:
    """The cell that starts from the typed fractions.

    A circuit holds its initial state as floats. So its state stays off by the same small amount at
    every call, and each sum that reads the state makes up for that.
    """
    gaps = [Fraction(as_typed(start, dtype)) - Fraction(start) for start in cell.initial_state]
    first = cell.first_neuron - len(gaps)

    def made_up(form: Affine) -> Affine:
        return form + sum(form.coefficient(i) * gap for i, gap in enumerate(gaps, first))

    neurons = [replace(neuron, z=made_up(neuron.z)) for neuron in cell.neurons]
    offsets = [0] * cell.outputs + gaps
    heads = [made_up(head) - offset for head, offset in zip(cell.heads, offsets, strict=True)]
    return replace(cell, neurons=tuple(neurons), heads=tuple(heads))
