"""An architecture as plain data: what its forward pass does to one example, number by number."""

from collections.abc import Mapping
from functools import cached_property
from hashlib import sha256
from typing import Literal, NamedTuple

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from relu_riddles.model.domains import Shape

Weights = dict[str, list[float]]  # the numbers of each tensor, row by row
BlockKind = Literal["layer", "attention", "gate", "activation", "output"]


class Node(NamedTuple):
    """One value, which an operation of `fixed/operations.py` makes from earlier nodes.

    An "input" and a "weight" have their position as `detail`, and a "number" its value: "1/3".
    """

    operation: str
    reads: tuple[int, ...] = ()
    detail: int | str = 0


class NodeBlock(Struct, frozen=True, array_like=True):
    """A tensor of one example, as its nodes, row by row."""

    name: str
    kind: BlockKind
    shape: Shape
    nodes: tuple[int, ...]

    def moved(self, copies: Mapping[int, int]) -> "NodeBlock":
        return replace(self, nodes=tuple(copies[node] for node in self.nodes))


class Pass(Struct, frozen=True):
    """The forward pass on inputs of one shape. `state` is a cell's new state."""

    shape: Shape
    output: NodeBlock
    state: tuple[int, ...] = ()
    shown: tuple[NodeBlock, ...] = ()

    def moved(self, copies: Mapping[int, int]) -> "Pass":
        """The same pass in a copy of its graph."""
        state = tuple(copies[node] for node in self.state)
        shown = tuple(block.moved(copies) for block in self.shown)
        return Pass(self.shape, self.output.moved(copies), state, shown)


class Graph(Struct, frozen=True, dict=True):
    """The passes share their nodes. A cell's state follows its inputs.

    The weights are counted through the `tensors`, in order. `constants` names the tensors that
    belong to the architecture, which a student cannot set.
    """

    tensors: dict[str, Shape]
    nodes: list[Node]
    passes: list[Pass]
    initial_state: tuple[float, ...] = ()
    constants: tuple[str, ...] = ()

    @cached_property
    def digest(self) -> bytes:
        return sha256(msgspec.json.encode(self)).digest()
