"""Follow a forward pass, operation by operation, on the shadows of its tensors."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NoReturn

import numpy as np
import torch
from torch import Tensor

from relu_riddles.capture import operations, refusals, reruns
from relu_riddles.capture.asides import in_aside
from relu_riddles.capture.refusals import NotAllowed
from relu_riddles.capture.shadows import Shadows
from relu_riddles.capture.tape import Illegal, Tape
from relu_riddles.capture.torch_private import (
    DispatchMode,
    Operation,
    describe,
    without_function_modes,
)
from relu_riddles.model.blueprint import Unit
from relu_riddles.model.findings import Refusal
from relu_riddles.model.size import TooLarge, too_wide

_WIDEST = 64  # values in a row of one tensor, for each neuron that the limit allows

Arguments = Sequence[Any]
Options = dict[str, Any]


class Recorder(DispatchMode):
    """Follows each ATen operation. It keeps a `refusal`, so catching one changes nothing.

    The result of an illegal operation is only marked, as it may never reach the output. What would
    hand a value to Python is refused at once, because nothing can be followed from there.
    """

    def __init__(self, tape: Tape) -> None:
        super().__init__()
        self.tape, self.shadows = tape, Shadows()
        self.refusal: Refusal | None = None
        self.call = ""  # the torch function that the student's code is in
        self.dtypes: set[torch.dtype] = set()
        self.operations = self.widest = 0
        self._marked = False
        self._steps = Unit.STEPS in tape.blueprint.units
        self._legal = (
            operations.LEGAL | operations.STEPS.keys() if self._steps else operations.LEGAL
        )

    def __torch_dispatch__(
        self, func: Any, types: Any, args: Arguments = (), kwargs: Options | None = None
    ) -> Any:
        self.operations += 1
        # TorchScript gets here with the Guard still on, and it would refuse our own calls.
        with without_function_modes():
            return self._dispatch(func, describe(func), args, kwargs or {})

    def refuse(self, error: NotAllowed, name: str, arguments: Arguments) -> NoReturn:
        """Stop the forward pass. An illegal operation behind the arguments is the one to name."""
        earlier = self._illegal(arguments)
        self._stop(earlier.refusal if earlier else self._refusal(error, name))

    def _refusal(self, error: NotAllowed, name: str) -> Refusal:
        return error.refusal(name, self.call, self.tape.blueprint)

    def _stop(self, refusal: Refusal) -> NoReturn:
        if in_aside():
            raise refusal
        self.refusal = self.refusal or refusal
        raise self.refusal

    def _dispatch(self, func: Any, op: Operation, args: Arguments, kwargs: Options) -> Any:
        arguments = [*args, *kwargs.values()]
        dependent = [tensor for tensor in tensors(arguments) if self.shadows.depends(tensor)]
        if op.random and op.name not in operations.RULES:
            error, plain = refusals.is_random(), not dependent or op.name.endswith("_like")
            return self._mark(func(*args, **kwargs), self._refusal(error, op.name), plain)
        if not dependent:
            return func(*args, **kwargs)
        if op.view or op.name in operations.VIEWS:
            result = func(*args, **kwargs)
            if isinstance(result, Tensor) and result.dtype != dependent[0].dtype:
                self.refuse(NotAllowed("reads a value's bits as another type"), op.name, arguments)
            return result
        if op.name in operations.SHAPE_ONLY:
            result = func(*args, **kwargs)
            if op.writes:
                self.shadows.write(result, [None])
            return result
        if op.name not in self._legal:
            with self:  # under inference_mode, composite operations arrive whole
                if (result := func.decompose(*args, **kwargs)) is not NotImplemented:
                    return result
        return self._follow(func, op, args, kwargs)

    def _follow(self, func: Any, op: Operation, args: Arguments, kwargs: Options) -> Any:
        """Run an operation for real, and on the shadows of its arguments."""
        inputs = {key: value for key, value in kwargs.items() if key != "out"}
        before = [self._copy(arg) for arg in args] if op.writes else args
        named = dict(zip(op.parameters, before, strict=False)) | inputs
        # A move carries marks along, element by element. It needs to know only where they go.
        selectors = [named[key] for key in reruns.SELECTORS if key in named]
        steered = bool(selectors) and any(map(self.shadows.depends, tensors(selectors)))
        moves = op.name in operations.MOVES and not steered and not _accumulates(op, named)
        marked = None if moves else self._illegal(named.values())
        # The real operation comes first, so that torch words the errors about shapes and types.
        try:
            result = func(*args, **kwargs)
        except Exception:
            if culprit := self._illegal(named.values()):
                self._stop(culprit.refusal)
            raise
        output = result if isinstance(result, Tensor) else next(tensors([result]), None)
        if marked and op.name == "mul" and output is not None and self._noise_is_off(before):
            self.shadows.write(output, [None])
            return result
        if output is None:
            self.refuse(refusals.leaves_torch(), op.name, list(named.values()))
        try:
            self._require_legal(op, output, steered)
            if marked:
                raise marked.refusal
            self._note_size(output)
            elements = self._symbolic(func, op, before, inputs, moves)
            if not output.is_floating_point():
                self._require_whole(elements, op, output)
        except TooLarge as refusal:
            self._stop(refusal)
        except (NotAllowed, Refusal) as error:
            own = error if isinstance(error, Refusal) else self._refusal(error, op.name)
            culprit = self._illegal(named.values())
            if op.reveals:
                self._stop(culprit.refusal if culprit else own)
            if culprit:
                alone = sum(map(self.shadows.depends, tensors(named.values()))) == 1
                label = culprit.label and alone and op.name in operations.KEEP_A_LABEL
                return self._mark(result, culprit.refusal, label=label)
            label = op.name in operations.MAKE_A_LABEL and not self._steps
            return self._mark(result, own, label=label)
        self.shadows.write(output, self.tape.finish_operation(elements))
        if op.name in ("max", "min") and result is not output:
            indices = NotAllowed("uses the index of a maximum or a minimum, which is a comparison")
            self._mark(result[1], self._refusal(indices, op.name))
        return result

    def _require_legal(self, op: Operation, output: Tensor, steered: bool) -> None:
        if op.name not in self._legal:
            logic = self._steps and op.name.startswith(operations.LOGIC)
            raise refusals.uses_logic() if logic else refusals.no_such_unit()
        if steered and op.name not in operations.STEPS:
            advice = "To choose between two constants, write torch.where(z > 0, 1.0, 0.0)."
            raise NotAllowed("picks elements by a value that depends on the input", advice)
        if not output.is_floating_point() and (output.is_complex() or not self._steps):
            raise _cast(output)

    def _require_whole(self, elements: Any, op: Operation, output: Tensor) -> None:
        """Booleans and integers may hold only what they hold unchanged: whole sums of steps."""
        if output.dtype == torch.bool:
            low, high = 0, 1
        else:
            low, high = torch.iinfo(output.dtype).min, torch.iinfo(output.dtype).max
        flat = elements.flat if isinstance(elements, np.ndarray) else elements
        if not all(self.tape.is_whole(element, low, high) for element in flat):
            raise refusals.uses_logic() if high == 1 and op.name == "add" else _cast(output)

    def _symbolic(
        self, func: Any, op: Operation, args: Arguments, kwargs: Options, moves: bool
    ) -> Any:
        if moves:
            return reruns.moved(self.shadows, func, args, kwargs)
        if kwargs.get("dtype") is not None and not kwargs["dtype"].is_floating_point:
            # A sum casts each element first, and so would round it.
            self._require_whole(self._elements(args[0]), op, torch.empty(0, dtype=kwargs["dtype"]))
        if rule := operations.RULES.get(op.name) or operations.STEPS.get(op.name):
            options = {key: self._elements(value) for key, value in kwargs.items()}
            return rule(self.tape, *map(self._elements, args), **options)
        if kwargs.get("reduce", "add") != "add":
            raise NotAllowed("is not affine")
        sources = sum(map(self.shadows.depends, tensors(args)))
        if sources > 1 and op.name in ("convolution", "linalg_cross", "addr"):
            raise NotAllowed("multiplies two values that both depend on the input")
        return reruns.probed(self.tape, self.shadows, func, args, kwargs)

    def _noise_is_off(self, factors: Arguments) -> bool:
        """Whether these are random numbers and a plain 0, whose product is a constant."""
        zero, noise = sorted(factors, key=lambda factor: bool(self._illegal([factor])))
        if isinstance(zero, Tensor) and (self.shadows.depends(zero) or zero.any()):
            return False
        drawn = (isinstance(e, Illegal) and e.random for e in self.shadows.read(noise).flat)
        return (isinstance(zero, Tensor) or zero == 0) and all(drawn)

    def _mark(
        self, result: Any, refusal: Refusal, random: bool = False, label: bool = False
    ) -> Any:
        self._marked = True
        for tensor in tensors([result]):
            if tensor.layout != torch.strided:
                self._stop(refusal)
            self.shadows.write(tensor, [Illegal(refusal, random, label)])
        return result

    def _illegal(self, arguments: Iterable[Any]) -> Illegal | None:
        if not self._marked:
            return None
        return next(filter(None, map(self.shadows.illegal, tensors(arguments))), None)

    def _elements(self, argument: Any) -> Any:
        return self.shadows.read(argument) if isinstance(argument, Tensor) else argument

    def _copy(self, argument: Any) -> Any:
        if not isinstance(argument, Tensor):
            return argument
        copy = argument.clone()
        if self.shadows.depends(argument):
            self.shadows.write(copy, self.shadows.read(argument))
        return copy

    def _note_size(self, output: Tensor) -> None:
        width = output.numel() // len(self.tape.neurons)
        if width > _WIDEST * self.tape.limits.neurons:
            raise too_wide(width, self.tape.limits)
        self.widest = max(self.widest, width)
        if output.is_floating_point():
            self.dtypes.add(output.dtype)


def _cast(output: Tensor) -> NotAllowed:
    return NotAllowed(f"casts a value that depends on the input to {output.dtype}")


def tensors(arguments: Iterable[Any]) -> Iterator[Tensor]:
    """The tensors among the arguments, and in their lists."""
    for argument in arguments:
        if isinstance(argument, Tensor):
            yield argument
        elif isinstance(argument, list | tuple):
            yield from tensors(argument)


def _accumulates(op: Operation, named: Options) -> bool:
    return "reduce" in named or (op.name == "index_put" and bool(named.get("accumulate")))
