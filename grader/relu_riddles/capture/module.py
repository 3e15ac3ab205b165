"""Capture a module as a circuit, and hold the circuit against torch's own forward pass."""

import io
import math
from collections.abc import Sequence
from contextlib import redirect_stdout
from typing import NamedTuple, cast

import torch
from msgspec.structs import replace
from torch import Tensor, nn

from relu_riddles.capture import refusals
from relu_riddles.capture.asides import capturing
from relu_riddles.capture.calling import Forward
from relu_riddles.capture.comparison import Comparison, Points
from relu_riddles.capture.recorder import Recorder
from relu_riddles.capture.recording import Recording, blank_tape, record, record_in_any_dtype
from relu_riddles.capture.second_pass import second_circuit
from relu_riddles.capture.shadows import Shadows
from relu_riddles.capture.shortcut import follow_one_row
from relu_riddles.capture.typed_fractions import may_have_fractions, started_as_typed
from relu_riddles.model.blueprint import Blueprint
from relu_riddles.model.circuit import Circuit, Floats
from relu_riddles.model.findings import Refusal
from relu_riddles.model.settings import Limits

_Reading = tuple[Circuit, Floats, torch.dtype]

_SIZES = (2,)
_MORE_SIZES = (3, 4, 5, 7, 8, 10, 16, 32, 60, 64, 100, 128, 256, 1000, 10_001)
_OPERATIONS, _VALUES = 200_000, 2**22  # the most that one batch may take


class Captured(NamedTuple):
    """A module as a circuit, and the `outputs` that torch itself computes, in `dtype`."""

    circuit: Circuit
    outputs: list[list[float | None]]
    dtype: torch.dtype


def capture(
    module: nn.Module,
    blueprint: Blueprint,
    points: Points,
    limits: Limits,
    thorough: bool = False,
) -> Captured:
    """Capture the module, and let torch run it on two or more `points`.

    A cell takes the points as one sequence. Raises a Refusal if the module is no network. A
    `thorough` capture takes no short cut, makes a second pass, and tries many sizes of batch.
    """
    module.eval()
    forward = Forward(module, blueprint)
    with torch.no_grad(), capturing():
        quick = None if thorough else _by_shortcut(forward, points, limits)
        circuit, outputs, dtype = quick or _by_recorder(forward, points, limits, thorough)
    shown = outputs[:, : blueprint.outputs].tolist()
    finite = [[y if math.isfinite(y) else None for y in row] for row in shown]
    return Captured(circuit, finite, dtype)


def _by_shortcut(forward: Forward, points: Points, limits: Limits) -> _Reading | None:
    dtype = forward.stored_dtype
    with redirect_stdout(io.StringIO()):
        if not (followed := follow_one_row(forward, dtype, limits)):
            return None
    circuit, comparison = followed.circuit, Comparison(forward, limits, points, dtype)
    sizes = _SIZES if followed.saw_size else ()
    return circuit, comparison.agreed_outputs(circuit, sizes, shown=len(points)), dtype


def _by_recorder(forward: Forward, points: Points, limits: Limits, thorough: bool) -> _Reading:
    recording = record_in_any_dtype(forward, limits)
    circuit, dtype = recording.recorder.tape.circuit(recording.outputs), recording.dtype
    with redirect_stdout(io.StringIO()):
        is_fixed = not thorough or second_circuit(forward, recording) == circuit
    if forward.blueprint.cell:
        circuit = replace(circuit, initial_state=forward.initial_state)
        points = circuit.unrolled([points])[0].tolist()
    sizes = _affordable(_SIZES + _MORE_SIZES * thorough, recording)
    outputs = Comparison(forward, limits, points, dtype).agreed_outputs(circuit, sizes, shown=2)
    if not is_fixed:  # only now, as the comparison can say more
        raise refusals.uneven_rows()
    if circuit.has_steps and may_have_fractions(circuit):
        typed = _as_typed(forward, limits, dtype)
        circuit = replace(circuit, typed=None if typed == circuit else typed)
    return circuit, outputs, dtype


def _as_typed(forward: Forward, limits: Limits, dtype: torch.dtype) -> Circuit | None:
    """The circuit with each stored number read as a simple fraction, if the limits allow that."""
    tape = blank_tape(forward, limits)
    try:
        with redirect_stdout(io.StringIO()):
            circuit = tape.circuit(record(forward, Recorder(tape, Shadows(True)), dtype).outputs)
    except Refusal:
        return None
    if not forward.blueprint.cell:
        return circuit
    cell = replace(circuit, initial_state=forward.initial_state)
    return started_as_typed(cell, cast(Tensor, forward.module.initial_state).dtype)


def _affordable(sizes: Sequence[int], recording: Recording) -> list[int]:
    """Leave out batches that could pass a limit: a `forward` may loop over the rows."""
    recorder = recording.recorder
    most = min(_OPERATIONS / (recorder.operations + 1), _VALUES / (recorder.widest + 1))
    return [size for size in sizes if size <= max(2, most)]
