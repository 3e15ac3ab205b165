"""Evaluate some nodes of a graph: in floats, with bounds, or exactly."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from relu_riddles.fixed import exact
from relu_riddles.fixed.bounds import Bounds
from relu_riddles.fixed.exact import Exact
from relu_riddles.fixed.operations import OPERATIONS, pairs
from relu_riddles.fixed.wiring import Wiring, needed
from relu_riddles.model.affine import nearest_float
from relu_riddles.model.graph import Node
from relu_riddles.proof.effort import Effort, Undecided

Inputs = Mapping[Any, Any]  # by the `detail` of each input's node

_EFFORT_PER_CALL = 10  # of numpy, for each value that an operation reads
_ENTRIES_PER_EFFORT = 150
_EFFORT_PER_TERM = 20  # of a polynomial
_TO_SHOW = 1_000_000
_LONG_FRACTION = 512  # bits


class Plan:
    """The order in which the nodes that lead to `roots` are worked out, and dropped again."""

    def __init__(self, wiring: Wiring, roots: Sequence[int]) -> None:
        self.nodes, self.numbers, self.roots = wiring.nodes, wiring.numbers, roots
        self.order = needed(self.nodes, roots)

    @cached_property
    def _last_readers(self) -> dict[int, int]:
        last = {read: index for index in self.order for read in self.nodes[index].reads}
        return last | dict.fromkeys(self.roots, -1)

    def dropped_after(self, index: int) -> set[int]:
        return {read for read in self.nodes[index].reads if self._last_readers[read] == index}

    def run(self, compute: Callable[[int, Node, list[Any]], Any]) -> Iterator[Any]:
        """The value of each root, as soon as it is known."""
        values: dict[int, Any] = {}
        order = iter(self.order)
        for root in self.roots:
            while root not in values:
                node = self.nodes[index := next(order)]
                reads = [values[read] for read in node.reads]
                with np.errstate(all="ignore"):
                    is_entry = node.operation == "entry"
                    values[index] = (
                        reads[0][node.detail] if is_entry else compute(index, node, reads)
                    )
                for read in self.dropped_after(index):
                    del values[read]
            yield values[root]

    def floats(self, inputs: Inputs) -> list[Any]:
        def compute(index: int, node: Node, reads: list[Any]) -> Any:
            if reads:
                return OPERATIONS[node.operation].value(*reads)
            if node.operation == "number":
                return np.float64(nearest_float(self.numbers[index]))
            return np.asarray(inputs[node.detail], np.float64)

        return list(self.run(compute))

    def bounds(self, inputs: Inputs, effort: Effort) -> list[Bounds]:
        def compute(index: int, node: Node, reads: list[Any]) -> Any:
            if not reads:
                return inputs[node.detail] if node.operation == "input" else bounds_of(node)
            effort.spend(cost(node, max(read.low.size for read in reads)))
            return OPERATIONS[node.operation].bounds(*reads)

        return list(self.run(compute))

    def exactly(self, inputs: Inputs, effort: Effort) -> list[Exact]:
        def compute(index: int, node: Node, reads: list[Any]) -> Any:
            if not reads:
                return inputs[node.detail] if node.operation == "input" else self.numbers[index]
            effort.spend(_exact_cost(node, reads))
            return OPERATIONS[node.operation].exact(*reads)

        exact.forget_names()
        return list(self.run(compute))

    def nearly(self, point: Sequence[Fraction]) -> list[float]:
        """The roots at one input, rounded once for showing. If that is too hard, in floats."""
        try:
            return list(map(exact.nearly, self.exactly(dict(enumerate(point)), Effort(_TO_SHOW))))
        except Undecided:
            return list(map(float, self.floats(dict(enumerate(map(nearest_float, point))))))


@lru_cache(maxsize=4096)
def bounds_of(number: Node) -> Bounds:
    return Bounds.of([Fraction(number.detail)])[0]


def cost(node: Node, entries: int) -> float:
    """The effort of an operation's bounds, on arrays with so many entries."""
    if node.operation not in OPERATIONS:
        return 0
    each = _EFFORT_PER_CALL + entries / _ENTRIES_PER_EFFORT
    return OPERATIONS[node.operation].cost * len(node.reads) * each


def _exact_cost(node: Node, reads: list[Exact]) -> float:
    if node.operation in ("softmax", "sigmoid"):
        return _EFFORT_PER_TERM * sum(25 + 3 * exact.length(read) for read in reads)
    if all(type(read) is Fraction for read in reads):
        bits = max(read.denominator.bit_length() for read in reads if type(read) is Fraction)
        return (15 + len(reads)) * (1 + bits / _LONG_FRACTION) ** 2
    if node.operation == "dot":
        return _EFFORT_PER_TERM * sum(exact.length(a) * exact.length(b) for a, b in pairs(reads))
    return 3 * _EFFORT_PER_TERM * sum(map(exact.length, reads))
