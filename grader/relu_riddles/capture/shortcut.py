"""A short cut for the usual forward pass: plain calls on floats, which keep the rows apart.

Then all rows are alike and nothing is written in place, so it is enough to follow one row, at the
level of the student's own calls. torch computes nothing here: each result is a stand-in of the
right shape, full of NaN, so a value that leaves it unseen spoils whatever is made of it.

It refuses nothing: all else is left to the Recorder. Even a pass that it cannot follow runs to its
end, as `forward` may be setting weights on its first call.
"""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional
from torch.overrides import TorchFunctionMode

from relu_riddles.capture.calling import Forward
from relu_riddles.capture.tape import Element, Tape, Value, reciprocal
from relu_riddles.capture.torch_private import is_autocasting, tensors, was_written
from relu_riddles.model.affine import ONE
from relu_riddles.model.circuit import Circuit
from relu_riddles.model.neuron import Activation
from relu_riddles.model.settings import Limits

Row = list[Any]  # the values in one row of a tensor of the shape (batch,) or (batch, columns)
Result = tuple[Row, int]  # and the tensor's number of dimensions

_BIAS = Value(0, ONE)
_ROWS = 7  # few layers are as wide as this
_MOST_ANSWERS = 10_000  # values that Python is given; a loop may be waiting for a NaN to get small


class Followed(NamedTuple):
    """A circuit, and whether `forward` could tell the size of the batch."""

    circuit: Circuit
    saw_size: bool


def follow_one_row(forward: Forward, dtype: torch.dtype, limits: Limits) -> Followed | None:
    """None if the pass is not a usual one."""
    if forward.blueprint.cell:
        return None
    tape = Tape(1, forward.inputs, forward.blueprint, limits)
    follower = _Follower(tape, dtype)
    batch = follower.stand_in([tape.input(0, column) for column in range(tape.inputs)], 2)
    try:
        with follower:
            returned = forward(batch)
        (output,) = forward.shaped(returned, _ROWS)
        if follower.gave_up or any(map(was_written, follower.blanks.values())):
            return None
        return Followed(tape.circuit([follower.row(output)]), follower.saw_size)
    except Exception:
        return None


class _Follower(TorchFunctionMode):
    def __init__(self, tape: Tape, dtype: torch.dtype) -> None:
        super().__init__()
        self.tape, self.dtype = tape, dtype
        self.gave_up, self.saw_size, self._answers = False, False, 0
        self.known: dict[int, tuple[Row, int, Tensor]] = {}  # by the `id` of the stand-in
        self.blanks: dict[tuple[int, int], Tensor] = {}

    def __torch_function__(
        self, func: Any, types: Any, args: Sequence[Any] = (), kwargs: dict[str, Any] | None = None
    ) -> Any:
        kwargs = kwargs or {}
        if not self.gave_up:
            try:
                rule = _RULES.get(func)
                if rule and (id(args[0]) in self.known or self._has_stand_in(args)):
                    return self.stand_in(*rule(self, func, *args, **kwargs))
                self.saw_size |= func in _DESCRIPTIONS
                if func in _DESCRIPTIONS or _is_on_constants(func, args, kwargs):
                    return func(*args, **kwargs)
            except Exception:  # the call does not fit its rule
                pass
        self.gave_up, result = True, func(*args, **kwargs)
        self._answers += func not in _DESCRIPTIONS and not isinstance(result, Tensor | None)
        _require(self._answers <= _MOST_ANSWERS)
        return result

    def _has_stand_in(self, args: Sequence[Any]) -> bool:
        return not self.known.keys().isdisjoint(map(id, tensors(args)))

    def stand_in(self, row: Row, dimensions: int) -> Tensor:
        if (key := (len(row), dimensions)) not in self.blanks:
            shape = (_ROWS, len(row))[:dimensions]
            self.blanks[key] = torch.full(shape, math.nan, dtype=self.dtype)
        tensor = self.blanks[key].detach()
        self.known[id(tensor)] = row, dimensions, tensor
        return tensor

    def row(self, tensor: Tensor) -> Row:
        return self.known[id(tensor)][0]

    def table_row(self, tensor: Tensor) -> Row:
        row, dimensions, _ = self.known[id(tensor)]
        _require(dimensions == 2)
        return row

    def constants(self, tensor: Tensor) -> Any:
        _require(id(tensor) not in self.known and tensor.dtype in (self.dtype, torch.int64))
        return tensor.tolist()

    def operands(self, a: Any, b: Any) -> tuple[Row, Row, int]:
        """What meets in one row when the two are broadcast, and the result's dimensions."""
        dimensions = max(getattr(a, "ndim", 0), getattr(b, "ndim", 0))
        left, right = self._operand(a, dimensions), self._operand(b, dimensions)
        if len(left) == len(right):
            return left, right, dimensions
        if len(left) == 1:
            return left * len(right), right, dimensions
        return left, right * len(left), dimensions

    def _operand(self, value: Any, dimensions: int) -> Row:
        if type(value) in (int, float):
            return [value]
        if known := self.known.get(id(value)):
            _require(known[1] == dimensions)
            return known[0]
        _require(value.ndim < dimensions or len(value) == 1)  # it is the same for all rows
        return list(self.constants(value.flatten()))


