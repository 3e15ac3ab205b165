"""Decide a claim on every input of a finite domain.

Each node is worked out as a table over just the axes that it depends on. So the score between two
tokens has 16 entries, what a causal layer gives at one position serves all longer sequences, and a
cell of a convolution needs only the boards of its window. Nothing is assumed of the architecture:
the axes are read off the graph.
"""

from collections.abc import Iterator
from fractions import Fraction
from functools import cached_property
from itertools import accumulate
from math import prod
from typing import Any, NamedTuple

import numpy as np

from relu_riddles.common.errors import InputError
from relu_riddles.fixed.bounds import Bounds
from relu_riddles.fixed.filled import Filled
from relu_riddles.fixed.margins import Margins, Place
from relu_riddles.fixed.operations import OPERATIONS
from relu_riddles.fixed.plan import Plan, bounds_of, cost
from relu_riddles.model.affine import Number
from relu_riddles.model.claim import Claim
from relu_riddles.model.domains import Part
from relu_riddles.model.graph import Node
from relu_riddles.model.tables import MOST_ROWS, Labels, Tabulated, too_large
from relu_riddles.proof.effort import Effort, Undecided

Axes = tuple[int, ...]

_MOST_KEPT = 2**24  # entries at one time, of 16 bytes each
_TO_SHORTEN = 1 / 8  # of the effort, for doubtful inputs that are shorter than one that fails


class Wrong(NamedTuple):
    """An input, and the number and the label of a place that is wrong there."""

    part: Part
    numbers: tuple[Number, ...]
    position: int
    label: Fraction


class _Question(NamedTuple):
    """One place, on one part. `codes` chooses one of the `labels` for each of the part's calls."""

    part: Part
    position: int
    place: Place
    labels: list[Fraction | None]
    codes: Any
    margin: int


def positions(part: Part, labels: Labels, places: int) -> range:
    """The places that a target's labels are for."""
    if part.place is not None and len(labels) == 1 and places == prod(part.shape):
        return range(part.place, part.place + 1)
    if part.place is None and places in (len(labels), len(labels) * part.length):
        return range(places - len(labels), places)
    raise InputError(
        f"On an input of the shape {part.shape}, the target gives {len(labels):,} labels, but the "
        f"output has {places:,}. Give one for each, or those of the last position of a sequence."
    )


