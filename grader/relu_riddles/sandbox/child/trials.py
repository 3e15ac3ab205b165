"""Do what advice asks for, and look at a module for what its circuit does not show."""

import io
import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, redirect_stdout, suppress
from itertools import islice

import torch
from torch import Tensor, nn

from relu_riddles.capture import locations
from relu_riddles.capture.asides import capturing
from relu_riddles.capture.calling import Forward
from relu_riddles.common.text import number, printable
from relu_riddles.model.trial import Alteration, Observations, Probe, TorchMiss
from relu_riddles.sandbox.child import alterations
from relu_riddles.sandbox.child.editing import edits_of, without_endless_loops
from relu_riddles.sandbox.child.unset import unset_weights
from relu_riddles.sandbox.child.watching import called_at
from relu_riddles.sandbox.protocol import Request

_TRIED_EDITS, _FOUND_EDITS = 1500, 10
_SEARCH_SECONDS = 2  # only a slow builder gets here before the edits run out


class TrialRun:
    """Makes the module of one request. `call` calls the builder with the request's arguments."""

    def __init__(
        self, request: Request, builder: Callable[..., object], call: Callable[[], nn.Module]
    ) -> None:
        self.request, self.builder, self.call = request, builder, call
        self._edits: dict[int, str] = {}

    @contextmanager
    def module(self) -> Iterator[nn.Module]:
        """An edit stays in the code until the context ends."""
        trial = self.request.trial
        called_at.pop("training", None)  # what the file trained while it loaded may be another net
        chosen = self._search() if trial.find_edits else trial.edit
        edit = None if chosen is None else next(islice(edits_of(self.builder), chosen, None))
        with edit.made() if edit else nullcontext():
            with (
                alterations.in_float64()
                if trial.alteration is Alteration.IN_FLOAT64
                else nullcontext()
            ):
                module = self.call()
            yield (
                alterations.transposed(module)
                if trial.alteration is Alteration.TRANSPOSED
                else module
            )

    def observe(self, module: nn.Module, dtype: torch.dtype) -> Observations:
        request, forward = self.request, Forward(module, self.request.blueprint)
        trained = "training" in called_at or any(p.grad is not None for p in module.parameters())
        unset, on_one_row, miss = "", "", None
        with _quietly():
            if request.thorough:
                batch = _first_calls(forward, request.points, dtype)
                unset = "" if trained else unset_weights(forward, batch)
                on_one_row = _on_one_row(forward, batch[:2]) or _on_one_row(forward, batch[-2:])
            if request.trial.examples:
                miss = _Examples(request.trial.examples).first_miss(forward, dtype)
        name, square = str(dtype).removeprefix("torch."), bool(alterations.square_layers(module))
        return Observations(name, trained, square, unset, on_one_row, miss, self._edits)

    def _search(self) -> int | None:
        """Look for edits. If the code as written raises an error, return one to build instead."""
        examples, runs = _Examples(self.request.trial.examples), False
        deadline = time.process_time() + _SEARCH_SECONDS

        def passes() -> bool:
            forward = Forward(self.call().eval(), self.request.blueprint)
            return not examples.first_miss(forward, forward.stored_dtype)

        with _quietly():
            with suppress(Exception):
                if passes():  # so would most edits
                    return None
                runs = True
            for index, edit in enumerate(islice(edits_of(self.builder), _TRIED_EDITS)):
                with suppress(Exception), edit.made(), without_endless_loops():
                    if passes():
                        self._edits[index] = edit.pointer
                if len(self._edits) == _FOUND_EDITS or time.process_time() > deadline:
                    break
        return None if runs else next(iter(self._edits), None)


@contextmanager
def _quietly() -> Iterator[None]:
    with redirect_stdout(io.StringIO()), capturing():
        yield


class _Examples:
    def __init__(self, examples: list[list[Probe]]) -> None:
        self.calls = list(zip(*examples, strict=True))
        points = [[probe.point for probe in probes] for probes in self.calls]
        self.inputs = torch.tensor(points, dtype=torch.float64)

    @torch.no_grad()
    def first_miss(self, forward: Forward, dtype: torch.dtype) -> TorchMiss | None:
        """Run all examples side by side. A cell carries its own state from call to call."""
        rows, width = self.inputs.shape[1], forward.blueprint.outputs
        state = torch.tensor([forward.initial_state], dtype=dtype).expand(rows, -1)
        for call, probes in enumerate(self.calls):
            batch = torch.cat([self.inputs[call].to(dtype), state], dim=1)
            table = torch.column_stack([y.to(dtype) for y in forward.shaped(forward(batch), rows)])
            for example, (probe, outputs) in enumerate(zip(probes, table.tolist(), strict=True)):
                if not probe.accepts(output := outputs[probe.output]):
                    return TorchMiss(example, call, output if math.isfinite(output) else None)
            state = table[:, width:]
        return None


def _first_calls(forward: Forward, points: list[list[float]], dtype: torch.dtype) -> Tensor:
    return torch.tensor([[*point, *forward.initial_state] for point in points], dtype=dtype)


@torch.no_grad()
def _on_one_row(forward: Forward, batch: Tensor) -> str:
    """What goes wrong when the second of two rows is a batch of its own, or ""."""
    point = ", ".join(map(number, batch[1, : forward.blueprint.inputs].tolist()))
    given = f"Given the input ({point}) as a batch of one row, your module"
    try:
        together = forward.shaped(forward(batch.clone()), 2)
        alone = [torch.as_tensor(part).flatten() for part in forward(batch[1:].clone())]
        for rows, row in zip(together, alone, strict=True):
            for usual, got in zip(rows[-1].flatten().tolist(), row.tolist(), strict=True):
                if abs(got - usual) > 1e-3 * (1 + abs(usual)):
                    return f"{given} gives {number(got)}. In a larger batch, it is {number(usual)}."
    except Exception as error:
        place = locations.of_error(error) or forward.place
        return (
            f"{given} fails: {place}: {type(error).__name__}: {printable(str(error), 200)}. "
            "A call such as .squeeze(), with no dimension, drops a batch of one."
        )
    return ""
