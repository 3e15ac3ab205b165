"""What each of torch's operations does, written for numpy arrays of `TracedValue`.

A rule has the name and the arguments of its operation in `torch.ops.aten`.
"""

from collections.abc import Callable, Sequence
from functools import reduce
from math import prod
from operator import mul
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from relu_riddles.fixed.values import TracedValue, Unbounded

# Operations that only move numbers, and the positions of the arguments that hold them.
MOVES: dict[str, tuple[int, ...]] = {
    **dict.fromkeys(
        """clone cat stack flip roll repeat index index_select gather im2col tril triu diag_embed
        reflection_pad1d reflection_pad2d replication_pad1d replication_pad2d upsample_nearest1d
        upsample_nearest2d pixel_shuffle""".split(),  # noqa: SIM905
        (0,),
    ),
    **dict.fromkeys(["slice_scatter", "select_scatter"], (0, 1)),
    "constant_pad_nd": (0, 2),
}


def _each(function: Callable[..., TracedValue]) -> Callable[..., Any]:
    def rule(*arrays: Any) -> Any:
        return np.asarray(np.frompyfunc(function, len(arrays), 1)(*arrays), dtype=object)

    return rule


def _unary(operation: str) -> Callable[..., Any]:
    return _each(lambda x: x.apply(operation))


_step, _sigmoid, _sqrt, _reciprocal = map(_unary, ("step", "sigmoid", "sqrt", "reciprocal"))
_maximum = _each(lambda x, y: x.apply("max", y))
_where = _each(TracedValue.where)
settled = _each(TracedValue.settled)


def _minimum(x: Any, y: Any) -> Any:
    return -_maximum(-x, -y)


def truth(x: Any) -> Any:
    return _step(x) + _step(-x)


def _clamp(x: Any, min: Any = None, max: Any = None) -> Any:
    x = x if min is None else _maximum(x, min)
    return x if max is None else _minimum(x, max)


def _power(x: Any, exponent: Any) -> Any:
    if not isinstance(x, np.ndarray) or isinstance(exponent, np.ndarray) or 2 * exponent % 1:
        raise Unbounded("a power whose exponent is not a fixed whole or half number")
    if exponent < 0:
        return _reciprocal(_power(x, -exponent))
    return reduce(mul, [x] * int(exponent) + ([_sqrt(x)] if exponent % 1 else []), x * 0 + 1)


def _axes(x: Any, dim: int | Sequence[int] | None) -> tuple[int, ...]:
    return (dim,) if isinstance(dim, int) else tuple(dim or range(x.ndim))


def _sum(x: Any, dim: Any = None, keepdim: bool = False, dtype: Any = None) -> Any:
    return settled(x.sum(_axes(x, dim), keepdims=keepdim))


def _mean(x: Any, dim: Any = None, keepdim: bool = False, dtype: Any = None) -> Any:
    return settled(_sum(x, dim, keepdim) / prod(x.shape[axis] for axis in _axes(x, dim)))


def _variance(x: Any, dim: Any = None, correction: Any = None, keepdim: bool = False) -> Any:
    centred, count = x - _mean(x, dim, True), prod(x.shape[axis] for axis in _axes(x, dim))
    return _sum(centred * centred, dim, keepdim) / (
        count - (1 if correction is None else correction)
    )


def _largest(x: Any, dim: Any = None, keepdim: bool = False) -> Any:
    axes = _axes(x, dim)
    moved = np.moveaxis(x, axes, range(len(axes)))
    rows = moved.reshape(-1, *moved.shape[len(axes) :]).T
    return _along_last(rows, lambda row: [_largest_of(row)])[..., 0].T


def _largest_of(row: Sequence[TracedValue]) -> TracedValue:
    first, *others = (value for value in row if value.kept != value.wiring.zero)
    return first.apply("max", *others)


def _along_last(x: Any, function: Callable[[list[TracedValue]], list[TracedValue]]) -> Any:
    rows = [function(list(row)) for row in x.reshape(-1, x.shape[-1])]
    return np.array(rows, dtype=object).reshape(*x.shape[:-1], -1)


def _softmax(x: Any, dim: int, dtype: Any = None) -> Any:
    return np.moveaxis(_along_last(np.moveaxis(x, dim, -1), _shares), -1, dim)


