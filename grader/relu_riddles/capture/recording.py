"""Record one forward pass of a module."""

from itertools import chain
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from relu_riddles.capture import refusals
from relu_riddles.capture.guard import Guard
from relu_riddles.capture.recorder import Recorder
from relu_riddles.capture.tape import Element, Tape
from relu_riddles.model.findings import Refusal
from relu_riddles.model.settings import Limits

_FLOATS = (torch.float32, torch.float64, torch.float16, torch.bfloat16)


class Recording(NamedTuple):
    """A forward pass on a batch of `dtype`, with the symbolic output of each row."""

    recorder: Recorder
    outputs: list[Element]
    dtype: torch.dtype


def record_in_any_dtype(module: nn.Module, inputs: int, limits: Limits) -> Recording:
    """Record in each float type until one works, as bare tensors do not show theirs."""
    # Several rows show mixing, and more rows than inputs show the two being confused.
    rows = max(3, inputs + 1)
    weights = chain(module.parameters(), module.buffers())
    stored = next((t.dtype for t in weights if t.is_floating_point()), torch.float32)
    errors = []
    for dtype in dict.fromkeys([stored, *_FLOATS]):
        try:
            return record(module, Tape(rows, inputs, limits), dtype)
        except RuntimeError as error:
            errors.append(error)
    raise errors[0]


def record(module: nn.Module, tape: Tape, dtype: torch.dtype) -> Recording:
    rows, columns = range(len(tape.neurons)), range(tape.inputs)
    batch = torch.tensor([[1.0 + row + 2 * c for c in columns] for row in rows], dtype=dtype)
    recorder = Recorder(tape)
    recorder.shadows.write(batch, [tape.input(row, column) for row in rows for column in columns])
    try:
        with Guard(recorder), recorder, np.errstate(all="ignore"):
            output = module(batch)
    except Exception as error:
        raise recorder.refusal or error from None
    if recorder.refusal:
        raise recorder.refusal
    if isinstance(output, Tensor) and (illegal := recorder.shadows.illegal(output)):
        raise illegal.refusal
    outputs = recorder.shadows.read(shaped(module, output, len(rows)))
    return Recording(recorder, list(outputs.flat), dtype)


def shaped(module: nn.Module, output: object, rows: int) -> Tensor:
    """Return the output, if it has one number for each row."""
    if not isinstance(output, Tensor):
        what = "nothing (None)" if output is None else f"a {type(output).__name__}"
        cause = f"Your network's `forward` returned {what}, not a tensor."
        raise Refusal(cause, "End `forward` by returning one tensor.", "output shape")
    if tuple(output.shape) not in ((rows,), (rows, 1)):
        advice = "Give one number for each row: the last layer needs one output."
        if tuple(output.shape) == (rows, rows):
            advice = "Adding a (batch,) tensor to a (batch, 1) one broadcasts: give both one shape."
        raise refusals.misshapen_layer(module) or Refusal(
            f"For a batch of {rows} rows the output has the shape {tuple(output.shape)}, "
            f"and it must be ({rows}, 1) or ({rows},).",
            advice,
            "output shape",
        )
    return output
