"""Booleans and integers may hold only what they hold unchanged. torch cuts off all else in silence.

So an operation in such a type is followed only if each number that goes in, and each that comes
out, is whole and fits the type. Of the values that depend on the input, those are sums of steps.
"""

from collections.abc import Iterable

import torch

from relu_riddles.capture import refusals
from relu_riddles.capture.refusals import NotAllowed
from relu_riddles.capture.tape import Element, Tape

FLOATS = (torch.float32, torch.float64, torch.float16, torch.bfloat16)


def require_fit(tape: Tape, elements: Iterable[Element], dtype: torch.dtype, name: str) -> None:
    """Refuse the operation `name`, unless this type holds all the elements."""
    if dtype in FLOATS:
        return
    if dtype.is_floating_point or dtype.is_complex:
        raise refusals.cast_to(dtype)
    kind = None if dtype == torch.bool else torch.iinfo(dtype)
    low, high = (kind.min, kind.max) if kind else (0, 1)
    if not all(tape.is_whole(element, low, high) for element in elements):
        raise refusals.uses_logic() if kind is None and name == "add" else _does_not_fit(dtype)


def _does_not_fit(dtype: torch.dtype) -> NotAllowed:
    return NotAllowed(
        f"casts to {dtype}, which would round a number here, or wrap it around",
        "Work in floats: turn each comparison into a number with .float().",
    )
