"""Catch the ways out of torch that reach no ATen operation, and so no Recorder."""

from collections.abc import Sequence
from typing import Any

from torch import Tensor
from torch.overrides import TorchFunctionMode

from relu_riddles.capture.recorder import Recorder
from relu_riddles.capture.refusals import cast_to, leaves_torch
from relu_riddles.capture.torch_private import tensors, without_dispatch_modes

_ESCAPES = frozenset(
    """
    numpy tolist __array__ __dlpack__ data_ptr untyped_storage storage apply_ map_ map2_
    __bool__ __float__ __int__ item
    """.split()  # noqa: SIM905
)
# Given a list, these read each number in it for themselves.
_CONSTRUCTORS = frozenset(["tensor", "as_tensor", "asarray", "new_tensor", "new"])


class Guard(TorchFunctionMode):
    """Sees each torch function that student code calls."""

    def __init__(self, recorder: Recorder) -> None:
        super().__init__()
        self.recorder = recorder

    def __torch_function__(
        self, func: Any, types: Any, args: Sequence[Any] = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        name = self.recorder.call = getattr(func, "__name__", "")
        kwargs, depends = kwargs or {}, self.recorder.shadows.depends
        if name in _ESCAPES and any(map(depends, tensors(args))):
            self.recorder.refuse(leaves_torch(), name, args)
        if name in _CONSTRUCTORS:
            lists = [a for a in (*args, *kwargs.values()) if not isinstance(a, Tensor)]
            if any(map(depends, tensors(lists))):
                advice = "To join tensors into one, use torch.stack or torch.cat."
                self.recorder.refuse(leaves_torch(advice), name, lists)
        if name == "__format__":  # printing is no part of the network
            with without_dispatch_modes():
                return func(*args)
        if name == "__deepcopy__":
            return args[0].clone()
        if kwargs.get("out") is not None:
            return self._with_out(func, args, kwargs)
        return func(*args, **kwargs)

    def _with_out(self, func: Any, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
        """Compute first and copy afterwards, as `out` may also be one of the inputs."""
        out, inputs = kwargs["out"], {key: value for key, value in kwargs.items() if key != "out"}
        result = func(*args, **inputs)
        for target, source in zip(tensors([out]), tensors([result]), strict=True):
            if self.recorder.shadows.depends(source):
                with without_dispatch_modes():
                    self.recorder.require_plain_write(func, args, kwargs)
                # A sum would cast each of its terms, where the copy casts their total.
                if source.dtype != target.dtype and not target.is_floating_point():
                    self.recorder.refuse(cast_to(target.dtype), func.__name__, [source])
            if target.shape != source.shape:
                target.resize_(source.shape)
            target.copy_(source)
        return out if isinstance(out, Tensor) else result
