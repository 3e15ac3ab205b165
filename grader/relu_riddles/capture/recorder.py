"""Follow a forward pass, and refuse whatever a network may not do to its input."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import compress
from typing import Any, NoReturn

import torch
from torch import Tensor
from torch.overrides import TorchFunctionMode
from torch.utils._python_dispatch import TorchDispatchMode, _disable_current_modes

from relu_riddles.capture import locations, operations
from relu_riddles.capture.shadows import Shadows
from relu_riddles.capture.tape import (
    ALLOWED,
    Element,
    MixesRows,
    NotAllowed,
    Tape,
    UnevenRows,
    Value,
)
from relu_riddles.model.findings import Refusal

_WIDEST = 64  # values in a row of one tensor, for each neuron that the limit allows
_HUGE = 2.0**500  # times any weight, it leaves no trace of a bias

_ESCAPES = {"numpy", "tolist", "__array__", "__dlpack__", "data_ptr", "untyped_storage", "storage"}
_OPERATORS = {
    "remainder": "%",
    "floor_divide": "//",
    "lt": "<",
    "le": "<=",
    "gt": ">",
    "ge": ">=",
    "eq": "==",
    "ne": "!=",
    "pow": "**",
    "mul": "*",
    "div": "/",
}
_CALLS = {
    "__bool__": "An `if` or a bool() on a value",
    "__float__": "float() (or a function of `math`)",
    "__int__": "int()",
    "__array__": "A conversion to numpy",
    "numpy": "`.numpy()`",
    "tolist": "`.tolist()`",
    "item": "`.item()`",
}


class Recorder(TorchDispatchMode):
    """Follows each ATen operation. It keeps a `refusal`, so catching one changes nothing."""

    def __init__(self, tape: Tape) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        self.tape, self.shadows = tape, Shadows()
        self.refusal: Refusal | None = None
        self.call = ""  # the torch function that the student's code is in

    @classmethod
    def _should_skip_dynamo(cls) -> bool:
        return False  # True would wrap the method below, and import dynamo to do it

    def __torch_dispatch__(
        self, func: Any, types: Any, args: Sequence[Any] = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        # TorchScript gets here with the Guard still on, and it would refuse our own calls.
        with torch._C.DisableTorchFunction():
            return self._dispatch(func, args, kwargs or {})

    def _dispatch(self, func: Any, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
        name, in_place, view = _describe(func)
        dependent = [t for t in _tensors([*args, *kwargs.values()]) if self.shadows.depends(t)]
        if not dependent:
            return func(*args, **kwargs)
        try:
            self._require_floats(dependent)
            if not view:
                return self._follow(func, name, in_place, args, kwargs)
            result = func(*args, **kwargs)
            if isinstance(result, Tensor) and result.dtype != dependent[0].dtype:
                raise NotAllowed("reads a value's bits as another type")
            return result
        except NotAllowed as error:
            self.refuse(name, str(error), UnevenRows if isinstance(error, MixesRows) else Refusal)
        except Refusal as refusal:
            self.refusal = self.refusal or refusal
            raise

    def result(self, output: Tensor) -> list[Element]:
        try:
            self._require_floats([output] if self.shadows.depends(output) else [])
        except NotAllowed as error:
            self.refuse("indices", str(error))
        return list(self.shadows.read(output).flat)

    def refuse(self, name: str, why: str, kind: type[Refusal] = Refusal) -> NoReturn:
        place = locations.here() or "Your network"
        cause = f"{place}: {self._spelling(name)} is not allowed here: it {why}."
        self.refusal = self.refusal or kind(cause, ALLOWED, "illegal operation")
        raise self.refusal

    def _require_floats(self, dependent: list[Tensor]) -> None:
        if not all(tensor.is_floating_point() for tensor in dependent):
            raise NotAllowed("uses the index of a maximum or a minimum, which is a comparison")

    def _spelling(self, name: str) -> str:
        if self.call in _CALLS:
            return _CALLS[self.call]
        if name in _OPERATORS:
            kind = "The comparison " if name in ("lt", "le", "gt", "ge", "eq", "ne") else ""
            return f"{kind}`{_OPERATORS[name]}` ({name})"
        return f"`{(self.call or name).strip('_')}`"

    def _follow(
        self,
        func: Any,
        name: str,
        in_place: bool,
        args: Sequence[Any],
        kwargs: dict[str, Any],
    ) -> Any:
        """Run an operation for real, and on the shadows of its arguments."""
        if name in operations.SHAPE_ONLY:
            result = func(*args, **kwargs)
            if in_place:
                self.shadows.write(result, [None])
            return result
        if name not in operations.LEGAL:
            with self:  # under inference_mode, composite operations arrive whole
                if (result := func.decompose(*args, **kwargs)) is not NotImplemented:
                    return result
            if name == "_local_scalar_dense" or self.call in _CALLS:
                raise NotAllowed("takes a value that depends on the input out of torch")
            raise NotAllowed("acts on the input, and is neither affine nor an allowed activation")

        # The real operation comes first, so that torch words the errors about shapes and types.
        before = [self._copy(args[0]), *args[1:]] if in_place else args
        result = func(*args, **kwargs)
        output = result if isinstance(result, Tensor) else result[0]
        if not output.is_floating_point():
            raise NotAllowed(f"casts a value that depends on the input to {output.dtype}")
        self._check_width(output)
        if name in operations.RULES:
            options = {key: self._elements(value) for key, value in kwargs.items() if key != "out"}
            elements = operations.RULES[name](self.tape, *map(self._elements, before), **options)
        elif name in operations.LINEAR or _accumulates(name, args, kwargs):
            elements = self._probed(func, name, before, kwargs)
        else:
            elements = self._moved(func, before, kwargs)
        self.shadows.write(output, elements)
        if name in ("max", "min") and result is not output:
            self.shadows.write(result[1], elements)  # only so that any use of the indices is seen
        self.tape.forget_sums()
        return result

    def _elements(self, argument: Any) -> Any:
        return self.shadows.read(argument) if isinstance(argument, Tensor) else argument

    def _copy(self, tensor: Tensor) -> Tensor:
        copy = tensor.clone()
        self.shadows.write(copy, self.shadows.read(tensor))
        return copy

    def _check_width(self, output: Tensor) -> None:
        limit, width = self.tape.limits.neurons, output.numel() // len(self.tape.made)
        if width > _WIDEST * limit:
            raise Refusal(
                f"A layer of {width:,} values is far past the limit of {limit:,} neurons.",
                "Look for a construction that grows more slowly.",
                "network too large",
            )

    def _moved(self, func: Any, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
        pool: list[Element | None] = [None]

        def numbered(tensor: Tensor) -> Tensor:
            if not self.shadows.depends(tensor):
                return torch.zeros(tensor.shape, dtype=torch.float64)
            pool.extend(self.shadows.read(tensor).flat)
            serials = torch.arange(len(pool) - tensor.numel(), len(pool), dtype=torch.float64)
            return serials.reshape(tensor.shape)

        serials = _rerun(func, args, kwargs, numbered, fill=0)
        return [pool[int(serial)] for serial in serials.flatten().tolist()]

    def _probed(self, func: Any, name: str, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
        if kwargs.get("reduce", "add") != "add":
            raise NotAllowed("is not affine")
        sources = [t for t in _tensors(args) if self.shadows.depends(t)]
        if len(sources) > 1 and name in ("convolution", "linalg_cross", "addr"):
            raise NotAllowed("multiplies two values that both depend on the input")

        def run(level: Callable[[Value], float]) -> list[float]:
            def probe(tensor: Tensor) -> Tensor:
                elements = self.shadows.read(tensor).flat
                levels = [level(c) if isinstance(c, Value) else float(c) for c in elements]
                return torch.tensor(levels, dtype=torch.float64).reshape(tensor.shape)

            return list(_rerun(func, args, kwargs, probe).flatten().tolist())

        def responses(chosen: Value) -> list[float]:
            return run(lambda value: _HUGE * (value is chosen))

        def reached(row: int) -> list[bool]:
            """Which outputs a row reaches, even through a weight of zero: a dead neuron counts."""
            return list(map(math.isnan, run(lambda value: math.nan if value.row == row else 0)))

        sums: list[list[tuple[Element, Element]]] = [[(1, bias)] for bias in run(lambda _: 0)]
        elements = (element for tensor in sources for element in self.shadows.read(tensor).flat)
        values = dict.fromkeys(element for element in elements if isinstance(element, Value))
        for value in values:
            for pairs, response in zip(sums, responses(value), strict=True):
                if response != pairs[0][1]:
                    pairs.append((response / _HUGE, value))
        for row, value in {value.row: value for value in values}.items():
            for pairs in compress(sums, reached(row)):
                pairs.append((0, value))
        return [self.tape.total(pairs) for pairs in sums]


class Guard(TorchFunctionMode):
    """Catches the ways out of torch that reach no ATen operation."""

    def __init__(self, recorder: Recorder) -> None:
        super().__init__()
        self.recorder = recorder

    def __torch_function__(
        self, func: Any, types: Any, args: Sequence[Any] = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        name = self.recorder.call = getattr(func, "__name__", "")
        if name in _ESCAPES and self.recorder.shadows.depends(args[0]):
            self.recorder.refuse(name, "takes a value that depends on the input out of torch")
        if name == "__format__":  # printing is no part of the network
            with _disable_current_modes():
                return func(*args)
        if name == "__deepcopy__":
            return args[0].clone()
        return func(*args, **(kwargs or {}))


@cache
def _describe(func: Any) -> tuple[str, bool, bool]:
    """An operation's plain name, whether it works in place, and whether it makes a view."""
    name = func.overloadpacket.__name__
    in_place = name.endswith("_") and not name.endswith("__")
    # Only torch's C++ kernels count: which Python ones exist depends on what has been imported.
    composite = torch._C._dispatch_has_kernel_for_dispatch_key(
        func.name(), torch.DispatchKey.CompositeImplicitAutograd
    )
    view = (func.is_view and not composite) or torch.Tag.inplace_view in func.tags
    # A composite goes by its full name, which has no rule, and so is taken apart.
    name = str(func) if composite else name.removesuffix("_")
    return name, in_place, view or name in operations.VIEWS


