"""What each legal ATen operation does to symbolic values.

A rule takes the tape and the operation's own arguments, with tensors as arrays of elements.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction
from functools import partial, reduce
from itertools import chain, repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from relu_riddles.capture.refusals import NotAllowed, is_random, mixes_rows
from relu_riddles.capture.tape import Element, Tape, Value, reciprocal
from relu_riddles.model.neuron import Activation

Elements = NDArray[Any]
Rule = Callable[..., Any]

_MANY_SUMS = 48  # from here on, a product of matrices is worth the set-up of `Tape.layer`


def _each(rule: Callable[..., Element]) -> Rule:
    """Apply a rule for single elements elementwise, with broadcasting."""

    def apply(tape: Tape, *args: Any, **kwargs: Any) -> Any:
        if len({arg.shape for arg in args if isinstance(arg, np.ndarray)}) > 1:
            return np.frompyfunc(partial(rule, tape, **kwargs), len(args), 1)(*args)
        columns = [arg.flat if isinstance(arg, np.ndarray) else repeat(arg) for arg in args]
        return list(map(partial(rule, tape, **kwargs), *columns))

    return apply


def _add(tape: Tape, a: Element, b: Element, alpha: Element = 1) -> Element:
    return tape.total(((1, a), (alpha, b)))


def _sub(tape: Tape, a: Element, b: Element, alpha: float = 1) -> Element:
    return tape.total(((1, a), (-alpha, b)))


def _div(tape: Tape, a: Element, b: Element, rounding_mode: str | None = None) -> Element:
    if rounding_mode:
        raise NotAllowed("rounds a value that depends on the input")
    return tape.total(((reciprocal(b), a),))


def _pow(tape: Tape, base: Element, exponent: Element) -> Element:
    if exponent != 1:
        raise NotAllowed("is not affine")
    return base


def _clamp(
    tape: Tape, x: Element, min: Element | None = None, max: Element | None = None
) -> Element:
    raised = x if min is None else tape.extreme(x, min, 1)
    return raised if max is None else tape.extreme(raised, max, -1)


def _threshold(tape: Tape, x: Element, threshold: Element, value: Element) -> Element:
    if threshold != value:
        raise NotAllowed("jumps")
    return tape.extreme(x, value, 1)


def _compared(sign: int, activation: Activation) -> Rule:
    return _each(lambda tape, a, b: tape.step(tape.total([(sign, a), (-sign, b)]), activation))


def _heaviside(tape: Tape, x: Element, tie: Element) -> Element:
    if tie not in (0, 1):
        raise NotAllowed("gives neither 0 nor 1 at a tie", "Give it a tie value of 0 or 1.")
    return tape.step(x, Activation.AT_LEAST if tie else Activation.ABOVE)


def _chosen(tape: Tape, condition: Element, chosen: Element, other: Element) -> Element:
    if not isinstance(condition, Value):
        return chosen if condition else other
    if isinstance(chosen, Value) or isinstance(other, Value):
        raise NotAllowed(
            "chooses between values that depend on the input",
            "A step may only choose between two constants, as in torch.where(z > 0, 1.0, 0.0).",
        )
    if not tape.is_whole(condition, 0, 1):  # torch also takes bytes, and any but 0 as true
        raise NotAllowed(
            "has a condition that can be more than 1",
            "Give it a comparison, as in torch.where(z > 0, 1.0, 0.0).",
        )
    return tape.total([(_sub(tape, chosen, other), condition), (1, other)])


def _rrelu(
    tape: Tape,
    x: Element,
    _: Element,
    low: float = 1 / 8,
    high: float = 1 / 3,
    training: bool = False,
) -> Element:
    if training:
        raise is_random()
    return tape.kink(x, (low + high) / 2)


def _matmul(
    tape: Tape, a: Elements, b: Elements, bias: Any = 0, beta: Element = 1, alpha: Element = 1
) -> Any:
    """`beta * bias + alpha * (a @ b)`, for vectors, matrices and stacks of matrices."""
    if a.ndim == 3:
        stack = np.broadcast_to(bias, (len(a), a.shape[1], b.shape[2]))
        layers = zip(a, b, stack, strict=True)
        return [element for layer in layers for element in _matmul(tape, *layer, beta, alpha)]
    rows = np.atleast_2d(a).tolist()
    columns = np.atleast_2d(b.T).tolist()
    biases = np.empty(a.shape[:-1] + b.shape[1:], object)
    biases[...] = bias if beta != 0 else 0
    offsets = iter(biases.flat)
    if alpha != 1:
        rows = [[tape.total([(alpha, element)]) for element in row] for row in rows]
    if biases.size < _MANY_SUMS:
        sums = [zip(row, column, strict=True) for row in rows for column in columns]
        return [tape.total([*pairs, (beta, next(offsets))]) for pairs in sums]
    return [tape.total([(1, x), (beta, next(offsets))]) for x in _products(tape, rows, columns)]


def _products(tape: Tape, rows: list[list[Any]], columns: list[list[Any]]) -> Iterable[Element]:
    """Each row times each column. A layer's weights may stand on either side."""
    if all(map(_of_one_example, rows)) and all(map(_constant, columns)):
        return chain.from_iterable(tape.layer(row, columns) for row in rows)
    if all(map(_of_one_example, columns)) and all(map(_constant, rows)):
        return chain.from_iterable(zip(*(tape.layer(c, rows) for c in columns), strict=True))
    return (tape.total(zip(row, column, strict=True)) for row in rows for column in columns)


