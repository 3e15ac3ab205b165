"""Every use of torch's private interfaces. A new version of torch may change any of them."""

from functools import cache
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.utils._python_dispatch import TorchDispatchMode, _disable_current_modes

without_dispatch_modes: Any = _disable_current_modes
without_function_modes: Any = torch._C.DisableTorchFunction


class DispatchMode(TorchDispatchMode):
    """A mode whose `__torch_dispatch__` is given each ATen operation."""

    def __init__(self) -> None:
        super().__init__()  # type: ignore[no-untyped-call]

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        return False  # True would wrap `__torch_dispatch__`, and import dynamo to do it


class Operation(NamedTuple):
    """What an ATen operation is like.

    `name` has no trailing underscore. It `writes` into an argument, gives a `view` of one, draws
    `random` numbers, or `reveals` values through the shape of its result.
    """

    name: str
    parameters: list[str]
    writes: bool
    view: bool
    random: bool
    reveals: bool


@cache
def describe(func: Any) -> Operation:
    # Only torch's C++ kernels count: which Python ones exist depends on what has been imported.
    composite = torch._C._dispatch_has_kernel_for_dispatch_key(
        func.name(), torch.DispatchKey.CompositeImplicitAutograd
    )
    return Operation(
        # A composite goes by its full name, which has no rule, and so is taken apart.
        str(func) if composite else func.overloadpacket.__name__.removesuffix("_"),
        [argument.name for argument in func._schema.arguments],
        writes=func._schema.is_mutable,
        view=(func.is_view and not composite) or torch.Tag.inplace_view in func.tags,
        random=torch.Tag.nondeterministic_seeded in func.tags and not composite,
        reveals=torch.Tag.dynamic_output_shape in func.tags,
    )


def storage_id(tensor: Tensor) -> int:
    """A number that all views of one storage share, for as long as it lives."""
    return int(tensor.untyped_storage()._cdata)


def operation_names() -> list[str]:
    """The names of torch's functions that only compute with tensors."""
    return dir(torch._C._VariableFunctions)
