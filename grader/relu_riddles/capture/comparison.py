"""Hold a circuit against torch's own forward pass, and refuse what rounding cannot explain."""

import io
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout

import numpy as np
import torch
from torch import Tensor

from relu_riddles.capture.calling import Forward
from relu_riddles.capture.recorder import Recorder
from relu_riddles.capture.recording import blank_tape, record
from relu_riddles.capture.rounding import Precision, RoundingTape
from relu_riddles.common.text import number
from relu_riddles.model.affine import nearest_float
from relu_riddles.model.circuit import Circuit, Floats
from relu_riddles.model.findings import Refusal
from relu_riddles.model.settings import Limits

Points = Sequence[Sequence[float]]

_SAME = 1e-6  # outputs that are this close, relative to 1 + their size, need no explanation
_SAFETY = 4  # it covers the float64 arithmetic of the bound, and of the circuit's outputs


class Comparison:
    """A comparison at these points, as `dtype` holds them."""

    def __init__(self, forward: Forward, limits: Limits, points: Points, dtype: torch.dtype):
        self.forward, self.limits = forward, limits
        self.batch = _tensor_of(np.array(points, dtype=float)).to(dtype)
        self.inputs = _table_of(self.batch)

    def agreed_outputs(self, circuit: Circuit, sizes: Sequence[int], shown: int) -> Floats:
        """What torch gives at the points. It then runs on batches of these `sizes` too.

        Only the first batch with `shown` rows may print.
        """
        count = len(self.inputs)
        real = self._run([count, *sizes], shown)
        rows = np.concatenate([np.arange(size) for size in (count, *sizes)]) % count
        values = circuit.trace(self.inputs)
        exact = values[-len(circuit.heads) :].T[rows]
        with np.errstate(all="ignore"):
            gaps = abs(real - exact)
            odd = ~(gaps <= _SAME * (1 + abs(exact)))
            # NaN bounds nothing, and where the circuit itself overflows, as a growing state does,
            # nothing is known.
            if odd.any():
                gaps[np.isnan(gaps)] = np.inf
                odd &= np.isfinite(exact)
                odd &= gaps > _SAFETY * self._least_rounding(circuit, values)[rows]
            if odd.any():
                odd &= gaps > _SAFETY * self._rounding_bound({self.batch.dtype})[rows]
        if not odd.any():
            return real[:count]
        index, column = np.argwhere(odd)[0]
        size = np.repeat([count, *sizes], [count, *sizes])[index]
        where = ", ".join(map(number, self.inputs[rows[index]]))
        raise Refusal(
            f"`forward` is not one fixed function of its input. In a batch of {size:,} rows, "
            f"torch gives {number(real[index, column])} for the input ({where}), "
            f"but the operations that the grader followed give {number(exact[index, column])}. "
            "Rounding cannot explain that.",
            "Let `forward` use only torch's operations on its input. It must not depend on the "
            "size of the batch, on earlier calls, or on values that are taken out of torch.",
            "differs from torch",
        )

    def _run(self, sizes: list[int], shown: int) -> Floats:
        """The rows that torch gives for each size of batch, one below the other."""
        copies, tables = -(-max(sizes) // len(self.inputs)), []
        rows = self.batch.repeat(copies, 1) if copies > 1 else self.batch
        loud = sizes.index(shown)
        for turn, size in enumerate(sizes):
            with redirect_stdout(sys.stdout if turn == loud else io.StringIO()):
                returned = self.forward(rows[:size].clone())
            parts = [part.double() for part in self.forward.shaped(returned, size)]
            tables.append(torch.column_stack(parts))  # a copy: the module may reuse its tensors
        return _table_of(torch.cat(tables) if len(tables) > 1 else tables[0])

    def _least_rounding(self, circuit: Circuit, values: Floats) -> Floats:
        """A part of the `_rounding_bound` that needs no recording: that of each last sum."""
        sizes = [
            sum(abs(nearest_float(w, head.scale) * values[i]) for i, w in head.terms.items() if i)
            + np.zeros(len(self.inputs))
            for head in circuit.heads
        ]
        return torch.finfo(self.batch.dtype).eps * np.column_stack(sizes)

    def _rounding_bound(self, dtypes: set[torch.dtype]) -> Floats:
        """How far rounding can move each output, were all of it in the coarsest type."""
        if torch.get_float32_matmul_precision() != "highest":
            dtypes = dtypes | {torch.bfloat16}
        kinds = [torch.finfo(dtype) for dtype in dtypes]
        precision = Precision(
            max(k.eps for k in kinds), max(k.tiny for k in kinds), min(k.max for k in kinds)
        )
        tape = RoundingTape(blank_tape(self.forward, self.limits), self.inputs, precision)
        with redirect_stdout(io.StringIO()):
            recording = record(self.forward, Recorder(tape), self.batch.dtype)
        if others := recording.recorder.dtypes - dtypes:
            return self._rounding_bound(dtypes | others)
        return np.column_stack([tape.rounding(output).radius for output in recording.outputs[0]])


def _tensor_of(table: Floats) -> Tensor:
    """It shares a plain buffer, as torch's own bridge fails with some versions of numpy."""
    return torch.frombuffer(table, dtype=torch.float64).view(table.shape)


def _table_of(tensor: Tensor) -> Floats:
    table = np.empty(tensor.shape)
    _tensor_of(table).copy_(tensor)
    return table
