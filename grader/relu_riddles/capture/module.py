"""Capture a module as a circuit, and hold the circuit against torch's own forward pass."""

import io
import math
from collections.abc import Sequence
from contextlib import nullcontext, redirect_stdout

import numpy as np
import torch
from msgspec.structs import replace
from torch import Tensor, nn

from relu_riddles.capture.asides import capturing
from relu_riddles.capture.calling import Forward
from relu_riddles.capture.recorder import Recorder
from relu_riddles.capture.recording import Recording, record, record_in_any_dtype
from relu_riddles.capture.rounding import Precision, RoundingTape
from relu_riddles.capture.slips import slip_behind
from relu_riddles.common.text import number
from relu_riddles.model.blueprint import Blueprint
from relu_riddles.model.circuit import Circuit, Floats
from relu_riddles.model.findings import Refusal
from relu_riddles.model.settings import Limits

Points = Sequence[Sequence[float]]

_SIZES = (2,)
_MORE_SIZES = (3, 4, 5, 7, 8, 10, 16, 32, 60, 64, 100, 128, 256, 1000, 10_001)
_OPERATIONS, _VALUES = 200_000, 2**22  # the most that one batch may take
_SAME = 1e-6  # outputs that are this close, relative to 1 + their size, need no explanation
_SAFETY = 4  # it covers the float64 arithmetic of the bound, and of the circuit's outputs


def capture(
    module: nn.Module, blueprint: Blueprint, points: Points, limits: Limits, thorough: bool = False
) -> tuple[Circuit, list[list[float | None]]]:
    """The module as a circuit, and the outputs that torch itself computes at two or more `points`.

    A cell takes the points as one sequence. Raises a Refusal if the module is no network. A
    `thorough` capture tries many sizes of batch.
    """
    module.eval()
    forward = Forward(module, blueprint)
    with torch.no_grad(), capturing():
        try:
            recording = record_in_any_dtype(forward, limits)
            circuit = recording.recorder.tape.circuit(recording.outputs)
        except Exception as error:
            raise slip_behind(error, forward, limits) or error from None
        if blueprint.cell:
            circuit = replace(circuit, initial_state=forward.initial_state)
            points = circuit.unrolled([points])[0].tolist()
        sizes = _affordable(_SIZES + _MORE_SIZES * thorough, recording)
        outputs = _compare(forward, circuit, recording, points, [len(points), *sizes])
    shown = outputs[:, : blueprint.outputs].tolist()
    return circuit, [[y if math.isfinite(y) else None for y in row] for row in shown]


def _affordable(sizes: Sequence[int], recording: Recording) -> list[int]:
    """Leave out batches that could pass a limit: a `forward` may loop over the rows."""
    recorder = recording.recorder
    most = min(_OPERATIONS / (recorder.operations + 1), _VALUES / (recorder.widest + 1))
    return [size for size in sizes if size <= max(2, most)]


def _compare(
    forward: Forward, circuit: Circuit, recording: Recording, points: Points, sizes: list[int]
) -> Floats:
    """Run batches of these sizes, and refuse any output that rounding cannot explain.

    Returns torch's outputs for the first batch.
    """
    batch = torch.tensor(points, dtype=recording.dtype)
    inputs = _as_floats(batch)
    rows = np.concatenate([np.arange(size, dtype=np.int64) % len(batch) for size in sizes])
    batches = batch.index_select(0, torch.frombuffer(rows, dtype=torch.int64)).split(sizes)
    real = np.concatenate([_run(forward, part.clone()) for part in batches])
    exact = circuit.trace(inputs)[circuit.neuron_indices.stop :].T[rows]
    with np.errstate(all="ignore"):
        gaps = abs(real - exact)
        gaps[np.isnan(gaps)] = np.inf
        odd = gaps > _SAME * (1 + abs(exact))
        if odd.any():  # the bound takes a second recording, so it is made only if needed
            odd &= gaps > _SAFETY * _rounding_bound(forward, recording, inputs)[rows]
    for index, column in np.argwhere(odd)[:1]:
        size = np.repeat(sizes, sizes)[index]
        where = ", ".join(map(number, inputs[rows[index]]))
        raise Refusal(
            f"Your network is not one fixed function of its input. In a batch of {size:,} rows, "
            f"torch gives {number(real[index, column])} for the input ({where}), but the "
            f"operations that the grader followed give {number(exact[index, column])}. Rounding "
            "cannot explain that.",
            "Let `forward` use only torch's operations on its input. It must not depend on the "
            "size of the batch, on earlier calls, or on values that are taken out of torch.",
            "differs from torch",
        )
    first: Floats = real[: sizes[0]]
    return first


def _run(forward: Forward, batch: Tensor) -> Floats:
    """Run torch's own forward pass. What it prints is shown for the smallest batch only."""
    with nullcontext() if len(batch) == 2 else redirect_stdout(io.StringIO()):
        parts = forward.shaped(forward(batch), len(batch))
    return np.column_stack(list(map(_as_floats, parts)))


def _as_floats(tensor: Tensor) -> Floats:
    """Copy through a plain buffer, as torch's own bridge fails with some versions of numpy."""
    values = np.empty(tensor.shape)
    if values.size:
        torch.frombuffer(values, dtype=torch.float64).view(tensor.shape).copy_(tensor)
    return values


def _rounding_bound(forward: Forward, recording: Recording, inputs: Floats) -> Floats:
    """How far rounding can move each output at each input, were all of it in the coarsest type."""
    dtypes = {recording.dtype, *recording.recorder.dtypes}
    if torch.get_float32_matmul_precision() != "highest":
        dtypes.add(torch.bfloat16)
    kinds = [torch.finfo(dtype) for dtype in dtypes]
    precision = Precision(
        max(k.eps for k in kinds), max(k.tiny for k in kinds), min(k.max for k in kinds)
    )
    tape = RoundingTape(recording.recorder.tape, inputs, precision)
    with redirect_stdout(io.StringIO()):
        outputs = record(forward, Recorder(tape), recording.dtype).outputs[0]
    return np.column_stack([tape.rounding(output).radius for output in outputs])
