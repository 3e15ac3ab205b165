"""An operation that writes into memory which it also reads may read what it has just written."""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor

from relu_riddles.capture.torch_private import storage_id, tensors


def reads_own_result(func: Any, args: Sequence[Any], kwargs: dict[str, Any]) -> bool:
    """Whether the result would be another, were the operation given copies of its arguments."""
    given = list(tensors([kwargs.get("out"), *args, *kwargs.values()]))
    target = given[0]
    shared = {id(t) for t in given if t.layout == torch.strided and _shares(t, target)}
    if len(shared) < 2:
        return False
    size = target.untyped_storage().nbytes() // target.element_size()
    noise = 50 * torch.arange(1.0, size + 1).square().sin()
    noise = noise > 0 if target.dtype == torch.bool else noise.to(target.dtype)

    def result(copies: bool) -> Tensor:
        memory = noise.clone()

        def swapped(value: Any) -> Any:
            if isinstance(value, list | tuple):
                return [swapped(item) for item in value]
            if id(value) not in shared:
                return value
            view = memory.as_strided(value.shape, value.stride(), value.storage_offset())
            return view.clone() if copies and value is not target else view

        func(*swapped(args), **{key: swapped(value) for key, value in kwargs.items()})
        return memory

    return not result(copies=False).isclose(result(copies=True), equal_nan=True).all()


def _shares(first: Tensor, second: Tensor) -> bool:
    return storage_id(first) == storage_id(second) and first.dtype == second.dtype
