"""A short cut for the usual forward pass: plain calls on floats, which keep the rows apart.

Then all rows are alike and nothing is written in place, so it is enough to follow one row, at the
level of the student's own calls. It refuses nothing: all else is left to the Recorder.
"""

from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from torch.overrides import TorchFunctionMode

from relu_riddles.capture.calling import Forward
from relu_riddles.capture.tape import Element, Tape, Value, reciprocal
from relu_riddles.capture.torch_private import tensors, was_written
from relu_riddles.model.affine import ONE
from relu_riddles.model.circuit import Circuit
from relu_riddles.model.settings import Limits

Row = list[Any]  # the values in one row of a tensor of the shape (batch,) or (batch, columns)

_BIAS = Value(0, ONE)


class _Unusual(BaseException):
    """Ends the pass. It is no Exception, so that a `print` or an `assert` does not swallow it."""


def follow_one_row(
    forward: Forward, batch: Tensor, limits: Limits
) -> tuple[Circuit, Tensor] | None:
    """The circuit and torch's own output for this batch, or None if the pass is not a usual one."""
    if forward.blueprint.cell:
        return None
    follower = _Follower(Tape(1, forward.inputs, forward.blueprint, limits), batch)
    try:
        with follower:
            returned = forward(batch)
        (output,) = forward.shaped(returned, len(batch))
        if follower.gave_up or any(was_written(tensor) for tensor, _ in follower.known.values()):
            return None
        return follower.tape.circuit([follower.row(output)]), output
    except (_Unusual, Exception):
        return None