class Tables:
    def __init__(self, filled: Filled, claim: Claim, function: Tabulated) -> None:
        self._filled, self._claim, self._function = filled, claim, function
        self._domain, self._margins = function.domain, Margins(filled.wiring, claim.tolerance)
        self._sizes, self._columns = self._domain.sizes, self._domain.columns
        self._labels: dict[Node, _Question] = {}  # by the input that holds the label
        self._questions = [question for part in self._domain.parts for question in self._ask(part)]
        self._plan = Plan(filled.wiring, [question.margin for question in self._questions])

    def find_wrong(self, effort: Effort) -> Wrong | None:
        """The first input that fails, or None as proof that none does. Raises Undecided."""
        doubts, found = [], None
        for question, margin in zip(self._questions, self._bounds(effort), strict=True):
            right, wrong = self._margins.sure(margin)
            if (failing := self._judged(question, wrong)).any():
                found = next(self._inputs(question, failing))
                break
            if (doubtful := self._judged(question, ~right)).any():
                doubts.append((question, doubtful))
        close, settled = effort.part(_TO_SHORTEN if found else 1), True
        for question, doubtful in doubts:
            for doubt in self._inputs(question, doubtful):
                is_right = self._margins.is_right(question.place, doubt.label, doubt.numbers, close)
                if is_right is False:
                    return doubt
                settled &= bool(is_right)
                if not is_right and close.left < close.limit / 100:
                    break
        if not (found or settled):
            raise Undecided
        return found

    @property
    def are_small(self) -> bool:
        return max(self._entries.values(), default=0) <= MOST_ROWS

    def wrong_in_float32(self) -> Wrong | None:
        """The first input that fails if every result is rounded to float32."""

        def compute(index: int, node: Node, reads: list[Any]) -> Any:
            if not reads:
                return np.asarray(self._leaf(node).low, np.float32)
            shaped = zip(reads, self._shapes(index), strict=True)
            return OPERATIONS[node.operation].value(*(np.reshape(x, shape) for x, shape in shaped))

        for question, margin in zip(self._questions, self._plan.run(compute), strict=True):
            _, wrong = self._margins.sure(Bounds(margin, margin))
            if (failing := self._judged(question, wrong | np.isnan(margin))).any():
                return next(self._inputs(question, failing))
        return None

    def require_small(self, cap: float) -> None:
        """Raise an InputError if the tables would take too much work or memory."""
        nodes, entries = self._plan.nodes, self._entries
        if not self._questions:
            raise InputError("The target judges no output at all.")
        if not self.are_small:
            raise too_large(max(entries.values()))
        work = sum(cost(nodes[index], entries[index]) for index in entries)
        changes = (
            self._held(index) - sum(map(self._held, self._plan.dropped_after(index)))
            for index in self._plan.order
        )
        if max(accumulate(changes)) > _MOST_KEPT:
            raise InputError(
                f"The domain is too large: a proof would keep over {_MOST_KEPT:,} numbers at one "
                "time. Use shorter sequences, fewer values, or a narrower network."
            )
        if work > cap:
            raise InputError(
                f"The domain is too large: a proof would take {work:,.0f} steps, and `proof_steps` "
                f"leaves {cap:,.0f} for that. Use shorter sequences, fewer values, or a smaller "
                "network, or raise that limit."
            )

    def _held(self, index: int) -> int:
        node = self._plan.nodes[index]
        return self._entries[index] * (1 + len(node.reads) * (node.operation == "softmax"))

    def _ask(self, part: Part) -> Iterator[_Question]:
        answers, codes = self._function.table(part)
        places, wiring = self._margins.places(self._filled.output(part.shape)), self._filled.wiring
        rows = [
            dict(zip(positions(part, answer, len(places)), answer, strict=True))
            if answer != (None,)
            else {}
            for answer in answers
        ]
        table = np.reshape(np.array(codes), [self._sizes[axis] for axis in part.axes])
        for position in sorted(set().union(*rows)):
            labels = [row.get(position) for row in rows]
            if judged := [label for label in labels if label is not None]:
                self._claim.require_labels(judged)
                self._margins.require_classes(places[position], judged)
                label = wiring.leaf("input", f"label {len(wiring.nodes)}")
                margin = self._margins.node(places[position], label, prod(part.shape))
                question = _Question(part, position, places[position], labels, table, margin)
                self._labels[wiring.nodes[label]] = question
                yield question

    @cached_property
    def _axes(self) -> dict[int, Axes]:
        """The axes that each node depends on. One with a single value is none."""
        axes: dict[int, Axes] = {}
        for index in self._plan.order:
            node = self._plan.nodes[index]
            own = {axis for read in node.reads for axis in axes[read]}
            if node in self._labels:
                own = set(self._labels[node].part.axes)
            elif node.operation == "input":
                own = {self._columns[int(node.detail)].axis}
            axes[index] = tuple(sorted(axis for axis in own if self._sizes[axis] > 1))
        return axes

    @cached_property
    def _entries(self) -> dict[int, int]:
        return {i: prod(self._sizes[axis] for axis in axes) for i, axes in self._axes.items()}

    def _shape(self, own: Axes, axes: Axes) -> list[int]:
        return [self._sizes[axis] if axis in own else 1 for axis in axes]

    def _shapes(self, index: int) -> Iterator[list[int]]:
        """The shapes in which the tables that a node reads broadcast to its own."""
        axes = self._axes
        return (self._shape(axes[read], axes[index]) for read in self._plan.nodes[index].reads)

    def _leaf(self, node: Node) -> Bounds:
        if node in self._labels:
            question = self._labels[node]
            return Bounds.of([label or 0 for label in question.labels])[question.codes]
        if node.operation == "input":
            return Bounds.of(self._columns[int(node.detail)].values)
        return bounds_of(node)

    def _bounds(self, effort: Effort) -> Iterator[Bounds]:
        def compute(index: int, node: Node, reads: list[Bounds]) -> Any:
            if not reads:
                return self._leaf(node)
            if self._entries[index] > MOST_ROWS:
                raise Undecided
            effort.spend(cost(node, self._entries[index]))
            return OPERATIONS[node.operation].bounds(
                *map(Bounds.reshaped, reads, self._shapes(index))
            )

        return self._plan.run(compute)

    def _all_axes(self, question: _Question) -> Axes:
        own = {*question.part.axes, *self._axes[question.margin]}
        return tuple(sorted(axis for axis in own if self._sizes[axis] > 1))

    def _judged(self, question: _Question, chosen: Any) -> Any:
        """Those of the `chosen` entries of the margin's table that have a label."""
        axes = self._all_axes(question)
        has_label = np.array([label is not None for label in question.labels])[question.codes]
        return np.reshape(chosen, self._shape(self._axes[question.margin], axes)) & np.reshape(
            has_label, self._shape(question.part.axes, axes)
        )

    def _inputs(self, question: _Question, chosen: Any) -> Iterator[Wrong]:
        """The inputs of these entries, with those first that have the fewest values set."""
        part, axes, rows = question.part, self._all_axes(question), np.argwhere(chosen)
        for row in rows[np.argsort(np.count_nonzero(rows, axis=1), kind="stable")]:
            choices = dict(zip(axes, row.tolist(), strict=True))
            label = question.labels[question.codes[tuple(choices.get(a, 0) for a in part.axes)]]
            assert label is not None
            yield Wrong(part, self._domain.numbers(part, choices), question.position, label)
