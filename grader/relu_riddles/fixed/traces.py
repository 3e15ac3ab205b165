"""The graph of a riddle's architecture, traced once and kept beside its definition.

So only `riddles verify --write` needs torch for it. A kept graph is used only if it was made from
the same text of the definition. Otherwise the architecture is traced again.
"""

from contextlib import suppress
from hashlib import sha256
from math import prod
from pathlib import Path

import msgspec
from msgspec import Struct

from relu_riddles.common.errors import InputError
from relu_riddles.model.claim import Span, integers
from relu_riddles.model.domains import Sequences, Shape
from relu_riddles.model.graph import Graph
from relu_riddles.model.riddle import Riddle

_VERSION = 1  # count up whenever a kept graph would now be traced otherwise

_graphs: dict[int, tuple[Riddle, Graph]] = {}  # by the `id` of the riddle


class _Kept(Struct, frozen=True):
    version: int
    definition: str  # its digest
    graph: Graph


def graph_of(riddle: Riddle) -> Graph:
    """Raises an InputError that says why an architecture cannot be traced."""
    if id(riddle) not in _graphs:
        _graphs[id(riddle)] = riddle, kept_graph(riddle) or traced(riddle)
    return _graphs[id(riddle)][1]


def kept_graph(riddle: Riddle) -> Graph | None:
    if definition := riddle.definition:
        with suppress(OSError, msgspec.DecodeError):
            kept = msgspec.json.decode(definition.with_suffix(".json").read_bytes(), type=_Kept)
            if (kept.version, kept.definition) == (_VERSION, _digest(definition)):
                return kept.graph
    return None


def to_keep(definition: Path, graph: Graph) -> bytes:
    """The content of the file that lies beside the definition, with the suffix .json."""
    return msgspec.json.encode(_Kept(_VERSION, _digest(definition), graph)) + b"\n"


def traced(riddle: Riddle) -> Graph:
    from relu_riddles.fixed.tracing import Untraceable, trace

    cases = [case for claim in riddle.claims for case in claim.cases]
    inputs: dict[Shape, list[Span]] = {}
    for case in cases:
        shapes = [part.shape for part in case.domain.parts] if case.domain else [(len(case.box),)]
        for shape in [(1,)] if riddle.is_cell and not case.machine else shapes:
            spans = case.box[: prod(shape)]
            inputs[shape] = list(map(_wider, inputs.get(shape, spans), spans))
    tokens = any(isinstance(case.domain, Sequences) for case in cases) and not riddle.is_cell
    try:
        return trace(riddle.architecture, dict(inputs), riddle.is_cell, tokens)
    except Untraceable as why:
        raise InputError(f"The architecture cannot be judged: {why}.") from None


def _wider(first: Span, second: Span) -> Span:
    """Whole spans are joined. Otherwise any span of reals will do to draw samples from."""
    if not (first.whole and second.whole):
        return second if first.whole else first
    ends = [span.integers[end] for span in (first, second) for end in (0, -1)]
    return integers(min(ends), max(ends))


def _digest(definition: Path) -> str:
    return sha256(definition.read_text("utf-8-sig", "replace").encode()).hexdigest()
