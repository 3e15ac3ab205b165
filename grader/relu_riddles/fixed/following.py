"""Follow one input through an architecture: what each layer gives, and whether it is right."""

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from math import prod
from typing import Any, NamedTuple

import numpy as np

from relu_riddles.fixed.bounds import Floats
from relu_riddles.fixed.cells import Cell
from relu_riddles.fixed.filled import Filled
from relu_riddles.fixed.finite import positions
from relu_riddles.fixed.inputs import shape_of
from relu_riddles.fixed.margins import Margins, Place
from relu_riddles.fixed.plan import Plan
from relu_riddles.model.affine import Number
from relu_riddles.model.claim import Claim
from relu_riddles.model.domains import Shape, plainly
from relu_riddles.model.graph import BlockKind, Graph, Pass, Weights
from relu_riddles.proof.effort import Effort, Undecided
from relu_riddles.proof.exact import Miss

_EFFORT = 8_000_000


class Seen(NamedTuple):
    name: str
    kind: BlockKind
    values: Floats


class Followed(NamedTuple):
    """For a cell, each array has a first axis of time, and the lists run through all calls.

    A place is one output, or with WINS one row of classes. `expected` is None for a place that is
    not judged. `right` is None there too, and where it is too close to call.
    """

    blocks: list[Seen]
    outputs: Floats
    expected: list[Fraction | None]
    right: list[bool | None]


def follow(graph: Graph, weights: Weights, claim: Claim, given: Sequence[Any]) -> Followed:
    """`given` is tokens, the rows of a board, a point, or for a cell a list for each call."""
    stored = Filled(graph, weights)
    followed = _follow(stored, claim, given)
    if False in followed.right and (on_paper := stored.on_paper) is not stored:
        typed = _follow(on_paper, claim, given)
        return followed if False in typed.right else typed
    return followed


def expected_for(filled: Filled, claim: Claim, given: Sequence[Any]) -> list[Fraction | None]:
    """The labels that `follow` gives, without running the network."""
    rows = _rows(given)
    if machine := claim.cases[0].machine:
        return [x for labels in machine.run(_calls(rows)) for x in labels]
    numbers = list(map(plainly, rows.flat))
    output = filled.output(shape_of(claim, len(numbers)))
    return labels_at(claim, numbers, len(Margins(filled.wiring, claim.tolerance).places(output)))


def _rows(given: Sequence[Any]) -> Any:
    return np.array(given, dtype=object).reshape(len(given), -1)


def _calls(rows: Any) -> list[tuple[int, ...]]:
    return [tuple(map(int, call)) for call in rows]


def _follow(filled: Filled, claim: Claim, given: Sequence[Any]) -> Followed:
    rows, expected = _rows(given), expected_for(filled, claim, given)
    numbers = list(map(plainly, rows.flat))
    shape = shape_of(claim, len(numbers))
    if filled.graph.initial_state:
        *blocks, outputs = _over_time(filled, rows.astype(float))
    else:
        own = filled.pass_for(shape)
        *blocks, outputs = _seen(own, _values(_plan(filled, own), list(map(float, numbers))))
    if machine := claim.cases[0].machine:
        calls = _calls(rows)
        right: list[bool | None] = []
        with suppress(Undecided):
            for call in Cell(filled, machine, claim.tolerance).calls(calls, Effort(_EFFORT)):
                right += call.right
        right += [None] * (len(expected) - len(right))
    else:
        right = _judged(filled, claim, shape, numbers, expected)
    return Followed(blocks, outputs.values, expected, right)


def output_for(filled: Filled, given: Sequence[Any]) -> Floats:
    """The output in floats. The input's shape is found from the count of its numbers."""
    numbers = np.array(given, dtype=float)
    if filled.graph.initial_state:
        return _over_time(filled, numbers.reshape(len(given), -1))[-1].values
    shapes = (own.shape for own in filled.graph.passes if prod(own.shape) == numbers.size)
    own = filled.pass_for(next(shapes, numbers.shape))
    return _seen(own, _values(_plan(filled, own), list(numbers.flat)))[-1].values


def _plan(filled: Filled, own: Pass) -> Plan:
    nodes = [node for block in (*own.shown, own.output) for node in block.nodes] + [*own.state]
    return Plan(filled.wiring, nodes)


def _values(plan: Plan, numbers: list[float]) -> dict[int, float]:
    values = plan.floats(dict(enumerate(numbers)))
    return dict(zip(plan.roots, map(float, values), strict=True))


def _seen(own: Pass, values: dict[int, float]) -> list[Seen]:
    return [
        Seen(block.name, block.kind, np.reshape([values[n] for n in block.nodes], block.shape))
        for block in (*own.shown, own.output)
    ]


def _over_time(filled: Filled, calls: Floats) -> list[Seen]:
    own, state, seen = filled.pass_for(calls.shape[1:]), list(filled.graph.initial_state), []
    plan = _plan(filled, own)
    for call in calls:
        values = _values(plan, [*call, *state])
        state = [values[node] for node in own.state]
        seen.append(_seen(own, values))
    return [
        times[0]._replace(values=np.stack([time.values for time in times]))
        for times in zip(*seen, strict=True)
    ]


def _judged(
    filled: Filled, claim: Claim, shape: Shape, numbers: list[Any], expected: list[Fraction | None]
) -> list[bool | None]:
    margins, effort = Margins(filled.wiring, claim.tolerance), Effort(_EFFORT)
    places = margins.places(filled.output(shape))
    return [
        None if label is None else margins.is_right(place, label, numbers, effort)
        for place, label in zip(places, expected, strict=True)
    ]


def labels_at(claim: Claim, numbers: Sequence[Number], places: int) -> list[Fraction | None]:
    """The label of each place. A position of a sequence is judged by the sequence up to it."""
    found: dict[int, Fraction | None] = {}
    for case in claim.cases:
        if not case.function:
            own = case.labels_at(numbers) if len(case.box) == len(numbers) else ()
            found |= {position: x for position, x in enumerate(own) if x is not None}
            continue
        for part in case.function.domain.parts:
            start = numbers[: prod(part.shape)]
            reached, rest = divmod(places * len(start), len(numbers))
            if len(start) == prod(part.shape) and not rest and case.function.domain.holds(start):
                labels = case.function.labels(part, start)
                is_last = len(labels) * len(start) == reached
                if labels != (None,) and (len(start) == len(numbers) or is_last):
                    placed = zip(positions(part, labels, reached), labels, strict=True)
                    found |= {position: x for position, x in placed if x is not None}
    return [found.get(position) for position in range(places)]


def places_of(filled: Filled, claim: Claim, miss: Miss) -> list[Place]:
    """The places of the output that a miss is about. Of a cell, those of one call."""
    shape = shape_of(claim, len(miss.point))
    output = filled.pass_for(shape).output if miss.sequence else filled.output(shape)
    return Margins(filled.wiring, claim.tolerance).places(output)
