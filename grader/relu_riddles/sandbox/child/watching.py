"""Note what student code does with torch, for the messages that may follow."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import torch
from torch import nn

from relu_riddles.capture import locations

DRAWN = "_riddles_drawn"  # in a Linear: the random numbers that it started with

# Where the student's code last called each of the watched functions.
called_at: dict[str, str] = {}


def watch_torch() -> None:
    _after(nn.Module, "__init__", _note_layer)
    _after(nn.Linear, "reset_parameters", _note_drawn)
    _after(torch.autograd, "backward", _noting("training"))
    _after(torch.autograd, "grad", _noting("training"))
    _after(torch, "set_default_device", _noting("set_default_device"))


def _note_layer(layer: nn.Module, *_: object) -> None:
    vars(layer)[locations.BUILT_AT] = locations.here()
    locations.recent_layers.append(layer)


def _note_drawn(layer: nn.Linear) -> None:
    parameters = {"weight": layer.weight, "bias": layer.bias}
    vars(layer)[DRAWN] = {name: p.data.clone() for name, p in parameters.items() if p is not None}


def _noting(name: str) -> Callable[..., None]:
    return lambda *_: called_at.update({name: locations.here()})


def _after(owner: object, name: str, note: Callable[..., None]) -> None:
    original = getattr(owner, name)

    @wraps(original)
    def noting(*args: Any, **kwargs: Any) -> Any:
        result = original(*args, **kwargs)
        note(*args)
        return result

    setattr(owner, name, noting)
