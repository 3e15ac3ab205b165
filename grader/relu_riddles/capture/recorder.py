"""Follow a forward pass, operation by operation, on the shadows of its tensors."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NoReturn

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
        self._stop(earlier.refusal if earlier else error.refusal(name, self.call))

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
            return self._mark(func(*args, **kwargs), error.refusal(op.name, self.call), plain)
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
        if op.name not in operations.LEGAL:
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
        moves = op.name in operations.MOVES and not _accumulates(op, named)
        marked = self._illegal(v for k, v in named.items() if not moves or k in reruns.SELECTORS)
        # The real operation comes first, so that torch words the errors about shapes and types.
        try:
            result = func(*args, **kwargs)
        except Exception:
            if culprit := self._illegal(named.values()):
                self._stop(culprit.refusal)
            raise
        output = next(tensors([result]), None)
        if marked and op.name == "mul" and output is not None and self._noise_is_off(before):
            self.shadows.write(output, [None])
            return result
        if output is None:
            self.refuse(refusals.leaves_torch(), op.name, list(named.values()))
        try:
            if op.name not in operations.LEGAL:
                raise NotAllowed(
                    "acts on the input, and is neither affine nor an allowed activation"
                )
            if not output.is_floating_point():
                raise NotAllowed(f"casts a value that depends on the input to {output.dtype}")
            if marked:
                raise marked.refusal
            self._note_size(output)
            elements = self._symbolic(func, op, before, inputs, moves)
        except TooLarge as refusal:
            self._stop(refusal)
        except (NotAllowed, Refusal) as error:
            own = error if isinstance(error, Refusal) else error.refusal(op.name, self.call)
            culprit = self._illegal(named.values())
            if op.reveals:
                self._stop(culprit.refusal if culprit else own)
            return self._mark(result, culprit.refusal if culprit else own)
        self.shadows.write(output, self.tape.finish_operation(elements))
        if op.name in ("max", "min") and result is not output:
            indices = NotAllowed("uses the index of a maximum or a minimum, which is a comparison")
            self._mark(result[1], indices.refusal(op.name, self.call))
        return result

    def _symbolic(
        self, func: Any, op: Operation, args: Arguments, kwargs: Options, moves: bool
    ) -> Any:
        if op.name in operations.RULES:
            options = {key: self._elements(value) for key, value in kwargs.items()}
            return operations.RULES[op.name](self.tape, *map(self._elements, args), **options)
        if moves:
            return reruns.moved(self.shadows, func, args, kwargs)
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

    def _mark(self, result: Any, refusal: Refusal, random: bool = False) -> Any:
        self._marked = True
        for tensor in tensors([result]):
            if tensor.layout != torch.strided:
                self._stop(refusal)
            self.shadows.write(tensor, [Illegal(refusal, random)])
        return result

    def _illegal(self, arguments: Iterable[Any]) -> Illegal | None:
        found = map(self.shadows.illegal, tensors(arguments)) if self._marked else ()
        return next(filter(None, found), None)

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
        self.dtypes.add(output.dtype)


def tensors(arguments: Iterable[Any]) -> Iterator[Tensor]:
    """The tensors among the arguments, and in their lists."""
    for argument in arguments:
        if isinstance(argument, Tensor):
            yield argument
        elif isinstance(argument, list | tuple):
            yield from tensors(argument)


def _accumulates(op: Operation, named: Options) -> bool:
    return "reduce" in named or (op.name == "index_put" and bool(named.get("accumulate")))
