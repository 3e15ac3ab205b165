"""For each storage that holds input-dependent numbers, the symbolic value of every element.

Shadowing storages rather than tensors makes views and in-place writes come out right for free.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from relu_riddles.capture.operations import Elements
from relu_riddles.capture.tape import Illegal, Value
from relu_riddles.capture.torch_private import storage_id


class Shadows:
    """The symbolic side of each storage. None marks a constant, read from the real tensor."""

    def __init__(self) -> None:
        # The storage is kept too, so that no other is given its address.
        self._storages: dict[int, tuple[Elements, object]] = {}
        self._full: set[int] = set()  # storages that are known to hold no constant

    def depends(self, tensor: Tensor) -> bool:
        if tensor.layout == torch.strided and storage_id(tensor) in self._full:
            return tensor.numel() > 0
        shadow = self._view(tensor)
        return shadow is not None and any(shadow.flat)

    def illegal(self, tensor: Tensor) -> Illegal | None:
        shadow = self._view(tensor)
        elements = () if shadow is None else shadow.flat
        return next((element for element in elements if isinstance(element, Illegal)), None)

    def read(self, tensor: Tensor) -> Elements:
        shadow = self._view(tensor)
        if shadow is not None and all(shadow.flat):
            return shadow
        dense = tensor if tensor.layout == torch.strided else tensor.to_dense()
        constants = np.array(dense.tolist(), dtype=object).reshape(tensor.shape)
        return constants if shadow is None else np.where(shadow.astype(bool), shadow, constants)

    def write(self, tensor: Tensor, elements: Any) -> None:
        storage, key = tensor.untyped_storage(), storage_id(tensor)
        elements = elements.flat if isinstance(elements, np.ndarray) else elements
        flat = np.fromiter([c if isinstance(c, Value) else None for c in elements], object)
        if key not in self._storages:
            size = storage.nbytes() // tensor.element_size()
            fills_it = size == len(flat) and tensor.is_contiguous()
            self._storages[key] = (flat if fills_it else np.empty(size, object), storage)
            if fills_it:
                if all(flat):
                    self._full.add(key)
                return
        self._full.discard(key)
        known, _ = self._storages[key]
        if (grown := storage.nbytes() // tensor.element_size() - len(known)) > 0:
            self._storages[key] = (np.concatenate([known, np.empty(grown, object)]), storage)
        shadow = self._view(tensor)
        assert shadow is not None
        shadow.flat[:] = flat

    def _view(self, tensor: Tensor) -> Elements | None:
        if tensor.layout != torch.strided:
            return None
        if (known := self._storages.get(storage_id(tensor))) is None:
            return None
        start = int(tensor.storage_offset())
        if tensor.is_contiguous():
            return known[0][start : start + tensor.numel()].reshape(tensor.shape)
        elements = known[0][start:]
        strides = [stride * elements.itemsize for stride in tensor.stride()]
        return np.lib.stride_tricks.as_strided(elements, tensor.shape, strides)
