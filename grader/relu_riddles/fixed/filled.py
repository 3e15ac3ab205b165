"""An architecture with a student's numbers filled in."""

from fractions import Fraction
from functools import cached_property
from hashlib import sha256

import msgspec
import numpy as np
from numpy.typing import NDArray

from relu_riddles.common.errors import InputError
from relu_riddles.fixed.wiring import Wiring
from relu_riddles.model.claim import Claim
from relu_riddles.model.domains import Shape
from relu_riddles.model.graph import Graph, Node, NodeBlock, Pass, Weights
from relu_riddles.model.typed import simplest_fraction

_FLOAT32 = np.finfo(np.float32)


class Filled:
    """If it is `typed`, a number that is the float32 next to a small fraction is that fraction."""

    def __init__(self, graph: Graph, weights: Weights, typed: bool = False) -> None:
        self.graph, self.weights, self.typed = graph, weights, typed

    @cached_property
    def digest(self) -> bytes:
        return sha256(self.graph.digest + msgspec.json.encode([self.weights, self.typed])).digest()

    @property
    def arrays(self) -> dict[str, NDArray[np.float64]]:
        shapes = self.graph.tensors
        return {name: np.reshape(self.weights[name], shape) for name, shape in shapes.items()}

    @property
    def weight_count(self) -> int:
        """How many of its numbers are not 0."""
        return sum(x != 0 for numbers in self.weights.values() for x in numbers)

    def broken(self, claim: Claim) -> str:
        """The first of the claim's conditions on the weights that is not met, or ""."""
        unmet = (text for text, holds in claim.conditions.items() if not np.all(holds(self.arrays)))
        return next(unmet, "")

    @cached_property
    def numbers(self) -> list[Fraction]:
        stored = (x for name in self.graph.tensors for x in self.weights[name])
        return list(map(_as_typed if self.typed else Fraction, stored))

    @property
    def on_paper(self) -> "Filled":
        """A typed fraction counts as that fraction, if there are steps whose ties it may decide."""
        if not any(node.operation == "step" for node in self.graph.nodes):
            return self
        typed = Filled(self.graph, self.weights, typed=True)
        return self if typed.numbers == self.numbers else typed

    @property
    def wiring(self) -> Wiring:
        """The graph without weights. What a weight of 0 cuts off leads to no output."""
        return self._copied[0]

    def pass_for(self, shape: Shape) -> Pass:
        for own in self.graph.passes:
            if own.shape == shape:
                return own.moved(self._copied[1])
        raise InputError(f"No check of this riddle has inputs of the shape {shape}.")

    def output(self, shape: Shape) -> NodeBlock:
        """The output for an input of this shape. A cell is run along it, one token in each call."""
        if not self.graph.initial_state:
            return self.pass_for(shape).output
        wiring, call = self.wiring, self.pass_for((1,))
        state, outputs = list(map(wiring.number, self.graph.initial_state)), []
        for position in range(shape[0]):
            copies = self._called(call, [wiring.leaf("input", position), *state])
            state = [copies[node] for node in call.state]
            outputs += [copies[node] for node in call.output.nodes]
        return NodeBlock("output", "output", (shape[0], *call.output.shape), tuple(outputs))

    def _called(self, call: Pass, given: list[int]) -> dict[int, int]:
        roots = [*call.output.nodes, *call.state]
        return self.wiring.copy(self.wiring.nodes, roots, lambda node: given[int(node.detail)])

    @cached_property
    def _copied(self) -> tuple[Wiring, dict[int, int]]:
        wiring, nodes = Wiring(), self.graph.nodes

        def leaf(node: Node) -> int:
            if node.operation == "weight":
                return wiring.number(self.numbers[int(node.detail)])
            return wiring.leaf(node.operation, node.detail)

        return wiring, wiring.copy(nodes, range(len(nodes)), leaf)


def _as_typed(stored: float) -> Fraction:
    return Fraction(simplest_fraction(stored, float(_FLOAT32.eps), float(_FLOAT32.tiny)))
