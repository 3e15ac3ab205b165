"""Every use of torch's private interfaces. A new version of torch may change any of them."""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.utils._python_dispatch import TorchDispatchMode, _disable_current_modes

without_dispatch_modes: Any = _disable_current_modes
without_function_modes: Any = torch._C.DisableTorchFunction
is_autocasting: Any = torch._C._is_any_autocast_enabled

_NUMBERS = ("Tensor", "number", "Optional[Tensor]", "Optional[number]")


class DispatchMode(TorchDispatchMode):
    """A mode whose `__torch_dispatch__` is given each ATen operation."""

    def __init__(self) -> None:
        super().__init__()  # type: ignore[no-untyped-call]

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        return False  # True would wrap `__torch_dispatch__`, and import dynamo to do it


class TorchOperation(NamedTuple):
    """What an ATen operation is like.

    `name` has no trailing underscore. Of its `parameters`, the `operands` take tensors or numbers.
    It `writes` into an argument, gives a `view` of one, draws `random` numbers, or `reveals` values
    through the shape of its result.
    """

    name: str
    parameters: list[str]
    operands: list[str]
    writes: bool
    view: bool
    random: bool
    reveals: bool


@cache
def describe(func: Any) -> TorchOperation:
    # Only torch's C++ kernels count: which Python ones exist depends on what has been imported.
    composite = torch._C._dispatch_has_kernel_for_dispatch_key(
        func.name(), torch.DispatchKey.CompositeImplicitAutograd
    )
    return TorchOperation(
        # A composite goes by its full name, which has no rule, and so is taken apart.
        str(func) if composite else func.overloadpacket.__name__.removesuffix("_"),
        [argument.name for argument in func._schema.arguments],
        [argument.name for argument in func._schema.arguments if str(argument.type) in _NUMBERS],
        writes=func._schema.is_mutable,
        view=(func.is_view and not composite) or torch.Tag.inplace_view in func.tags,
        random=torch.Tag.nondeterministic_seeded in func.tags and not composite,
        reveals=torch.Tag.dynamic_output_shape in func.tags,
    )


def tensors(arguments: Iterable[Any]) -> Iterator[Tensor]:
    """The tensors among the arguments, and in their lists."""
    for argument in arguments:
        if isinstance(argument, Tensor):
            yield argument
        elif isinstance(argument, list | tuple):
            yield from tensors(argument)


def storage_id(tensor: Tensor) -> int:
    """A number that all views of one storage share, for as long as it lives."""
    return int(tensor.untyped_storage()._cdata)


def is_lent(tensor: Tensor) -> bool:
    """Whether torch shares its memory with numpy or a buffer. Old versions do not tell."""
    storage = tensor.untyped_storage()
    return hasattr(storage, "resizable") and not storage.resizable()


def was_written(tensor: Tensor) -> bool:
    """Whether anything has been written in place into the tensor, or into a view of it."""
    return tensor._version > 0


def operation_names() -> list[str]:
    """The names of torch's functions that only compute with tensors."""
    return dir(torch._C._VariableFunctions)
