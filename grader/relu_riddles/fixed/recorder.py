"""Follow torch through one forward pass, and note the `TracedValue` of each number that it stores.

The values are kept by storage, so views and writes in place need no rules. A tensor that depends
on no input and no weight is a constant, and counts as torch has stored it.
"""

import inspect
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np
import torch
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode

from relu_riddles.fixed import torch_rules
from relu_riddles.fixed.torch_rules import LOGIC, MOVES, RULES
from relu_riddles.fixed.values import TracedValue, Unbounded
from relu_riddles.fixed.wiring import Wiring

_ONLY_THE_SHAPE = ("zeros_like", "ones_like", "full_like", "empty_like", "new_")
_UNMARKED_VIEWS = ("_unsafe_view", "unsafe_split", "unsafe_split_with_sizes")
_LEAVING_TORCH = ("tolist", "numpy", "__array__")
_AS_PYTHON = "a tensor as a Python value (.item(), .tolist(), .numpy(), or an `if` on it)"


class GraphRecorder(TorchDispatchMode):
    """`on_result` is told the name and the values of each operation that is followed."""

    def __init__(self, wiring: Wiring, on_result: Callable[[str, Any], None]) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.wiring, self._on_result = wiring, on_result
        self.whole: set[int] = set()  # the nodes that are known to be integers
        self._storages: dict[int, tuple[torch.Tensor, Any]] = {}  # the tensor keeps its address

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        return False  # True would import dynamo, which takes seconds

    def follows(self, value: object) -> bool:
        return any(_address(tensor) in self._storages for tensor in _tensors(value))

    def read(self, tensor: torch.Tensor) -> Any:
        if not self.follows(tensor):
            return self._constants(tensor)
        return self._storages[_address(tensor)][1][_positions(tensor), ...]

    def write(self, tensor: torch.Tensor, values: Any) -> None:
        if not self.follows(tensor):
            size = tensor.untyped_storage().nbytes() // tensor.element_size()
            around = tensor.detach().as_strided([size], [1], 0)
            known = self._constants(around) if size > tensor.numel() else np.empty(size, object)
            self._storages[_address(tensor)] = tensor, known
        values = torch_rules.settled(values).reshape(tensor.shape)
        self._storages[_address(tensor)][1][_positions(tensor).ravel()] = values.ravel()
        if not tensor.is_floating_point():
            self.whole.update(value.node for value in values.flat if not value.unknown)

    def __torch_dispatch__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs, name = kwargs or {}, func.overloadpacket.__name__
        if torch.Tag.nondeterministic_seeded in func.tags and "attention" not in name:
            raise Unbounded(f"random numbers (`{name}`)")
        is_view = func.is_view or torch.Tag.inplace_view in func.tags or name in _UNMARKED_VIEWS
        if (
            is_view
            or name.startswith(_ONLY_THE_SHAPE)
            or not self.follows([args, [*kwargs.values()]])
        ):
            return func(*args, **kwargs)
        if name.endswith("_") and not self.follows(args[0]):
            self.write(args[0], self.read(args[0]))  # before torch writes over the constant
        result = func(*args, **kwargs)  # first, so that torch names a wrong shape
        name = name.removesuffix("_")
        values = self._values(name, args, kwargs)
        first, *others = _tensors(result)
        if first.dtype is torch.bool and name in ("add", "sum"):  # there, + means "or"
            values = torch_rules.truth(values)
        self.write(first, values)
        for other in others:
            unknown = TracedValue(self.wiring, (), unknown=f"the further results of `{name}`")
            self.write(other, np.full(other.shape, unknown))
        self._on_result(name, self.read(first))
        return result

    def _values(self, name: str, args: Any, kwargs: dict[str, Any]) -> Any:
        if name == "_local_scalar_dense":
            raise Unbounded(_AS_PYTHON)
        if name == "index" and self.follows(args[1]) and len(args[1]) == 1:
            name, args = "embedding", (args[0], args[1][0])
        if name in MOVES:
            return self._moved(name, args, kwargs)
        if name in ("_to_copy", "copy"):
            source = args[name == "copy"]
            values = self._cast(source, kwargs.get("dtype") or args[0].dtype)
            return np.broadcast_to(values, args[0].shape)
        if not kwargs.get("dtype", torch.float32).is_floating_point and args[0].is_floating_point():
            raise Unbounded(f"`{name}` of floats as integers")
        rule = RULES.get(name)
        if all(tensor.dtype is torch.bool for tensor in _tensors(args)):
            rule = LOGIC.get(name.replace("logical_", "bitwise_"), rule)
        if name == "_scaled_dot_product_flash_attention_for_cpu":
            rule = self._attention
        if rule is None:
            raise Unbounded(f"`{name.strip('_')}`")
        args, kwargs = (
            list(map(self._lifted, args)),
            {k: self._lifted(v) for k, v in kwargs.items()},
        )
        try:
            inspect.signature(rule).bind(*args, **kwargs)
        except TypeError:
            raise Unbounded(f"`{name.strip('_')}` with these options") from None
        return rule(*args, **kwargs)

    def _lifted(self, argument: Any) -> Any:
        return self.read(argument) if isinstance(argument, torch.Tensor) else argument

    def _attention(
        self, q: Any, k: Any, v: Any, dropout: float = 0, is_causal: bool = False, **named: Any
    ) -> Any:
        if dropout:
            raise Unbounded("random numbers (dropout)")
        mask, scale = named.get("attn_mask"), named.get("scale")
        pattern = torch_rules.attention_pattern(q, k, is_causal, mask, scale)
        self._on_result("_softmax", pattern)
        return pattern @ v

    def _cast(self, tensor: torch.Tensor, dtype: torch.dtype) -> Any:
        values = self.read(tensor)
        if dtype is torch.bool and tensor.dtype is not torch.bool:
            return torch_rules.truth(values)
        cuts = tensor.is_floating_point() and not dtype.is_floating_point
        if cuts and not all(value.node in self.whole for value in values.flat):
            raise Unbounded("a cast to integers of a value that may not be whole")
        return values

    def _moved(self, name: str, args: Any, kwargs: dict[str, Any]) -> Any:
        """Let torch move the numbers of the values in a list. Where it fills in 0, that is 0."""
        known = [TracedValue.constant(self.wiring, 0)]

        def numbered(data: Any) -> Any:
            if isinstance(data, list | tuple):
                return list(map(numbered, data))
            if not isinstance(data, torch.Tensor):
                known.append(known[0].like(data))
                return len(known) - 1
            known.extend(self.read(data).flat)
            numbers = torch.arange(len(known) - data.numel(), len(known), dtype=torch.float64)
            return numbers.reshape(data.shape)

        if self.follows([a for i, a in enumerate(args) if i not in MOVES[name]]):
            raise Unbounded(f"`{name}` at positions that depend on the input")
        given = [numbered(a) if i in MOVES[name] else a for i, a in enumerate(args)]
        moved = getattr(torch.ops.aten, name)(*given, **kwargs)
        return np.array(known, dtype=object)[moved.long().numpy(), ...]

    def _constants(self, tensor: torch.Tensor) -> Any:
        values = [TracedValue.constant(self.wiring, x) for x in tensor.detach().flatten().tolist()]
        return np.array(values, dtype=object).reshape(tensor.shape)


class Doorway(TorchFunctionMode):
    """Watches the ways out of torch. While it is on, attention modules take no fused short cut."""

    def __init__(self, recorder: GraphRecorder) -> None:
        super().__init__()
        self._recorder = recorder

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        name, kwargs = getattr(func, "__name__", ""), kwargs or {}
        if name in _LEAVING_TORCH and self._recorder.follows(args):
            raise Unbounded(_AS_PYTHON)
        if name == "one_hot" and (classes := [*args[1:], kwargs.get("num_classes", -1)][0]) > 0:
            return (args[0].unsqueeze(-1) == torch.arange(classes)).long()
        return func(*args, **kwargs)


def _tensors(value: object) -> Iterator[torch.Tensor]:
    if isinstance(value, torch.Tensor):
        yield value
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _tensors(item)


def _address(tensor: torch.Tensor) -> int:
    return int(tensor.untyped_storage().data_ptr())


def _positions(tensor: torch.Tensor) -> Any:
    """Where each element lies in the storage."""
    steps = zip(np.indices(tensor.shape), tensor.stride(), strict=True)
    return np.asarray(sum((index * stride for index, stride in steps), tensor.storage_offset()))
