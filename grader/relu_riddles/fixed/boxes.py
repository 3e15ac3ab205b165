"""Decide one piece of a claim on real inputs: halve its box until the bounds settle each part."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import islice, product
from typing import Any

import numpy as np

from relu_riddles.common.errors import InputError
from relu_riddles.fixed.bounds import Bounds, Floats
from relu_riddles.fixed.filled import Filled
from relu_riddles.fixed.finite import Wrong
from relu_riddles.fixed.margins import Margins
from relu_riddles.fixed.plan import Plan
from relu_riddles.model.affine import Affine
from relu_riddles.model.claim import Piece, Point
from relu_riddles.model.domains import Part
from relu_riddles.model.targets import Cycle, Product
from relu_riddles.model.tolerance import Tolerance
from relu_riddles.proof.effort import Effort, Undecided

_MOST_BOXES = 2**17
_CORNERS, _CANDIDATES = 16, 4
_EFFORT_PER_BOX = 0.2  # for each input


class Boxes:
    def __init__(self, filled: Filled, tolerance: Tolerance, piece: Piece) -> None:
        ends = [(span.low, span.high) for span in piece.box]
        self._ends = [(low, high) for low, high in ends if low is not None and high is not None]
        if len(self._ends) < len(ends):
            raise InputError(
                "The domain is too large: give each span both its ends. Only an architecture of "
                "ReLUs and steps can be proved on numbers without end."
            )
        self._piece, self._part = piece, Part((len(piece.box),), ())
        self._wiring, self._margins = filled.wiring, Margins(filled.wiring, tolerance)
        self._place = self._margins.places(filled.output(self._part.shape))[piece.output]
        self._whole = np.array([span.whole for span in piece.box])
        margin = self._margins.node(self._place, self._target(), len(piece.box))
        walls = (self._wiring.affine(wall.form) for wall in piece.where)
        self._plan = Plan(self._wiring, [margin, *walls])

    def find_wrong(self, effort: Effort) -> Wrong | None:
        """A point that fails, or None as proof that none does. Raises Undecided."""
        corners = sorted(islice(product(*self._ends), _CORNERS), key=lambda p: sum(map(abs, p)))
        for corner in corners:
            if self._is_right(corner, effort) is False:
                return self._wrong(corner)
        if all(a == b for a, b in self._ends) and self._is_right(corners[0], effort):
            return None
        low = Bounds.of([low for low, _ in self._ends]).low[None]
        high = Bounds.of([high for _, high in self._ends]).high[None]
        widths = np.where([a == b for a, b in self._ends], np.inf, high - low)
        while len(low) <= _MOST_BOXES:
            effort.spend(_EFFORT_PER_BOX * low.size)
            is_open = ~self._sure(low, high, effort)[0]
            if not is_open.any():
                return None
            low, high = low[is_open], high[is_open]
            middle = np.where(self._whole, np.floor(low / 2 + high / 2), low / 2 + high / 2)
            for point in middle[self._sure(middle, middle, effort)[1]][:_CANDIDATES]:
                for short in _roundings(point):
                    if self._is_right(short, effort) is False:
                        return self._wrong(short)
            is_point = (low == high).all(axis=1)
            for point in (tuple(map(Fraction, row)) for row in low[is_point].tolist()):
                if (is_right := self._is_right(point, effort)) is None:
                    raise Undecided
                if not is_right:
                    return self._wrong(point)
            if is_point.all():
                return None
            low, high = self._halves(low[~is_point], middle[~is_point], high[~is_point], widths)
        raise Undecided

    def _halves(self, low: Floats, middle: Floats, high: Floats, widths: Floats) -> tuple[Any, Any]:
        """Cut each box across the input of which it has the largest share."""
        cut = np.arange(low.shape[1]) == np.argmax((high - low) / widths, axis=1)[:, None]
        after = np.where(self._whole, middle + 1, middle)
        if (
            cut & ((middle >= high) | (after <= low) | (self._whole & (after - middle != 1)))
        ).any():
            raise Undecided  # float64 has no number between the ends
        return np.vstack([low, np.where(cut, after, low)]), np.vstack(
            [np.where(cut, middle, high), high]
        )

    def _sure(self, low: Floats, high: Floats, effort: Effort) -> tuple[Any, Any]:
        """Which boxes surely hold no wrong point, and which surely hold nothing else."""
        inputs = dict(enumerate(map(Bounds, low.T, high.T)))
        margin, *walls = self._plan.bounds(inputs, effort)
        right, wrong = self._margins.sure(margin)
        for wall in walls:
            right, wrong = right | (wall.high < 0), wrong & (wall.low > 0)
        return np.broadcast_to(right, len(low)), np.broadcast_to(wrong, len(low))

    def _is_right(self, point: Point, effort: Effort) -> bool | None:
        if not self._piece.holds(point):
            return True
        return self._margins.is_right(self._place, self._piece.target.at(point), point, effort)

    def _wrong(self, point: Point) -> Wrong:
        return Wrong(self._part, point, self._piece.output, self._piece.target.at(point))

    def _target(self) -> int:
        wiring, target = self._wiring, self._piece.target
        if isinstance(target, Affine):
            return wiring.affine(target)
        if isinstance(target, Product):
            return wiring.apply("dot", *map(wiring.affine, target), wiring.one)
        if not isinstance(target, Cycle) or len(set(target.labels)) > 1:
            raise InputError(
                "The domain is too large: in this architecture, a remainder or a Cycle needs few "
                "enough integers to try them all."
            )
        self._margins.require_classes(self._place, target.labels)
        return wiring.number(target.labels[0])


def _roundings(point: Sequence[float]) -> Iterator[Point]:
    """The point with few digits first, and at last as it is."""
    exact = tuple(map(Fraction, point))
    yield from (tuple(round(x, digits) for x in exact) for digits in (0, 1, 2, 3, 4, 6, 9, 13))
    yield exact
