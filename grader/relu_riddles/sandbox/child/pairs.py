"""Where each student is given a network, the builder returns the pair (student, answer)."""

from numbers import Integral
from typing import Any

import numpy as np
import torch

from relu_riddles.common.text import counted, kind_of
from relu_riddles.model.affine import affine, as_written
from relu_riddles.model.circuit import Circuit
from relu_riddles.model.findings import Refusal

_LONGEST_ID = 200


def unpacked(returned: object) -> tuple[str, object]:
    """The id and the answer. Without an id, the grader asks for one."""
    if isinstance(returned, tuple | list) and len(returned) == 2:
        first, second = returned
        if isinstance(first, str) or (isinstance(first, Integral) and not np.isscalar(second)):
            return str(first)[:_LONGEST_ID], second
        if first is None:
            return "", second
        if isinstance(second, str):
            return second[:_LONGEST_ID], first
    if returned is None:
        advice = "End it with `return student, answer`."
        raise Refusal("Your builder returned nothing (None).", advice, "no return")
    return "", returned


def as_circuit(point: Any, inputs: int) -> Circuit:
    """A point travels as a network with a constant output for each coordinate."""
    try:
        numbers = np.asarray(point.detach() if torch.is_tensor(point) else point, dtype=float)
    except (TypeError, ValueError, OverflowError, RuntimeError):
        numbers = None
    if numbers is None or numbers.size != inputs or not np.isfinite(numbers).all():
        found = kind_of(point) if numbers is None else counted(numbers.size, "number")
        raise Refusal(
            f"The answer must be a list of {counted(inputs, 'finite number')}. Yours is {found}.",
            "Give one for each input, in their order.",
            "no point",
        )
    return Circuit(inputs, (), tuple(affine(as_written(x)) for x in numbers.ravel().tolist()))
