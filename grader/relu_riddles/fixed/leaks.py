"""Refute a cell whose memory leaks, though it may take a billion calls until that shows.

A gate is never exactly 1, so a number that is only held drifts. On a box of states, exact
arithmetic can show that each call moves one number of the state the same way, by at least some
amount, and keeps the others in the box. The state must then cross the box. Box by box, it is
followed to where the output is surely wrong.
"""

from collections.abc import Iterator
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from math import ceil
from typing import NamedTuple

from relu_riddles.fixed import exact
from relu_riddles.fixed.cells import Cell
from relu_riddles.model.automaton import Symbol
from relu_riddles.proof.effort import Effort, Undecided

_SETTLING = 3  # calls before the drift is measured
_MOST_BOXES, _OTHERS = 60, 3
_FIRST_WIDTH, _LEAST_WIDTH = Fraction(1, 16), Fraction(1, 2**18)
_DIGITS = 200  # after the point, in the ends of a box

_Range = tuple[Fraction, Fraction]
_Box = list[_Range]


class Leak(NamedTuple):
    """A sequence fails that has `start`, then `symbol` at most `repeats` times, and then `last`."""

    start: list[Symbol]
    symbol: Symbol
    repeats: int
    last: Symbol


class _Image(NamedTuple):
    is_wrong: bool
    box: _Box
    drifts: _Box


def find_leak(cell: Cell, effort: Effort) -> Leak | None:
    for start, automaton, symbol in _loops(cell):
        for position in reversed(range(len(cell.start))):  # an LSTM holds c, its last
            with suppress(Undecided):
                own = effort.part(2 / 3)
                *_, settled = cell.calls([*start, *[symbol] * _SETTLING], own)
                box = list(map(_range, settled.state))
                repeats, last = _Drift(cell, automaton, symbol, position, own).to_failure(box)
                return Leak(start, symbol, _SETTLING + repeats, last)
    return None


def _loops(cell: Cell) -> Iterator[tuple[list[Symbol], int, Symbol]]:
    """Each symbol that leaves the automaton where it is, with a shortest way there."""
    moves = cell.machine.moves
    ways = {move.state: [symbol] for symbol, move in reversed(moves[0].items()) if move.state}
    queue = list(ways)
    for automaton in queue:
        for symbol, move in moves[automaton].items():
            if move.state not in ways:
                ways[move.state] = [*ways[automaton], symbol]
                queue.append(move.state)
    for automaton, way in [*ways.items(), (0, [])]:
        loops = (symbol for symbol, move in moves[automaton].items() if move.state == automaton)
        yield from ((way, automaton, symbol) for symbol in loops)


class _Drift:
    def __init__(
        self, cell: Cell, automaton: int, symbol: Symbol, position: int, effort: Effort
    ) -> None:
        self.cell, self.automaton, self.symbol = cell, automaton, symbol
        self.position, self.effort = position, effort

    def to_failure(self, box: _Box) -> tuple[int, Symbol]:
        """A bound on the calls from the box to where some symbol goes wrong. Raises Undecided."""
        calls, width, growth = 0, _FIRST_WIDTH, 2
        for _ in range(_MOST_BOXES):
            is_wrong, box, drifts = self._image(box, self.symbol)
            calls += 1
            if is_wrong:
                return calls, self.symbol
            for other in [s for s in self.cell.machine.symbols if s != self.symbol][:_OTHERS]:
                if self._image(box, other).is_wrong:
                    return calls, other
            least, most = drifts[self.position]
            stride = width if least > 0 else -width
            if not least <= 0 <= most and (crossing := self._crossed(box, stride)):
                box, calls, width = crossing[0], calls + crossing[1], width * growth
                growth *= 2
            else:
                width, growth = width / (2 * growth), 2
            if width < _LEAST_WIDTH:
                break
        raise Undecided

    def _crossed(self, box: _Box, stride: Fraction) -> tuple[_Box, int] | None:
        """Where the states of the box are once they have come this far, and the calls to there."""
        here = self.position
        low, high = box[here]
        path = (low, high + stride) if stride > 0 else (low + stride, high)
        around = [*box[:here], path, *box[here + 1 :]]
        for _ in range(3):
            try:
                _, image, drifts = self._image(around, self.symbol)
            except Undecided:  # the box is so wide that its bounds overflow
                return None
            image[here] = path
            if all(a <= c and d <= b for (a, b), (c, d) in zip(around, image, strict=True)):
                break
            around = list(map(_roomy, around, image))
            around[here] = path
        else:
            return None
        least, most = drifts[here]
        if (slowest := least if stride > 0 else -most) <= 0:
            return None
        image[here] = (path[1], path[1] + most) if stride > 0 else (path[0] + least, path[0])
        return image, ceil((path[1] - path[0]) / slowest) + 1

    def _image(self, box: _Box, symbol: Symbol) -> _Image:
        state = [exact.between(exact.ends(low)[0], exact.ends(high)[1]) for low, high in box]
        call = self.cell.call(self.automaton, symbol, state, self.effort)
        drifts = list(map(_range, map(exact.difference, call.state, state)))
        return _Image(False in call.right, list(map(_range, call.state)), drifts)


def _roomy(first: _Range, second: _Range) -> _Range:
    low, high = min(first[0], second[0]), max(first[1], second[1])
    room = (high - low) / 8 if (low, high) != first else 0
    return low - room, high + room


def _range(x: exact.Exact) -> _Range:
    """The ends as fractions. One that is too near 0 to write out is moved outward."""
    low, high = exact.ends(x)
    tiny = Decimal(f"1e-{_DIGITS}")
    if max(low.copy_abs(), high.copy_abs()) > Decimal(f"1e{_DIGITS}"):
        raise Undecided
    if low.copy_abs() < tiny:
        low = Decimal(0) if low >= 0 else tiny.copy_negate()
    if high.copy_abs() < tiny:
        high = Decimal(0) if high <= 0 else tiny
    return Fraction(low), Fraction(high)
