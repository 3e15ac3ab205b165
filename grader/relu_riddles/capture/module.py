"""Capture a module, and hold the result against torch's own forward pass."""

import math
from collections.abc import Sequence
from itertools import chain

import numpy as np
import torch
from torch import Tensor, nn

from relu_riddles.capture import locations
from relu_riddles.capture.recorder import Guard, Recorder
from relu_riddles.capture.tape import Tape, UnevenRows, Value, uneven_rows
from relu_riddles.model.affine import variable
from relu_riddles.model.circuit import Circuit
from relu_riddles.model.findings import Refusal
from relu_riddles.model.settings import Limits

Points = Sequence[Sequence[float]]
WEIGHT_SHAPE = (
    "The weight of nn.Linear(inputs, outputs) is 2-D with the shape (outputs, inputs), one row per "
    "output, and its bias has the shape (outputs,). Check for a transposed or 1-D weight."
)
_FLOATS = (torch.float32, torch.float64, torch.float16, torch.bfloat16)


def capture(
    module: nn.Module, inputs: int, points: Points, limits: Limits
) -> tuple[Circuit, list[float | None]]:
    """The module as a circuit, and what torch itself computes at `points`."""
    module.eval()
    # Several rows show mixing, and more rows than inputs show the two being confused.
    rows = max(3, inputs + 1)
    with torch.no_grad():
        try:
            circuit, dtype = _record_in_any_dtype(module, _batch(rows, inputs), limits)
        except (RuntimeError, IndexError) as error:
            raise _misshapen_layer(module) or error from None
        except UnevenRows as refusal:
            # A 1-D weight drops a dimension, and the next layer takes the batch for its inputs.
            raise _misshapen_layer(module) or refusal from None
        outputs = _forward(module, torch.tensor(points, dtype=dtype)).flatten().tolist()
        # Rounding can explain a difference. A second recording that differs too, it cannot.
        pairs = zip(points, outputs, circuit(points).tolist(), strict=True)
        odd = next((point for point, real, read in pairs if not _close(real, read)), None)
        if (
            odd
            and _record(module, torch.tensor([odd] * (rows + 1), dtype=dtype), limits) != circuit
        ):
            raise uneven_rows()
    return circuit, [float(y) if math.isfinite(y) else None for y in outputs]


def _batch(rows: int, inputs: int) -> list[list[float]]:
    return [[1.0 + row + 2 * column for column in range(inputs)] for row in range(rows)]


def _close(first: float, second: float) -> bool:
    return math.isclose(first, second, rel_tol=1e-4, abs_tol=1e-4)


def _record_in_any_dtype(
    module: nn.Module, batch: Points, limits: Limits
) -> tuple[Circuit, torch.dtype]:
    """Record in each float type until one works, as bare tensors do not show theirs."""
    stored = (
        t.dtype for t in chain(module.parameters(), module.buffers()) if t.is_floating_point()
    )
    errors = []
    for dtype in dict.fromkeys([next(stored, torch.float32), *_FLOATS]):
        try:
            return _record(module, torch.tensor(batch, dtype=dtype), limits), dtype
        except RuntimeError as error:
            errors.append(error)
    raise errors[0]


def _record(module: nn.Module, batch: Tensor, limits: Limits) -> Circuit:
    rows, inputs = batch.shape
    recorder = Recorder(Tape(rows, inputs, limits))
    symbols = [variable(1 + column) for column in range(inputs)]
    recorder.shadows.write(batch, [Value(row, x) for row in range(rows) for x in symbols])
    try:
        with Guard(recorder), recorder, np.errstate(all="ignore"):
            output = module(batch)
    except Exception as error:
        raise recorder.refusal or error from None
    if recorder.refusal:
        raise recorder.refusal
    return recorder.tape.circuit(recorder.result(_shaped(module, output, rows)))


def _forward(module: nn.Module, batch: Tensor) -> Tensor:
    return _shaped(module, module(batch), len(batch))


def _shaped(module: nn.Module, output: object, rows: int) -> Tensor:
    if not isinstance(output, Tensor):
        what = "nothing (None)" if output is None else f"a {type(output).__name__}"
        cause = f"Your network's `forward` returned {what}, not a tensor."
        raise Refusal(cause, "End `forward` by returning one tensor.", "output shape")
    if tuple(output.shape) not in ((rows,), (rows, 1)):
        advice = "Give one number for each row: the last layer needs one output."
        if tuple(output.shape) == (rows, rows):
            advice = "Adding a (batch,) tensor to a (batch, 1) one broadcasts: give both one shape."
        raise _misshapen_layer(module) or Refusal(
            f"For a batch of {rows} rows the output has the shape {tuple(output.shape)}, "
            f"and it must be ({rows}, 1) or ({rows},).",
            advice,
            "output shape",
        )
    return output


def _misshapen_layer(module: nn.Module) -> Refusal | None:
    """Find a Linear with a weight of the wrong shape, which torch reports only much later."""
    for layer in module.modules():
        if isinstance(layer, nn.Linear):
            shape, wanted = tuple(layer.weight.shape), (layer.out_features, layer.in_features)
            if shape != wanted:
                fault = (
                    "1-D" if len(shape) == 1 else "transposed" if shape[::-1] == wanted else "off"
                )
                return Refusal(
                    f"{getattr(layer, locations.BUILT_AT, '') or 'Your network'}: the weight of "
                    f"nn.Linear{wanted[::-1]} is {fault}: its shape is {shape}, not {wanted}.",
                    WEIGHT_SHAPE,
                    "weight shape",
                )
    return None