def _of_one_example(elements: list[Any]) -> bool:
    return set(map(type, elements)) == {Value} and len({value.row for value in elements}) == 1


def _constant(elements: list[Element]) -> bool:
    return Value not in map(type, elements)


def _addmm(tape: Tape, bias: Elements, a: Elements, b: Elements, **factors: Element) -> Any:
    return _matmul(tape, a, b, bias, **factors)


def _groups(x: Elements, dims: int | Sequence[int] | None) -> list[list[Element]]:
    """The elements that a reduction over `dims` takes together."""
    x = np.atleast_1d(x)
    axes = [dims] if isinstance(dims, int) else list(dims or range(x.ndim))
    moved = np.moveaxis(x, axes, range(-len(axes), 0))
    size = math.prod(moved.shape[-len(axes) :])
    groups: list[list[Element]] = moved.reshape(-1, size).tolist()
    return groups


def _sum(tape: Tape, x: Elements, dim: Any = None, *_: object, **__: object) -> Any:
    return [tape.total((1, element) for element in group) for group in _groups(x, dim)]


def _mean(tape: Tape, x: Elements, dim: Any = None, *_: object, **__: object) -> Any:
    groups = _groups(x, dim)
    share = Fraction(1, len(groups[0]))
    return [tape.total((share, element) for element in group) for group in groups]


def _extreme(sign: int) -> Rule:
    def apply(tape: Tape, x: Elements, dim: Any = None, *_: object) -> Any:
        def extreme(group: list[Element]) -> Element:
            constants_first = sorted(group, key=lambda element: isinstance(element, Value))
            return reduce(lambda a, b: tape.extreme(a, b, sign), constants_first)

        return list(map(extreme, _groups(x, dim)))

    return apply


def _cumsum(tape: Tape, x: Elements, dim: int, **_: object) -> Any:
    return np.frompyfunc(lambda a, b: _add(tape, a, b), 2, 1).accumulate(np.atleast_1d(x), axis=dim)


def _batch_norm(tape: Tape, x: Elements, *args: Any) -> Any:
    *statistics, training, _, eps = args
    if training:
        raise mixes_rows()

    def normalise(
        x: Element, gain: Element | None, shift: Element | None, mean: Element, var: Element
    ) -> Element:
        spread = math.sqrt(1 / reciprocal(_add(tape, var, eps)))
        unit = _div(tape, _sub(tape, x, mean), spread)
        return tape.total([(1 if gain is None else gain, unit), (1, shift or 0)])

    channels: Any = (s if s is None else s.reshape(-1, *[1] * (x.ndim - 2)) for s in statistics)
    return np.frompyfunc(normalise, 5, 1)(x, *channels)


