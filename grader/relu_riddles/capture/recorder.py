"""Follow a forward pass, operation by operation, on the shadows of its tensors."""

from collections.abc import Iterable, Sequence
from typing import Any, NoReturn

import numpy as np
import torch
from torch import Tensor

from relu_riddles.capture import locations, operations, refusals, reruns, whole_numbers
from relu_riddles.capture.asides import in_aside
from relu_riddles.capture.overlaps import reads_own_result
from relu_riddles.capture.refusals import NotAllowed
from relu_riddles.capture.shadows import Shadows
from relu_riddles.capture.tape import Illegal, Tape, Value
from relu_riddles.capture.torch_private import (
    DispatchMode,
    TorchOperation,
    describe,
    is_lent,
    tensors,
    without_function_modes,
)
from relu_riddles.capture.typed_fractions import as_typed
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

    def __init__(self, tape: Tape, shadows: Shadows | None = None) -> None:
        super().__init__()
        self.tape, self.shadows = tape, shadows or Shadows()
        self.refusal: Refusal | None = None
        self.call = ""  # the torch function that the student's code is in
        self.dtypes: set[torch.dtype] = set()
        self.operations = self.widest = 0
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

    def _dispatch(self, func: Any, op: TorchOperation, args: Arguments, kwargs: Options) -> Any:
        arguments = [*args, *kwargs.values()]
        dependent = [tensor for tensor in tensors(arguments) if self.shadows.depends(tensor)]
        if op.random and op.name not in operations.RULES:
            refusal = self._refusal(refusals.is_random(self.call), op.name)
            if locations.is_inside("reset_parameters"):
                refusal = refusals.layer_made_in_forward()
            plain = not dependent or op.name.endswith("_like")
            return self._mark(func(*args, **kwargs), refusal, plain)
        if not dependent:
            return func(*args, **kwargs)
        if op.view or op.name in operations.VIEWS:
            return func(*args, **kwargs)
        if op.name in operations.SHAPE_ONLY:
            result = func(*args, **kwargs)
            if op.writes:
                self.shadows.write(result, [None])
            return result
        if op.name not in self._legal:
            with self:  # under inference_mode, composite operations arrive whole
                if (result := func.decompose(*args, **kwargs)) is not NotImplemented:
                    return result
        if op.writes:
            self.require_plain_write(func, args, kwargs)
        return self.follow(func, op, args, kwargs)

    def require_plain_write(self, func: Any, args: Arguments, kwargs: Options) -> None:
        """Stop at a write that the shadows could not follow."""
        target = next(tensors([kwargs.get("out"), *args]))
        if is_lent(target):
            self._stop(refusals.shared_with_numpy())
        if reads_own_result(func, args, kwargs):
            self._stop(refusals.overlapping_write())

    def follow(self, func: Any, op: TorchOperation, args: Arguments, kwargs: Options) -> Any:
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
            if op.name not in self._legal and reruns.seems_affine(
                self.shadows, func, before, inputs
            ):
                raise refusals.unsupported()
            self._require_legal(op, output, steered)
            if marked:
                raise marked.refusal
            self._note_size(output)
            if not moves:
                self._require_fitting_operands(op, named, output)
            elements = self._symbolic(func, op, before, inputs, moves)
            flat = elements.flat if isinstance(elements, np.ndarray) else elements
            values = (element for element in flat if isinstance(element, Value))
            whole_numbers.require_fit(self.tape, values, output.dtype, op.name)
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

    def _require_legal(self, op: TorchOperation, output: Tensor, steered: bool) -> None:
        if op.name not in self._legal:
            logic = self._steps and op.name.startswith(operations.LOGIC)
            raise refusals.uses_logic() if logic else refusals.no_such_unit()
        if steered and op.name not in operations.STEPS:
            advice = "To choose between two constants, write torch.where(z > 0, 1.0, 0.0)."
            raise NotAllowed("picks elements by a value that depends on the input", advice)
        if not output.is_floating_point() and not self._steps:
            raise refusals.cast_to(output.dtype)

    def _require_fitting_operands(self, op: TorchOperation, named: Options, output: Tensor) -> None:
        """torch first casts all operands to the type that it computes in."""
        given = (named.get(key) for key in op.operands if key not in reruns.SELECTORS)
        operands = [operand for operand in given if operand is not None]
        dtype = torch.result_type(*operands) if op.name in operations.COMPARISONS else output.dtype
        elements = (e for x in operands for e in np.asarray(self._elements(x), object).flat)
        whole_numbers.require_fit(self.tape, elements, dtype, op.name)

    def _symbolic(
        self, func: Any, op: TorchOperation, args: Arguments, kwargs: Options, moves: bool
    ) -> Any:
        if op.name == "view_copy" and isinstance(args[1], torch.dtype):
            raise refusals.reads_bits()
        if moves:
            return reruns.moved(self.shadows, func, args, kwargs)
        if rule := operations.RULES.get(op.name) or operations.STEPS.get(op.name):
            options = {key: self._elements(value) for key, value in kwargs.items()}
            return rule(self.tape, *map(self._elements, args), **options)
        if kwargs.get("reduce", "add") != "add":
            raise NotAllowed("is not affine")
        sources = sum(map(self.shadows.depends, tensors(args)))
        if sources > 1 and op.name in ("convolution", "linalg_cross", "addr"):
            raise refusals.multiplies(steps=False)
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
        for tensor in tensors([result]):
            if tensor.layout != torch.strided:
                self._stop(refusal)
            self.shadows.mark(tensor, Illegal(refusal, random, label))
        return result

    def _illegal(self, arguments: Iterable[Any]) -> Illegal | None:
        return next(filter(None, map(self.shadows.illegal, tensors(arguments))), None)

    def _elements(self, argument: Any) -> Any:
        if isinstance(argument, Tensor):
            return self.shadows.read(argument)
        typed = self.shadows.typed and isinstance(argument, float)
        return as_typed(argument, torch.float64) if typed else argument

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


def _accumulates(op: TorchOperation, named: Options) -> bool:
    return "reduce" in named or (op.name == "index_put" and bool(named.get("accumulate")))