def _require(condition: object) -> None:
    if not condition:
        raise ValueError


def _is_on_constants(func: Any, args: Sequence[Any], kwargs: dict[str, Any]) -> bool:
    is_known = (func in _RULES or func in _CONSTANTS) and kwargs.keys() <= {"dtype", "device"}
    # What has a row for each example may have come from the input by a way unseen.
    return is_known and not any(_ROWS in tensor.shape for tensor in tensors(args))


def _pairwise(join: Callable[[Tape, Element, Element], Element]) -> Callable[..., Result]:
    def rule(follower: _Follower, _: Any, a: Any, b: Any) -> Result:
        left, right, dimensions = follower.operands(a, b)
        return [join(follower.tape, x, y) for x, y in zip(left, right, strict=True)], dimensions

    return rule


def _each(change: Callable[[Tape, Value], object]) -> Callable[..., Result]:
    def rule(follower: _Follower, _: Any, x: Tensor, inplace: bool = False) -> Result:
        _require(not inplace)
        row, dimensions, _ = follower.known[id(x)]
        return [change(follower.tape, value) for value in row], dimensions

    return rule


def _linear(
    follower: _Follower, _: Any, x: Tensor, weight: Tensor, bias: Tensor | None = None
) -> Result:
    _require(weight.ndim == 2 and weight.shape[0] <= follower.tape.limits.neurons)
    _require(not is_autocasting())  # torch would round the weights first
    lines = follower.constants(weight)
    biases = [0] * len(lines) if bias is None else follower.constants(bias)
    for line, offset in zip(lines, biases, strict=True):
        line.append(offset)
    return follower.tape.layer([*follower.table_row(x), _BIAS], lines), 2


def _product(follower: _Follower, func: Any, x: Tensor, weight: Tensor) -> Result:
    _require(id(weight) not in follower.known and weight.ndim <= 2)
    row, _ = _linear(follower, func, x, weight.reshape(len(weight), -1).T)
    return row, weight.ndim


def _columns(follower: _Follower, _: Any, x: Tensor, index: tuple[slice, int | slice]) -> Result:
    (rows, columns), row = index, follower.table_row(x)
    _require(type(index) is tuple and rows == slice(None) and type(columns) in (int, slice))
    return (row[columns], 2) if isinstance(columns, slice) else ([row[columns]], 1)


def _joined(follower: _Follower, func: Any, parts: Sequence[Tensor], dim: int) -> Result:
    wanted = 2 if func is torch.cat else 1
    _require(dim in (1, -1) and all(part.ndim == wanted for part in parts))
    return [value for part in parts for value in follower.row(part)], 2


def _sum(follower: _Follower, _: Any, x: Tensor, dim: int, keepdim: bool = False) -> Result:
    _require(dim in (1, -1))
    return [follower.tape.total((1, value) for value in follower.table_row(x))], 1 + keepdim


def _same(follower: _Follower, func: Any, x: Tensor, *sizes: int) -> Result:
    _require(all(type(size) is int for size in sizes))
    row, result = follower.row(x), func(x, *sizes)
    _require(result.shape in ((_ROWS, len(row)), (_ROWS,)) and result.dtype is follower.dtype)
    return row, result.ndim


def _readers(attributes: str) -> list[Any]:
    return [getattr(Tensor, name).__get__ for name in attributes.split()]


_SPELLINGS: dict[str, Callable[..., Result]] = {
    "add __add__ __radd__": _pairwise(lambda tape, a, b: tape.total(((1, a), (1, b)))),
    "sub __sub__": _pairwise(lambda tape, a, b: tape.total(((1, a), (-1, b)))),
    "__rsub__": _pairwise(lambda tape, a, b: tape.total(((-1, a), (1, b)))),
    "mul __mul__ __rmul__": _pairwise(lambda tape, a, b: tape.total(((a, b),))),
    "div __truediv__": _pairwise(lambda tape, a, b: tape.total(((reciprocal(b), a),))),
    "neg __neg__": _each(lambda tape, x: tape.total(((-1, x),))),
    "relu": _each(Tape.kink),
    "abs __abs__": _each(lambda tape, x: tape.kink(x, -1)),
    "sigmoid": _each(partial(Tape.neuron, activation=Activation.SIGMOID)),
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
# These have no rule, but may be used to make or to turn a weight.
_CONSTANTS = {torch.tensor, Tensor.t, *_readers("T")}
_DESCRIPTIONS = {Tensor.__len__, Tensor.size, Tensor.dim, *_readers("shape ndim dtype device")}
