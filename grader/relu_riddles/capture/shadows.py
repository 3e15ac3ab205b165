"""For each storage that holds input-dependent numbers, the symbolic value of every element.

Shadowing storages rather than tensors makes views and in-place writes come out right for free.
"""

from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from relu_riddles.capture import refusals
from relu_riddles.capture.operations import Elements
from relu_riddles.capture.tape import Illegal, Value
from relu_riddles.capture.torch_private import storage_id
from relu_riddles.capture.typed_fractions import as_typed


class _Shadow(NamedTuple):
    elements: Elements
    dtype: torch.dtype
    storage: object  # it is kept, so that no other is given its address


class Shadows:
    """The symbolic side of each storage. None marks a constant, read from the real tensor.

    Constants are read as they are stored, or as the fractions that were `typed`.
    """

    def __init__(self, typed: bool = False) -> None:
        self.typed = typed
        self._known: dict[int, _Shadow] = {}
        self._marked = False

    def depends(self, tensor: Tensor) -> bool:
        shadow = self._view(tensor)
        return shadow is not None and any(shadow.flat)

    def depends_throughout(self, tensor: Tensor) -> bool:
        shadow = self._view(tensor)
        return shadow is not None and all(shadow.flat)

    def illegal(self, tensor: Tensor) -> Illegal | None:
        shadow = self._view(tensor) if self._marked else None
        elements = () if shadow is None else shadow.flat
        return next((element for element in elements if isinstance(element, Illegal)), None)

    def read(self, tensor: Tensor) -> Elements:
        shadow = self._view(tensor)
        if shadow is not None and all(shadow.flat):
            return shadow
        dense = tensor if tensor.layout == torch.strided else tensor.to_dense()
        constants = np.array(dense.tolist(), dtype=object).reshape(tensor.shape)
        if self.typed:
            constants.flat[:] = [as_typed(number, tensor.dtype) for number in constants.flat]
        return constants if shadow is None else np.where(shadow.astype(bool), shadow, constants)

    def write(self, tensor: Tensor, elements: Any) -> None:
        storage, key = tensor.untyped_storage(), storage_id(tensor)
        size = storage.nbytes() // tensor.element_size()
        elements = elements.flat if isinstance(elements, np.ndarray) else elements
        flat = np.fromiter([c if isinstance(c, Value) else None for c in elements], object)
        if key not in self._known and size == len(flat) and tensor.is_contiguous():
            self._known[key] = _Shadow(flat, tensor.dtype, storage)
            return
        known = self._known.setdefault(key, _Shadow(np.empty(0, object), tensor.dtype, storage))
        if (grown := size - len(known.elements)) > 0:
            longer = np.concatenate([known.elements, np.empty(grown, object)])
            self._known[key] = known._replace(elements=longer)
        shadow = self._view(tensor)
        assert shadow is not None
        shadow.flat[:] = flat
        if len(flat) > 1 and list(shadow.flat) != list(flat):  # two elements share one place
            raise refusals.overlapping_write()

    def mark(self, tensor: Tensor, illegal: Illegal) -> None:
        self._marked = True
        self.write(tensor, [illegal])

    def mark_all(self, illegal: Illegal) -> None:
        self._marked = True
        for shadow in self._known.values():
            shadow.elements[shadow.elements.astype(bool)] = illegal

    def _view(self, tensor: Tensor) -> Elements | None:
        if tensor.layout != torch.strided:
            return None
        if (known := self._known.get(storage_id(tensor))) is None:
            return None
        if tensor.dtype != known.dtype or tensor.is_neg():
            raise refusals.reads_bits()
        start = int(tensor.storage_offset())
        if tensor.is_contiguous():
            return known.elements[start : start + tensor.numel()].reshape(tensor.shape)
        elements = known.elements[start:]
        strides = [stride * elements.itemsize for stride in tensor.stride()]
        return np.lib.stride_tricks.as_strided(elements, tensor.shape, strides)
