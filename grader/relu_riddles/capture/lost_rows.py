"""Find the call that took the rows of a batch for its inputs. torch often fails far from there.

The failed pass is run again, to find the call that made a tensor whose rows are no longer the
examples, and whose result the failure comes from.
"""

import io
from collections.abc import Iterable, Sequence
from contextlib import redirect_stdout, suppress
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from relu_riddles.capture import locations, refusals
from relu_riddles.capture.asides import capturing, in_aside
from relu_riddles.capture.calling import Forward
from relu_riddles.capture.guard import Guard
from relu_riddles.capture.recorder import Recorder
from relu_riddles.capture.recording import blank_tape, record
from relu_riddles.capture.tape import Illegal, Value
from relu_riddles.capture.torch_private import tensors, without_dispatch_modes
from relu_riddles.model.findings import Refusal
from relu_riddles.model.settings import Limits

_JOINS = ("cat", "concat", "concatenate", "stack")
_SUMS = ("sum", "mean", "cumsum")
_COLUMNS = "Rows are examples, and columns are inputs: x[:, 0] is the first input of every example."


def trace(forward: Forward, limits: Limits) -> tuple[Refusal | None, Refusal | None]:
    """A slip that is wrong wherever it leads, and the one that the end of the pass comes from."""
    tracer = _Tracer(Recorder(blank_tape(forward, limits)))
    watched = _Watched(forward.module, forward.blueprint, tracer)
    with redirect_stdout(io.StringIO()), torch.no_grad(), capturing(), suppress(Exception):
        record(watched, tracer.recorder, forward.stored_dtype, tracer)
    return tracer.certain, tracer.suspect


@dataclass(frozen=True)
class _Watched(Forward):
    """A forward pass whose result is shown to the tracer."""

    tracer: "_Tracer"

    def __call__(self, batch: Tensor) -> list[object]:
        returned = super().__call__(batch)
        self.tracer.suspect = self.tracer.blame(returned)
        return returned


class _Tracer(Guard):
    """Passes the blame for a slip on to each result, until the rows are in order again.

    `suspect` is the slip behind the latest call. A `certain` one is wrong wherever it leads.
    """

    def __init__(self, recorder: Recorder) -> None:
        super().__init__(recorder)
        self.suspect: Refusal | None = None
        self.certain: Refusal | None = None
        self._blamed: dict[int, tuple[Refusal, Tensor]] = {}  # a kept tensor keeps its id

    def blame(self, values: Iterable[Any]) -> Refusal | None:
        found = (self._blamed.get(id(tensor)) for tensor in tensors(values))
        return next((entry[0] for entry in found if entry), None)

    def __torch_function__(
        self, func: Any, types: Any, args: Sequence[Any] = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        if in_aside():
            return super().__torch_function__(func, types, args, kwargs)
        name = getattr(func, "__name__", "").strip("_")
        given = [*args, *(kwargs or {}).values()]
        ordered = [tensor for tensor in tensors(given) if self._is_in_order(tensor)]
        if ordered and name in ("max", "min") and len(args) == 2 and type(args[1]) is int:
            self.certain = self.certain or (None if args[1] else _zero_as_dimension(name))
        slip = self.suspect = self.blame(given) or (
            _slip(name, args, kwargs or {}, ordered) if ordered else None
        )
        result = super().__torch_function__(func, types, args, kwargs)
        confused = [tensor for tensor in tensors([result]) if not self._is_in_order(tensor)]
        self._blamed |= {id(tensor): (slip, tensor) for tensor in confused if slip}
        self.suspect = slip if confused else None
        return result

    def _is_in_order(self, tensor: Tensor) -> bool:
        """Whether it depends on the input, and each of its rows on that row of the batch alone."""
        shadows, rows = self.recorder.shadows, len(self.recorder.tape.neurons)
        if not (tensor.ndim and tensor.shape[0] == rows and shadows.depends(tensor)):
            return False
        with without_dispatch_modes():
            lines = shadows.read(tensor).reshape(rows, -1)
        return all(
            not isinstance(element.refusal, refusals.UnevenRows)
            if isinstance(element, Illegal)
            else element.row == row
            for row, line in enumerate(lines)
            for element in line
            if isinstance(element, Value)
        )


def _slip(
    name: str, args: Sequence[Any], kwargs: dict[str, Any], ordered: list[Tensor]
) -> Refusal | None:
    """What this call has got wrong, if its result turns out to have lost its rows."""
    if name in _JOINS:
        cause = f"`{name}` joins along the batch here, so it makes more rows and not more columns."
        if name != "stack" and ordered[0].ndim == 1:
            cause = f"`{name}` can only join 1-D tensors end to end, which makes no columns."
            return _refusal(cause, "Use torch.stack([...], dim=1).", "missing dim")
        return None if _has_dim(args, kwargs) else _refusal(cause, "Give it dim=1.", "missing dim")
    if name in _SUMS and not _has_dim(args, kwargs):
        cause = f"`{name}` runs over the whole batch here, so it mixes different examples."
        return _refusal(cause, "Give it dim=1, to work on each example alone.", "missing dim")
    if name == "getitem":
        index = args[1][0] if type(args[1]) is tuple and args[1] else args[1]
        if type(index) is int or (type(index) is slice and index != slice(None)):
            what = "a row of the batch, which is one example" if type(index) is int else "rows"
            return _refusal(f"this index picks {what}.", _COLUMNS, "row for column")
    if name == "unbind" and locations.called_here() == "sum":
        cause = "Python's own `sum` adds up the rows, which are the examples of the batch."
        return _refusal(cause, "To add up the columns, write x.sum(dim=1).", "missing dim")
    if name == "unbind":
        cause = "this takes the tensor apart by rows, which are the examples of the batch."
        return _refusal(cause, _COLUMNS, "row for column")
    flat_and_tall = {tensor.shape[1:] for tensor in ordered} == {(), (1,)}
    if flat_and_tall:
        return _refusal(
            "one tensor here has the shape (batch,), and the other (batch, 1). torch broadcasts "
            "them to (batch, batch), which mixes different examples.",
            "Give both one shape: x[:, 0] has the shape (batch,), while x[:, :1] and the output of "
            "nn.Linear(..., 1) have (batch, 1).",
            "shapes broadcast",
        )
    return None


def _has_dim(args: Sequence[Any], kwargs: dict[str, Any]) -> bool:
    """Whether the call names the columns already. Then it has failed for another reason."""
    return next(iter([*args[1:], kwargs.get("dim", kwargs.get("axis"))])) in (1, -1)


def _zero_as_dimension(name: str) -> Refusal:
    return _refusal(
        f"in torch.{name}(z, 0), torch reads the 0 as a dimension, and not as a number.",
        f"Write {'torch.relu(z)' if name == 'max' else 'z.clamp(max=0)'}.",
        "0 read as a dimension",
    )


def _refusal(cause: str, advice: str, label: str) -> Refusal:
    return Refusal(f"{locations.here() or 'Your network'}: {cause}", advice, label)
