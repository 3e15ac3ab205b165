"""Record one forward pass of a module."""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from relu_riddles.capture import refusals
from relu_riddles.capture.calling import Forward
from relu_riddles.capture.guard import Guard
from relu_riddles.capture.recorder import Recorder
from relu_riddles.capture.tape import Element, Tape
from relu_riddles.capture.whole_numbers import FLOATS
from relu_riddles.model.settings import Limits


class Recording(NamedTuple):
    """A forward pass on a batch of `dtype`, with the symbolic outputs of each row."""

    recorder: Recorder
    outputs: list[list[Element]]
    dtype: torch.dtype


def record_in_any_dtype(forward: Forward, limits: Limits) -> Recording:
    """Record in each float type until one works, as bare tensors do not show theirs."""
    errors = []
    for dtype in dict.fromkeys([forward.stored_dtype, *FLOATS]):
        try:
            return record(forward, Recorder(blank_tape(forward, limits)), dtype)
        except RuntimeError as error:
            errors.append(error)
    raise errors[0]


def blank_tape(forward: Forward, limits: Limits) -> Tape:
    # Several rows show mixing, and a number of rows unlike any width shows the two being confused.
    blueprint = forward.blueprint
    widths = (blueprint.inputs, blueprint.outputs, len(forward.initial_state))
    rows = next(count for count in (3, 4, 5, 6) if count not in widths)
    return Tape(rows, forward.inputs, blueprint, limits)


def record(
    forward: Forward, recorder: Recorder, dtype: torch.dtype, guard: Guard | None = None
) -> Recording:
    tape = recorder.tape
    rows, columns = range(len(tape.neurons)), range(tape.inputs)
    batch = torch.tensor([[1.0 + row + 2 * c for c in columns] for row in rows], dtype=dtype)
    recorder.shadows.write(batch, [tape.input(row, column) for row in rows for column in columns])
    try:
        with guard or Guard(recorder), recorder, np.errstate(all="ignore"):
            returned = forward(batch)
    except Exception as error:
        raise recorder.refusal or error from None
    if recorder.refusal:
        raise recorder.refusal
    for tensor in returned:
        if isinstance(tensor, Tensor) and (illegal := recorder.shadows.illegal(tensor)):
            refusal = illegal.refusal
            raise refusals.as_last_step(refusal, tape.blueprint) if illegal.label else refusal
    parts = map(recorder.shadows.read, forward.shaped(returned, len(rows)))
    return Recording(recorder, np.column_stack(list(parts)).tolist(), dtype)
