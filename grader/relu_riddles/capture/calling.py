"""Call a module as its riddle asks: a plain network, or a cell with its state."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import torch
from torch import Tensor, nn

from relu_riddles.capture import locations, refusals
from relu_riddles.common.text import counted, kind_of
from relu_riddles.model.blueprint import MOST_STATE, Blueprint
from relu_riddles.model.findings import Refusal

_SET_STATE = "In __init__, write for example `self.initial_state = torch.tensor([0.0])`."


@dataclass(frozen=True)
class Forward:
    """A module's forward pass on a batch. A cell's batch has its state in the last columns."""

    module: nn.Module
    blueprint: Blueprint

    @cached_property
    def initial_state(self) -> tuple[float, ...]:
        return _initial_state(self.module) if self.blueprint.cell else ()

    @property
    def inputs(self) -> int:
        return self.blueprint.inputs + len(self.initial_state)

    @property
    def stored_dtype(self) -> torch.dtype:
        weights = chain(self.module.parameters(), self.module.buffers())
        return next((t.dtype for t in weights if t.is_floating_point()), torch.float32)

    def __call__(self, batch: Tensor) -> list[object]:
        """What the module returns: the output, and for a cell also the new state."""
        if not self.blueprint.cell:
            return [self.module(batch)]
        split = self.blueprint.inputs
        result = self.module(batch[:, :split].clone(), batch[:, split:].clone())
        if not isinstance(result, tuple | list) or len(result) != 2:
            cause = f"{self.place}: a cell's `forward` must return two tensors, and yours does not."
            raise Refusal(cause, "End it with `return output, new_state`.", "output shape")
        return list(result)

    def shaped(self, returned: list[object], rows: int) -> list[Tensor]:
        """The returned tensors, if each has the right number of values for each row."""
        parts = [("output", self.blueprint.outputs), ("new state", len(self.initial_state))]
        return [
            self._shaped(value, rows, *part) for value, part in zip(returned, parts, strict=False)
        ]

    @property
    def place(self) -> str:
        return locations.of_function(self.module.forward) or locations.of_layer(self.module)

    def _shaped(self, value: object, rows: int, what: str, width: int) -> Tensor:
        if not isinstance(value, Tensor):
            place = f" as its {what}" if self.blueprint.cell else ""
            cause = f"{self.place}: `forward` returned {kind_of(value)}{place}, not a tensor."
            advice = "End `forward` with `return` and a tensor that has a row for each example."
            if isinstance(value, tuple | list) and (width > 1 or self.blueprint.cell):
                advice = "Join columns into one tensor with torch.stack([first, second], dim=1)."
            raise Refusal(cause, advice, "output shape")
        shape, wanted = tuple(value.shape), [(rows, width), *[(rows,)] * (width == 1)]
        if shape not in wanted:
            raise refusals.WrongOutput(
                f"{self.place}: for a batch of {rows} rows the {what} has the shape {shape}, "
                f"and it must be {' or '.join(map(str, wanted))}.",
                _shape_advice(shape, rows, what, width),
                "output shape",
            )
        return value


def _shape_advice(shape: tuple[int, ...], rows: int, what: str, width: int) -> str:
    if shape == (rows, rows):
        return "Adding a (batch,) tensor to a (batch, 1) one broadcasts: give both one shape."
    if width > 1 and shape in ((width, rows), (width * rows,), (width * rows, 1)):
        return "torch.stack and torch.cat join along the rows, unless you give them dim=1."
    if shape == (rows, width, 1):
        return "torch.stack adds a dimension. Join (batch, 1) tensors with torch.cat and dim=1."
    if what != "output":
        return f"`initial_state` has {counted(width, 'number')}, so each new state needs as many."
    if width > 1:
        return f"Give {width} numbers for each row, one in each column."
    return "Give one number for each row, as a last layer with one output does."


def _initial_state(module: nn.Module) -> tuple[float, ...]:
    state = getattr(module, "initial_state", None)
    if state is None:
        fault = "is missing"
    elif not isinstance(state, Tensor):
        fault = f"is {kind_of(state)}, not a tensor"
    elif state.ndim != 1:
        fault = f"has the shape {tuple(state.shape)}, and must be 1-D"
    elif len(state) > MOST_STATE:
        fault = f"has {len(state):,} numbers, and the limit is {MOST_STATE}"
    elif not all(map(math.isfinite, values := state.to(torch.float64).tolist())):
        fault = "holds a number that is infinite or NaN"
    else:
        return tuple(values)
    place = locations.of_function(type(module).__init__) or locations.of_function(module.forward)
    cause = f"{place or locations.of_layer(module)}: your cell's `initial_state` {fault}."
    raise Refusal(cause, _SET_STATE, "initial state")