RULES: dict[str, Rule] = {
    "add": _each(_add),
    "sub": _each(_sub),
    "rsub": _each(lambda tape, a, b, alpha=1: _sub(tape, b, a, alpha)),
    "neg": _each(lambda tape, x: tape.total(((-1, x),))),
    "mul": _each(lambda tape, a, b: tape.total(((a, b),))),
    "div": _each(_div),
    "pow": _each(_pow),
    "lerp": _each(lambda tape, a, b, share: tape.total([(_sub(tape, 1, share), a), (share, b)])),
    "addcmul": _each(lambda tape, x, a, b, value=1: _add(tape, x, tape.total([(a, b)]), value)),
    "addcdiv": _each(lambda tape, x, a, b, value=1: _add(tape, x, _div(tape, a, b), value)),
    "mm": _matmul,
    "bmm": _matmul,
    "mv": _matmul,
    "dot": _matmul,
    "vdot": _matmul,
    "addmm": _addmm,
    "addmv": _addmm,
    "baddbmm": _addmm,
    "sum": _sum,
    "nansum": _sum,
    "mean": _mean,
    "cumsum": _cumsum,
    "native_batch_norm": _batch_norm,
    "relu": _each(Tape.kink),
    "leaky_relu": _each(lambda tape, x, slope=0.01: tape.kink(x, slope)),
    "_prelu_kernel": _each(Tape.kink),
    "rrelu_with_noise": _each(_rrelu),
    "abs": _each(lambda tape, x: tape.kink(x, -1)),
    "maximum": _each(lambda tape, a, b: tape.extreme(a, b, 1)),
    "minimum": _each(lambda tape, a, b: tape.extreme(a, b, -1)),
    "max": _extreme(1),
    "min": _extreme(-1),
    "clamp": _each(_clamp),
    "hardtanh": _each(lambda tape, x, low=-1, high=1: _clamp(tape, x, low, high)),
    "hardsigmoid": _each(lambda tape, x: _div(tape, _clamp(tape, _add(tape, x, 3), 0, 6), 6)),
    "threshold": _each(_threshold),
    "sigmoid": _each(Tape.sigmoid),
}
_ALIASES = {
    "clamp_min": "maximum",
    "clamp_max": "minimum",
    "fmax": "maximum",
    "fmin": "minimum",
    "amax": "max",
    "amin": "min",
    "_sparse_addmm": "addmm",
}
RULES |= {alias: RULES[name] for alias, name in _ALIASES.items()}

# Only a riddle that allows steps has these. A choice is a move, unless a step makes it.
STEPS: dict[str, Rule] = {
    "gt": _compared(1, Activation.ABOVE),
    "ge": _compared(1, Activation.AT_LEAST),
    "lt": _compared(-1, Activation.ABOVE),
    "le": _compared(-1, Activation.AT_LEAST),
    "heaviside": _each(_heaviside),
    "where": _each(_chosen),
    "masked_fill": _each(lambda tape, x, mask, value: _chosen(tape, mask, value, x)),
}
COMPARISONS = ("gt", "ge", "lt", "le")
MAKE_A_LABEL = (*COMPARISONS, "round", "heaviside", "_to_copy")
KEEP_A_LABEL = ("_to_copy", "where", "mul")
LOGIC = ("bitwise_", "logical_", "all", "any")

# They only copy numbers about, so running them on serial numbers shows what went where.
MOVES = frozenset(
    """
    cat stack clone copy _to_copy index index_select gather take masked_select embedding flip roll
    rot90 repeat repeat_interleave tril triu diag_embed block_diag index_put index_copy scatter
    select_scatter slice_scatter diagonal_scatter masked_scatter masked_fill index_fill fill where
    constant_pad_nd reflection_pad1d replication_pad1d upsample_nearest1d im2col
    alias_copy permute_copy t_copy transpose_copy slice_copy select_copy view_copy expand_copy
    squeeze_copy unsqueeze_copy narrow_copy diagonal_copy
    """.split()  # noqa: SIM905
)

# Linear in their first argument. Running them on one input at a time shows their weights.
LINEAR = frozenset(
    """
    convolution avg_pool2d _adaptive_avg_pool2d upsample_linear1d trace linalg_cross addr
    index_add scatter_add
    """.split()  # noqa: SIM905
)

# They read their argument's shape and none of its values.
SHAPE_ONLY = frozenset(
    """
    zeros_like ones_like full_like empty_like zero is_same_size
    new_zeros new_ones new_full new_empty new_empty_strided
    """.split()  # noqa: SIM905
)

VIEWS = frozenset(["_unsafe_view", "unsafe_split", "unsafe_split_with_sizes", "lift_fresh"])

LEGAL = RULES.keys() | MOVES | LINEAR