class _Follower(TorchFunctionMode):
    def __init__(self, tape: Tape, batch: Tensor) -> None:
        super().__init__()
        self.tape, self.rows, self.dtype, self.gave_up = tape, len(batch), batch.dtype, False
        inputs = [tape.input(0, column) for column in range(tape.inputs)]
        self.known: dict[int, tuple[Tensor, Row]] = {id(batch): (batch, inputs)}

    def __torch_function__(
        self, func: Any, types: Any, args: Sequence[Any] = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        try:
            return self._follow(func, args, kwargs or {})
        except Exception:
            self.gave_up = True
            raise _Unusual from None

    def _follow(self, func: Any, args: Sequence[Any], kwargs: dict[str, Any]) -> Any:
        """Any error here, such as a call that has no rule or does not fit it, ends the pass."""
        if func in _DESCRIPTIONS:
            return func(*args, **kwargs)
        rule, result = _RULES[func], func(*args, **kwargs)
        given = args[0] if rule is _joined else args
        if self.known.keys().isdisjoint(map(id, given)):
            # What has a row for each example may have come from the input by a way unseen.
            _require(not kwargs and not any(self.rows in t.shape for t in tensors(args)))
            return result
        row, shape = rule(self, *args, **kwargs), result.shape
        is_in_order = shape == (self.rows, len(row)) or (shape == (self.rows,) and len(row) == 1)
        _require(is_in_order and result.dtype is self.dtype)
        self.known[id(result)] = result, row
        return result

    def row(self, tensor: Tensor) -> Row:
        return self.known[id(tensor)][1]

    def constants(self, tensor: Tensor) -> Any:
        _require(id(tensor) not in self.known)
        return tensor.tolist()

    def operand(self, value: Any, dimensions: int) -> Row:
        """What meets one row when `value` is broadcast to a result with these dimensions."""
        if not isinstance(value, Tensor):
            _require(type(value) in (int, float))
            return [value]
        if id(value) in self.known:
            _require(value.ndim == dimensions)
            return self.row(value)
        _require(value.ndim < dimensions or len(value) == 1)
        return list(value.flatten().tolist())


def _require(condition: bool) -> None:
    if not condition:
        raise ValueError


def _pairwise(rule: Callable[[Tape, Element, Element], Element]) -> Callable[..., Row]:
    def apply(follower: _Follower, a: Any, b: Any) -> Row:
        dimensions = max(getattr(a, "ndim", 0), getattr(b, "ndim", 0))
        left, right = follower.operand(a, dimensions), follower.operand(b, dimensions)
        if len(left) != len(right):
            left, right = (
                (left * len(right), right) if len(left) == 1 else (left, right * len(left))
            )
        return [rule(follower.tape, *pair) for pair in zip(left, right, strict=True)]

    return apply


def _each(rule: Callable[[Tape, Value], Element]) -> Callable[..., Row]:
    def apply(follower: _Follower, x: Tensor, inplace: bool = False) -> Row:
        _require(not inplace)
        return [rule(follower.tape, value) for value in follower.row(x)]

    return apply


def _linear(follower: _Follower, x: Tensor, weight: Tensor, bias: Tensor | None = None) -> Row:
    _require(x.ndim == weight.ndim == 2 and weight.shape[0] <= follower.tape.limits.neurons)
    lines = follower.constants(weight)
    biases = [0] * len(lines) if bias is None else follower.constants(bias)
    lines = [[*line, offset] for line, offset in zip(lines, biases, strict=True)]
    return follower.tape.layer([*follower.row(x), _BIAS], lines)


def _product(follower: _Follower, x: Tensor, weight: Tensor) -> Row:
    _require(id(weight) not in follower.known and weight.ndim <= 2)
    return _linear(follower, x, weight.reshape(len(weight), -1).T)


def _columns(follower: _Follower, x: Tensor, index: tuple[slice, int | slice]) -> Row:
    rows, columns = index
    _require(type(index) is tuple and rows == slice(None) and type(columns) in (int, slice))
    return follower.row(x)[columns] if isinstance(columns, slice) else [follower.row(x)[columns]]


def _joined(follower: _Follower, parts: Sequence[Tensor], dim: int) -> Row:
    _require(dim in (1, -1))
    return [value for part in parts for value in follower.row(part)]


def _sum(follower: _Follower, x: Tensor, dim: int, keepdim: bool = False) -> Row:
    _require(x.ndim == 2 and dim in (1, -1))
    return [follower.tape.total((1, value) for value in follower.row(x))]


def _same(follower: _Follower, x: Tensor, *sizes: int) -> Row:
    _require(all(type(size) is int for size in sizes))
    return follower.row(x)


_SPELLINGS: dict[str, Callable[..., Row]] = {
    "add __add__ __radd__": _pairwise(lambda tape, a, b: tape.total(((1, a), (1, b)))),
    "sub __sub__": _pairwise(lambda tape, a, b: tape.total(((1, a), (-1, b)))),
    "__rsub__": _pairwise(lambda tape, a, b: tape.total(((1, b), (-1, a)))),
    "mul __mul__ __rmul__": _pairwise(lambda tape, a, b: tape.total(((a, b),))),
    "div __truediv__": _pairwise(lambda tape, a, b: tape.total(((reciprocal(b), a),))),
    "neg __neg__": _each(lambda tape, x: tape.total(((-1, x),))),
    "relu": _each(Tape.kink),
    "abs __abs__": _each(lambda tape, x: tape.kink(x, -1)),
    "sigmoid": _each(Tape.sigmoid),
    "linear": _linear,
    "matmul __matmul__": _product,
    "__getitem__": _columns,
    "cat stack": _joined,
    "sum": _sum,
    "clone float squeeze unsqueeze view reshape flatten": _same,
}
_RULES = {
    getattr(home, name): rule
    for names, rule in _SPELLINGS.items()
    for name in names.split()
    for home in (torch, Tensor, functional)
    if callable(getattr(home, name, None))
}
_DESCRIPTIONS = {Tensor.__len__, Tensor.size, Tensor.dim}
_DESCRIPTIONS |= {getattr(Tensor, name).__get__ for name in ("shape", "ndim", "dtype", "device")}
