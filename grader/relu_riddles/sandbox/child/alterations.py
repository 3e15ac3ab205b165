"""Build a network as its author may have meant it. These serve advice, and earn no points."""

import copy
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import torch
from torch import nn
from torch.overrides import TorchFunctionMode


def transposed(module: nn.Module) -> nn.Module:
    """A copy with each square weight transposed, as that slip raises no error."""
    module = copy.deepcopy(module)
    for layer in square_layers(module):
        layer.weight.data = layer.weight.data.T
    return module


def square_layers(module: nn.Module) -> list[nn.Linear]:
    linear = (layer for layer in module.modules() if isinstance(layer, nn.Linear))
    return [layer for layer in linear if layer.in_features == layer.out_features > 1]


@contextmanager
def in_float64() -> Iterator[None]:
    """Make each tensor in float64 that would be made in float32."""
    before = torch.get_default_dtype()
    torch.set_default_dtype(torch.float64)
    try:
        with _Widening():
            yield
    finally:
        torch.set_default_dtype(before)


class _Widening(TorchFunctionMode):
    def __torch_function__(
        self, func: Any, types: Any, args: Sequence[Any] = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        if func is torch.Tensor.float:
            func = torch.Tensor.double
        options = {name: _widened(value) for name, value in (kwargs or {}).items()}
        return func(*map(_widened, args), **options)


def _widened(argument: object) -> object:
    return torch.float64 if argument is torch.float32 else argument