def _shares(row: list[TracedValue]) -> list[TracedValue]:
    """Scores that are always masked are left out, so a position never reads those after it."""
    wiring = row[0].wiring
    live = [position for position, value in enumerate(row) if value.kept != wiring.zero]
    if not live:
        raise Unbounded("a softmax whose scores are all masked")
    softmax = wiring.apply("softmax", *(n for i in live for n in (row[i].score, row[i].kept)))
    shares = {position: wiring.entry(softmax, k) for k, position in enumerate(live)}
    return [
        TracedValue.of(wiring, shares.get(position, wiring.zero)) for position in range(len(row))
    ]


def attention_pattern(q: Any, k: Any, is_causal: bool, mask: Any, scale: float | None) -> Any:
    scores = settled(q @ k.swapaxes(-1, -2)) * (q.shape[-1] ** -0.5 if scale is None else scale)
    if is_causal:
        scores = scores + np.triu(np.full(scores.shape[-2:], -np.inf), 1)
    return _softmax(scores if mask is None else scores + mask, -1)


def _layer_norm(x: Any, shape: Sequence[int], weight: Any, bias: Any, eps: float) -> Any:
    axes = range(-len(shape), 0)
    scale = _reciprocal(_sqrt(_variance(x, axes, 0, True) + eps))
    normal = (x - _mean(x, axes, True)) * scale
    return (normal if weight is None else normal * weight) + (0 if bias is None else bias)


def looked_up(table: Any, indices: Any, *_: object) -> Any:
    indices = indices.reshape(*indices.shape, *[1] * (table.ndim - 1))
    picked = np.empty(np.broadcast_shapes(indices.shape, table.shape[1:]), dtype=object)
    rows = np.broadcast_to(np.moveaxis(table, 0, -1), (*picked.shape, len(table)))
    for place, index in np.ndenumerate(np.broadcast_to(indices, picked.shape)):
        picked[place] = index.apply("pick", *rows[place])
    return picked


def _windows(x: Any, size: Any, stride: Any, padding: Any, dilation: Any, fill: float) -> Any:
    """The windows over the last axes. Each window is flat, along a new last axis."""
    size, stride, padding, dilation = np.broadcast_arrays(size, stride or size, padding, dilation)
    widths = [(0, 0)] * (x.ndim - len(size)) + [(p, p) for p in padding]
    padded = np.pad(x, widths, constant_values=x.flat[0].like(fill))
    spans = tuple((size - 1) * dilation + 1)
    windows: Any = sliding_window_view(padded, spans, tuple(range(-len(size), 0)))
    chosen = windows[(..., *(slice(None, None, k) for k in (*stride, *dilation)))]
    return chosen.reshape(*chosen.shape[: x.ndim], -1)


def _convolution(x: Any, weight: Any, bias: Any, *settings: Any) -> Any:
    stride, padding, dilation, transposed, _, groups = settings
    if transposed:
        raise Unbounded("a transposed convolution")
    windows = np.moveaxis(_windows(x, weight.shape[2:], stride, padding, dilation, 0), 1, -2)
    maps = [
        seen.reshape(*seen.shape[:-2], -1) @ own.reshape(len(own), -1).T
        for seen, own in zip(np.split(windows, groups, -2), np.split(weight, groups), strict=True)
    ]
    return np.moveaxis(np.concatenate(maps, -1) + (0 if bias is None else bias), -1, 1)


def _max_pool(x: Any, size: Any, stride: Any = (), padding: Any = 0, dilation: Any = 1) -> Any:
    return _largest(_windows(x, np.resize(size, 2), stride, padding, dilation, -np.inf), -1)


def _average_pool(x: Any, size: Any, stride: Any = (), padding: Any = 0) -> Any:
    return _mean(_windows(x, np.resize(size, 2), stride, padding, 1, 0), -1)


def _adaptive(pool: Callable[..., Any]) -> Callable[..., Any]:
    def rule(x: Any, cells: Sequence[int]) -> Any:
        size, rest = np.divmod(x.shape[-2:], cells)
        if rest.any():
            raise Unbounded("adaptive pooling with windows that overlap")
        return pool(x, size)

    return rule


