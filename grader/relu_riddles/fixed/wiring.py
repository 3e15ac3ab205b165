"""Build a graph. Equal nodes are made once, and what needs no input is worked out at once."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from fractions import Fraction

from relu_riddles.fixed import exact
from relu_riddles.fixed.operations import OPERATIONS, pairs
from relu_riddles.model.affine import Affine, Number
from relu_riddles.model.graph import Node
from relu_riddles.proof.effort import Undecided


class Wiring:
    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self.numbers: dict[int, Fraction] = {}  # the value of each "number"
        self._indices: dict[Node, int] = {}
        self.zero, self.one = self.number(0), self.number(1)

    def leaf(self, operation: str, detail: int | str) -> int:
        return self._index(Node(operation, (), detail))

    def number(self, value: Number) -> int:
        fraction = Fraction(value)
        index = self.leaf("number", str(fraction))
        self.numbers[index] = fraction
        return index

    def apply(self, operation: str, *reads: int) -> int:
        if operation == "dot":
            terms = [pair for pair in pairs(reads) if self.zero not in pair]
            reads = tuple(node for pair in terms for node in sorted(pair))
            if len(terms) == 1 and reads[0] == self.one:
                return reads[1]
        if operation == "max" and len(set(reads)) == 1:
            return reads[0]
        if operation == "pick" and self.numbers.get(reads[0]) in range(len(reads) - 1):
            return reads[1 + int(self.numbers[reads[0]])]
        if operation == "pick" and len(set(reads[1:])) == 1:
            return reads[1]
        if operation != "softmax" and all(node in self.numbers for node in reads):
            exact.forget_names()
            with suppress(Undecided):
                value = OPERATIONS[operation].exact(*(self.numbers[node] for node in reads))
                if isinstance(value, Fraction):
                    return self.number(value)
        return self._index(Node(operation, reads))

    def entry(self, softmax: int, position: int) -> int:
        scores, kept = zip(*pairs(self.nodes[softmax].reads), strict=True)
        if len(set(scores)) == 1 and set(kept) == {self.one}:
            return self.number(Fraction(1, len(scores)))
        return self._index(Node("entry", (softmax,), position))

    def sum(self, *terms: tuple[Number, int]) -> int:
        return self.apply(
            "dot", *(n for weight, node in terms for n in (self.number(weight), node))
        )

    def abs(self, node: int) -> int:
        return self.apply("max", node, self.sum((-1, node)))

    def affine(self, form: Affine) -> int:
        variables = ((i, self.leaf("input", i - 1) if i else self.one) for i in form.terms)
        return self.sum(*((form.coefficient(i), node) for i, node in variables))

    def copy(
        self, nodes: Sequence[Node], roots: Iterable[int], leaf: Callable[[Node], int]
    ) -> dict[int, int]:
        """Add what `roots` need, with `leaf` for each input and weight. Gives each node's copy."""
        copies: dict[int, int] = {}
        for index in needed(nodes, roots):
            operation, reads, detail = node = nodes[index]
            if operation == "number":
                copies[index] = self.number(Fraction(detail))
            elif operation == "entry":
                copies[index] = self.entry(copies[reads[0]], int(detail))
            elif reads:
                copies[index] = self.apply(operation, *(copies[read] for read in reads))
            else:
                copies[index] = leaf(node)
        return copies

    def _index(self, node: Node) -> int:
        if node not in self._indices:
            self._indices[node] = len(self.nodes)
            self.nodes.append(node)
        return self._indices[node]


def needed(nodes: Sequence[Node], roots: Iterable[int]) -> list[int]:
    """All nodes that lead to the roots, root by root, and each after those that it reads."""
    order: dict[int, None] = {}
    for root in roots:
        pending = [root]
        while pending:
            if missing := [read for read in nodes[pending[-1]].reads if read not in order]:
                pending += reversed(missing)
            else:
                order[pending.pop()] = None
    return list(order)
