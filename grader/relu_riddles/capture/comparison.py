"""Hold a circuit against torch's own forward pass, and refuse what rounding cannot explain."""

import io
from collections.abc import Iterable, Sequence
from contextlib import nullcontext, redirect_stdout
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from relu_riddles.capture.calling import Forward
from relu_riddles.capture.recorder import Recorder
from relu_riddles.capture.recording import blank_tape, record
from relu_riddles.capture.rounding import Precision, RoundingTape
from relu_riddles.common.text import number
from relu_riddles.model.circuit import Circuit, Floats
from relu_riddles.model.findings import Refusal
from relu_riddles.model.settings import Limits

_SAME = 1e-6  # outputs that are this close, relative to 1 + their size, need no explanation
_SAFETY = 4  # it covers the float64 arithmetic of the bound, and of the circuit's outputs


@dataclass(frozen=True)
class Comparison:
    """A comparison on the rows of `batch`. The pass computes in its type, and in `other_dtypes`."""

    forward: Forward
    limits: Limits
    batch: Tensor
    other_dtypes: Iterable[torch.dtype] = ()

    def run(self, size: int) -> Floats:
        """Run torch on so many rows. What it prints is shown for a batch of two only."""
        copies = -(-size // self.batch.shape[0])
        rows = self.batch[:size].clone() if copies == 1 else self.batch.repeat(copies, 1)[:size]
        with nullcontext() if size == 2 else redirect_stdout(io.StringIO()):
            return as_table(self.forward.shaped(self.forward(rows), size))

    def require_agreement(self, circuit: Circuit, runs: Sequence[Floats]) -> None:
        inputs, sizes = as_table([self.batch]), list(map(len, runs))
        rows = np.concatenate(list(map(np.arange, sizes))) % len(inputs)
        real, exact = np.concatenate(runs), circuit.trace(inputs)[-len(circuit.heads) :].T[rows]
        with np.errstate(all="ignore"):
            gaps = abs(real - exact)
            if (close := gaps <= _SAME * (1 + abs(exact))).all():
                return
            # The bound takes another recording, so it is made only now. NaN bounds nothing, and
            # where the circuit itself overflows, as a growing state does, nothing is known.
            gaps[np.isnan(gaps)] = np.inf
            odd = (
                ~close & np.isfinite(exact) & (gaps > _SAFETY * self._rounding_bound(inputs)[rows])
            )
        for index, column in np.argwhere(odd)[:1]:
            size, where = np.repeat(sizes, sizes)[index], map(number, inputs[rows[index]])
            raise Refusal(
                f"`forward` is not one fixed function of its input. In a batch of {size:,} rows, "
                f"torch gives {number(real[index, column])} for the input ({', '.join(where)}), "
                "but the operations that the grader followed give "
                f"{number(exact[index, column])}. Rounding cannot explain that.",
                "Let `forward` use only torch's operations on its input. It must not depend on the "
                "size of the batch, on earlier calls, or on values that are taken out of torch.",
                "differs from torch",
            )

    def _rounding_bound(self, inputs: Floats) -> Floats:
        """How far rounding can move each output, were all of it in the coarsest type."""
        dtypes = {self.batch.dtype, *self.other_dtypes}
        if torch.get_float32_matmul_precision() != "highest":
            dtypes.add(torch.bfloat16)
        kinds = [torch.finfo(dtype) for dtype in dtypes]
        precision = Precision(
            max(k.eps for k in kinds), max(k.tiny for k in kinds), min(k.max for k in kinds)
        )
        tape = RoundingTape(blank_tape(self.forward, self.limits), inputs, precision)
        with redirect_stdout(io.StringIO()):
            outputs = record(self.forward, Recorder(tape), self.batch.dtype).outputs[0]
        return np.column_stack([tape.rounding(output).radius for output in outputs])


def as_table(parts: Sequence[Tensor]) -> Floats:
    """Copy through a plain buffer, as torch's own bridge fails with some versions of numpy."""
    tables = [np.empty((part.shape[0], part.numel() // part.shape[0])) for part in parts]
    for table, part in zip(tables, parts, strict=True):
        if table.size:
            torch.frombuffer(table, dtype=torch.float64).view(part.shape).copy_(part)
    return tables[0] if len(tables) == 1 else np.hstack(tables)
