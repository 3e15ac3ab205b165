"""Learn what an operation does by running it again, on stand-ins for its arguments."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor

from relu_riddles.capture.shadows import Shadows
from relu_riddles.capture.tape import Element, Tape, Value
from relu_riddles.capture.torch_private import describe, tensors
from relu_riddles.capture.typed_fractions import as_typed

SELECTORS = ("index", "indices", "mask", "condition", "repeats")  # they say where data goes
_HUGE = 2.0**500  # times any weight, it leaves no trace of a bias


def moved(shadows: Shadows, func: Any, args: Sequence[Any], kwargs: dict[str, Any]) -> list[Any]:
    """The result of an operation that only copies numbers. Serial numbers show what went where."""
    pool: list[Element | None] = [None]

    def numbered(tensor: Tensor) -> Tensor:
        if not shadows.depends(tensor):
            return torch.zeros(tensor.shape, dtype=torch.float64)
        pool.extend(shadows.read(tensor).flat)
        serials = torch.arange(len(pool) - tensor.numel(), len(pool), dtype=torch.float64)
        return serials.reshape(tensor.shape)

    return [pool[int(serial)] for serial in _rerun(func, args, kwargs, numbered, 0).tolist()]


def probed(
    tape: Tape, shadows: Shadows, func: Any, args: Sequence[Any], kwargs: dict[str, Any]
) -> list[Element]:
    """The result of a linear operation. One element at a time is raised, to see its weights."""
    copies: dict[int, Tensor] = {}
    places: list[tuple[Tensor, int, Value]] = []

    def constants(tensor: Tensor) -> Tensor:
        if id(tensor) not in copies:
            copy = tensor.to(torch.float64, copy=True, memory_format=torch.contiguous_format)
            copies[id(tensor)], flat = copy, copy.view(-1)
            for index, element in enumerate(shadows.read(tensor).flat):
                if isinstance(element, Value):
                    flat[index] = 0
                    places.append((flat, index, element))
        return copies[id(tensor)]

    def run() -> Tensor:
        # An operation that works in place must not spoil the stand-ins.
        writes = describe(func).writes
        return _rerun(
            func, args, kwargs, lambda t: constants(t).clone() if writes else constants(t)
        )

    def read(numbers: Tensor) -> list[Any]:
        # Each was either stored in the type of the data, or worked out here in float64.
        plain = numbers.tolist()
        if not shadows.typed:
            return plain
        stored = numbers.to(dtype := args[0].dtype).tolist()
        pairs = zip(plain, stored, strict=True)
        return [as_typed(x, dtype if x == y else torch.float64) for x, y in pairs]

    biases = run()
    sums: list[list[tuple[Element, Element]]] = [[(1, bias)] for bias in read(biases)]
    for flat, index, value in places:
        flat[index] = math.nan  # it spreads even through a weight of zero
        reached = run().isnan().nonzero().flatten()
        flat[index] = _HUGE
        weights = (run() - biases)[reached] / _HUGE
        flat[index] = 0
        for output, weight in zip(reached.tolist(), read(weights), strict=True):
            sums[output].append((weight, value))
    return [tape.total(pairs) for pairs in sums]


def seems_affine(shadows: Shadows, func: Any, args: Sequence[Any], kwargs: dict[str, Any]) -> bool:
    """Whether, on a line through its input-dependent arguments, its result moves in a line too."""

    def at(share: float) -> Tensor:
        def stand_in(tensor: Tensor) -> Tensor:
            if not shadows.depends(tensor):
                return tensor.double()
            waves = torch.arange(1.0, tensor.numel() + 1).view(tensor.shape).double()
            return waves.sin() + share * (5 * waves + tensor).cos()

        return _rerun(func, args, kwargs, stand_in).double()

    try:
        first, middle, last = map(at, (-9.3, 0.0, 9.3))
        return torch.allclose(first + last, 2 * middle) and not torch.allclose(first, last)
    except Exception:
        return False


def _rerun(
    func: Any,
    args: Sequence[Any],
    kwargs: dict[str, Any],
    stand_in: Callable[[Tensor], Tensor],
    fill: float | None = None,
) -> Tensor:
    """Run an operation in float64, with stand-ins for the tensors that hold its data."""

    def swapped(parameter: str, value: Any) -> Any:
        if isinstance(value, list | tuple):
            return [swapped(parameter, item) for item in value]
        if isinstance(value, Tensor):
            return value if parameter in SELECTORS else stand_in(value)
        return fill if parameter == "value" and fill is not None else value

    positional = map(swapped, describe(func).parameters, args)
    options = {key: swapped(key, value) for key, value in kwargs.items() if key != "dtype"}
    return next(tensors([func(*positional, **options)])).flatten()
