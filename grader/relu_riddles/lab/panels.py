"""Lay the tensors of any architecture out as tables, for text, pictures and the explorer."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from math import prod
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from relu_riddles.model.check import Arguments
from relu_riddles.model.claim import Claim
from relu_riddles.model.domains import Sequences
from relu_riddles.model.graph import BlockKind, Graph, Node, NodeBlock
from relu_riddles.model.riddle import Riddle

Tensor = tuple[str, BlockKind, NDArray[Any]]

MASKED = -1e300  # the score of a position that cannot be looked at, or need not be
_SCORES = "scores before the softmax"


class Panel(NamedTuple):
    """A table. If it is `along` a sequence, it has a column for each token or call.

    If it is also `square`, so are its rows: each says where that token looks.
    """

    name: str
    kind: BlockKind
    cells: NDArray[Any]
    rows: list[str]
    along: bool
    square: bool = False


def with_scores(graph: Graph) -> Graph:
    """The same graph, which also shows the scores of each attention pattern."""
    nodes = [*graph.nodes, Node("number", (), str(MASKED))]

    def score(share: int) -> int:
        operation, reads, position = nodes[share]
        return nodes[reads[0]].reads[2 * int(position)] if operation == "entry" else len(nodes) - 1

    def shown(blocks: Iterable[NodeBlock]) -> Iterator[NodeBlock]:
        for block in blocks:
            if block.kind == "attention":
                name = block.name.removesuffix("attention") + _SCORES
                yield NodeBlock(name, "layer", block.shape, tuple(map(score, block.nodes)))
            yield block

    passes = [replace(own, shown=tuple(shown(own.shown))) for own in graph.passes]
    return replace(graph, nodes=nodes, passes=passes)


def headings(claim: Claim, given: Sequence[Any]) -> list[str]:
    """The tokens or the calls of an input. There are none if it is no sequence."""
    case = claim.cases[0]
    if isinstance(case.domain, Sequences):
        return [case.domain.names[token] for token in given]
    return [",".join(map(str, call)) for call in given] if case.machine else []


def output_name(riddle: Riddle, arguments: Arguments) -> str:
    names = riddle.output_names(arguments)
    return names[0] if len(names) == 1 else "output"


def panels(graph: Graph, tensors: Iterable[Tensor], length: int) -> list[Panel]:
    """`length` is that of the input, or 0 if it is no sequence. The cells may hold anything."""
    tables = (panel for tensor in tensors for panel in _tables(graph, tensor, length))
    result: list[Panel] = []
    for is_line, group in groupby(tables, _is_line):
        own = list(group)
        if is_line and len(own) > 1:  # they are best read one above the other
            cells = np.concatenate([panel.cells for panel in own])
            owner = own[0].name.rpartition(".")[0]
            owner *= all(f"{panel.name}.".startswith(f"{owner}.") for panel in own)
            names = [panel.name.removeprefix(f"{owner}.") for panel in own]
            own = [Panel(owner, own[0].kind, cells, names, along=True)]
        result += own
    return result


def main_ones(tensors: Sequence[Tensor]) -> Sequence[Tensor]:
    """Attention, gates and activations. Without any, the layers before the last: the output."""
    return [tensor for tensor in tensors if tensor[1] != "layer"] or tensors[:-1]


def _is_line(panel: Panel) -> bool:
    return panel.along and len(panel.cells) == 1 and not panel.square


def _tables(graph: Graph, tensor: Tensor, length: int) -> Iterator[Panel]:
    name, kind, cells = tensor
    is_pattern = kind == "attention" or name.endswith(_SCORES)
    if not is_pattern and length and _runs_along(graph, name, cells.size, length):
        yield Panel(name, kind, cells.reshape(length, -1).T, _numbered(cells.size // length), True)
        return
    stack = cells.reshape(-1, *np.atleast_2d(cells).shape[-2:])
    for position, table in enumerate(stack):
        along = is_pattern and table.shape == (length, length)
        title = f"{name}[{position}]" if len(stack) > 1 else name
        yield Panel(title, kind, table, _numbered(len(table)), along, square=along)


def _runs_along(graph: Graph, name: str, size: int, length: int) -> bool:
    """Whether a tensor's first axis is the position. At one length, that could be chance."""
    if graph.initial_state:
        return True
    longest = max(graph.passes, key=lambda own: own.shape)
    shapes = (block.shape for block in (*longest.shown, longest.output) if block.name == name)
    shape = next(shapes, ())
    return shape[:1] == longest.shape and prod(shape) * length == size * shape[0]


def _numbered(count: int) -> list[str]:
    return list(map(str, range(count))) if count > 1 else [""]