def _tensors(arguments: Sequence[Any]) -> Iterator[Tensor]:
    for argument in arguments:
        if isinstance(argument, Tensor):
            yield argument
        elif isinstance(argument, list | tuple):
            yield from _tensors(argument)


def _accumulates(name: str, args: Sequence[Any], kwargs: dict[str, Any]) -> bool:
    return "reduce" in kwargs or (name == "index_put" and any(args[3:]))


def _rerun(
    func: Any,
    args: Sequence[Any],
    kwargs: dict[str, Any],
    stand_in: Callable[[Tensor], Tensor],
    fill: float | None = None,
) -> Tensor:
    """Run an operation again in float64, with stand-ins for the tensors that hold its data."""

    def swapped(parameter: str, value: Any) -> Any:
        if isinstance(value, list | tuple):
            return [swapped(parameter, item) for item in value]
        if isinstance(value, Tensor):
            selects = parameter in ("index", "indices", "mask", "condition", "repeats")
            return value if selects else stand_in(value)
        return fill if parameter == "value" and fill is not None else value

    names = (argument.name for argument in func._schema.arguments)
    swapped_args = [swapped(name, value) for name, value in zip(names, args, strict=False)]
    options = {key: swapped(key, value) for key, value in kwargs.items() if key != "dtype"}
    result: Tensor = func(*swapped_args, **options)
    return result
