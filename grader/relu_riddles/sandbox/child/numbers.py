"""Take the numbers for a fixed architecture out of what a builder has returned."""

from collections.abc import Mapping
from difflib import get_close_matches
from math import prod
from numbers import Real
from typing import Any

import numpy as np
import torch
from torch import nn

from relu_riddles.common.text import kind_of
from relu_riddles.model.blueprint import Tensors
from relu_riddles.model.findings import Refusal
from relu_riddles.model.graph import Weights


def numbers_of(answer: object, tensors: Tensors) -> Weights:
    """Each tensor as float32. One that is left out is 0."""
    if isinstance(answer, nn.Module):
        buffers = {name: x for name, x in answer.named_buffers() if name in tensors.shapes}
        answer = dict(answer.named_parameters()) | buffers
    if not isinstance(answer, Mapping):
        raise _refusal(
            f"Your builder returned {kind_of(answer)}, and not a dict of tensors or the module.",
            tensors,
            "no network returned",
        )
    weights = {name: [0.0] * prod(shape) for name, shape in tensors.shapes.items()}
    for name, given in answer.items():
        if name in tensors.shapes:
            weights[name] = _stored(name, given, tensors)
        elif name not in tensors.constants:
            missing = [own for own in tensors.shapes if own not in answer]
            close = [own for own in missing if f".{name}." in f".{own}."]
            close = close or get_close_matches(str(name), missing, n=1, cutoff=0.8)
            guess = f" Did you mean {close[0]!r}?" if close else ""
            cause = f"The architecture has no tensor {name!r:.60}.{guess}"
            raise _refusal(cause, tensors, "wrong name")
    return weights


def _stored(name: str, given: object, tensors: Tensors) -> list[float]:
    try:
        values, wanted = _tensor(given), tensors.shapes[name]
    except (TypeError, ValueError, OverflowError, RuntimeError):
        cause = f"{name!r} must be a tensor, or lists of numbers whose rows have the same length."
        raise _refusal(cause, tensors, "weight shape") from None
    if (shape := tuple(values.shape)) != wanted:
        turned = " It may be transposed." * (shape[::-1] == wanted)
        cause = f"{name!r} has the shape {shape}, and must have {wanted}.{turned}"
        raise _refusal(cause, tensors, "weight shape")
    stored = values.to_dense().to(torch.float32)
    if len(spoilt := (~stored.isfinite()).nonzero()):
        place = tuple(spoilt[0].tolist())
        raise Refusal(
            f"{name!r} has {values[place].item()} at {list(place)}.",
            "Each number must be finite as a float32, so between -3e38 and 3e38.",
            "not finite",
        )
    numbers: list[float] = stored.flatten().tolist()
    return numbers


def _tensor(given: Any) -> torch.Tensor:
    if isinstance(given, list | tuple | range):
        return torch.stack([_tensor(item).double() for item in given])
    if isinstance(given, Real):
        return torch.tensor(float(given), dtype=torch.float64)
    if isinstance(given, np.ndarray | np.generic):
        return _tensor(given.tolist())
    if not isinstance(given, torch.Tensor) or given.is_complex():
        raise TypeError
    return given.detach()


def _refusal(cause: str, tensors: Tensors, label: str) -> Refusal:
    listed = ", ".join(f"{name!r} {shape}" for name, shape in tensors.shapes.items())
    return Refusal(cause, f"The names and their shapes are: {listed}.", label)