def _add_product(x: Any, a: Any, b: Any, beta: float = 1, alpha: float = 1) -> Any:
    return (a @ b if alpha == 1 else a @ b * alpha) + (x if beta == 1 else x * beta)


def _leaky_relu(x: Any, slope: Any = 0.01) -> Any:
    return _maximum(x, 0) - _maximum(-x, 0) * slope


def _max(x: Any, dim: Any = None, keepdim: bool = False) -> Any:
    return _maximum(x, dim) if isinstance(dim, np.ndarray) else _largest(x, dim)


RULES: dict[str, Callable[..., Any]] = {
    "add": lambda x, y, alpha=1: x + (y if alpha == 1 else y * alpha),
    "sub": lambda x, y, alpha=1: x - y * alpha,
    "rsub": lambda x, y, alpha=1: -x * alpha + y,
    "neg": lambda x: -x,
    "mul": mul,
    "div": lambda x, y: x / y,
    "pow": _power,
    "sqrt": _sqrt,
    "rsqrt": lambda x: _reciprocal(_sqrt(x)),
    "reciprocal": _reciprocal,
    **dict.fromkeys(["mm", "bmm", "mv", "dot"], lambda a, b: a @ b),
    **dict.fromkeys(["addmm", "baddbmm", "addmv"], _add_product),
    "sum": _sum,
    "mean": _mean,
    "var": _variance,
    "std": lambda x, *rest, **named: _sqrt(_variance(x, *rest, **named)),
    "cumsum": lambda x, dim, dtype=None: x.cumsum(dim),
    "prod": lambda x, dim=None, keepdim=False: x.prod(_axes(x, dim)),
    "fill": lambda x, value: x * 0 + value,
    "zero": lambda x: x * 0,
    "relu": lambda x: _maximum(x, 0),
    "leaky_relu": _leaky_relu,
    "abs": lambda x: _maximum(x, -x),
    "clamp": _clamp,
    "clamp_min": _maximum,
    "clamp_max": _minimum,
    "hardtanh": lambda x, low=-1, high=1: _clamp(x, low, high),
    "maximum": _maximum,
    "minimum": _minimum,
    "amax": _largest,
    "amin": lambda x, dim=None, keepdim=False: -_largest(-x, dim),
    "max": _max,
    "min": lambda x, dim=None, keepdim=False: -_max(-x, -dim if np.ndim(dim) else dim),
    "sigmoid": _sigmoid,
    "tanh": lambda x: _sigmoid(x * 2) * 2 - 1,
    "silu": lambda x: x * _sigmoid(x),
    "gt": lambda x, y: _step(x - y),
    "lt": lambda x, y: _step(-x + y),
    "ge": lambda x, y: 1 - _step(-x + y),
    "le": lambda x, y: 1 - _step(x - y),
    "ne": lambda x, y: truth(x - y),
    "eq": lambda x, y: 1 - truth(x - y),
    "sign": lambda x: _step(x) - _step(-x),
    "heaviside": lambda x, tie: _step(x) + (1 - truth(x)) * tie,
    "where": _where,
    "masked_fill": lambda x, mask, value: _where(mask, value, x),
    **dict.fromkeys(["_softmax", "_safe_softmax"], _softmax),
    "native_layer_norm": _layer_norm,
    "embedding": looked_up,
    "convolution": _convolution,
    "max_pool2d_with_indices": _max_pool,
    "avg_pool2d": _average_pool,
    "adaptive_max_pool2d": _adaptive(_max_pool),
    "_adaptive_avg_pool2d": _adaptive(_average_pool),
}
# For tensors of booleans. A "logical_" operation counts as "bitwise_".
LOGIC: dict[str, Callable[..., Any]] = {
    "bitwise_not": lambda x: 1 - x,
    "bitwise_and": lambda x, y: _step(x + y - 1),
    "bitwise_or": lambda x, y: _step(x + y),
    "bitwise_xor": lambda x, y: truth(x - y),
    "any": lambda x, dim=None, keepdim=False: _step(_sum(x, dim)),
    "all": lambda x, dim=None, keepdim=False: 1 - _step(_sum(1 - x, dim)),
}
