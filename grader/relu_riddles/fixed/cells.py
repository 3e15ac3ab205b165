"""Decide a claim about a cell with gates, on sequences of every length.

Floats look for a sequence that fails, and exact arithmetic confirms it. A proof is a set of boxes
of states that no call can leave.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cache
from itertools import product
from math import prod
from typing import Any, NamedTuple

import numpy as np

from relu_riddles.common.errors import InputError
from relu_riddles.fixed import exact
from relu_riddles.fixed.bounds import Bounds, Floats
from relu_riddles.fixed.exact import Exact, Polynomial
from relu_riddles.fixed.filled import Filled
from relu_riddles.fixed.margins import Margins
from relu_riddles.fixed.plan import Plan, cost
from relu_riddles.model.automaton import Machine, Symbol
from relu_riddles.model.tolerance import Tolerance
from relu_riddles.proof.effort import Effort, Undecided

SHORT = 12  # calls for which many states are followed
_WIDE, _NARROW = 4096, 96  # states for one length. Past that, only some are followed.
_CONFIRMED = 4  # sequences that are tried exactly without failing
ROUGH, FINE = (6, 8), (10, 12, 14)  # from 0 to 1, and in each octave, there are 2**this steps
_OCTAVES, _TILE = 40, 4  # a box lies within a tile of 2**_TILE steps in each direction
_EFFORT_PER_BOX = 8  # for each number of the state


class Call(NamedTuple):
    """What one call gives: its outputs, whether each place is right, and the new state."""

    outputs: list[list[Exact]]
    right: list[bool | None]
    state: list[Exact]


class Cell:
    """A cell beside its automaton. The graph's inputs are the symbol, the state and the labels."""

    def __init__(self, filled: Filled, machine: Machine, tolerance: Tolerance) -> None:
        self.machine, self.start = machine, filled.graph.initial_state
        self._margins = margins = Margins(filled.wiring, tolerance)
        width = len(machine.symbols[0])
        call = filled.pass_for((width,))
        self.places = margins.places(call.output)
        moves = [move for row in machine.moves for move in row.values()]
        if len(moves[0].outputs) != len(self.places):
            raise InputError(
                f"The Automaton must give {len(self.places)} outputs, as the cell does."
            )
        margins.require_classes(self.places[0], [x for move in moves for x in move.outputs])
        first = width + len(self.start)
        nodes = [
            margins.node(place, filled.wiring.leaf("input", first + i), width)
            for i, place in enumerate(self.places)
        ]
        self._plan = Plan(filled.wiring, [*nodes, *call.state, *call.output.nodes])
        # A move's number is `state * len(symbols) + symbol`.
        self._following = np.array([move.state for move in moves])
        self._symbols = [
            Bounds.of(x) for x in zip(*machine.symbols * len(machine.moves), strict=True)
        ]
        self._labels = [Bounds.of(x) for x in zip(*(move.outputs for move in moves), strict=True)]

    def call(self, automaton: int, symbol: Symbol, state: Sequence[Exact], effort: Effort) -> Call:
        labels = self.machine.moves[automaton][symbol].outputs
        inputs = dict(enumerate([*map(Fraction, symbol), *state, *labels]))
        values = iter(self._plan.exactly(inputs, effort))
        right = [self._margins.passes(next(values), label) for label in labels]
        new_state = [next(values) for _ in state]
        return Call([[next(values) for _ in place] for place in self.places], right, new_state)

    def calls(self, sequence: Sequence[Symbol], effort: Effort) -> Iterator[Call]:
        automaton, state = 0, list[Exact](map(Fraction, self.start))
        for symbol in sequence:
            yield (call := self.call(automaton, symbol, state, effort))
            automaton = self.machine.moves[automaton][symbol].state
            state = [exact.between(*x.ends) if isinstance(x, Polynomial) else x for x in call.state]

    def failing_sequences(self, effort: Effort) -> Iterator[list[Symbol] | None]:
        """For each length in turn, a sequence that surely fails, or None if none is found."""
        automata, states, history = np.zeros(1, int), np.array([self.start], float), []
        symbols, tries = self.machine.symbols, _CONFIRMED
        while True:
            moves, before = self._moves(automata)
            effort.spend(sum(cost(self._plan.nodes[i], len(moves)) for i in self._plan.order) / 4)
            effort.spend(len(moves) * (1 + len(self.start)))
            given = self._inputs(moves, Bounds(states[before].T, states[before].T))
            values = self._plan.floats({i: x.low for i, x in given.items()})
            margins, states = self._split(_stacked(moves, values))
            margin, automata = margins.min(axis=0), self._following[moves]
            history.append((moves, before))
            for row in np.flatnonzero(self._margins.sure(Bounds(margin, margin))[1])[:tries]:
                sequence, tries = list[Symbol](), tries - 1
                for own_moves, own_before in reversed(history):
                    sequence.insert(0, symbols[own_moves[row] % len(symbols)])
                    row = own_before[row]
                for length, call in enumerate(self.calls(sequence, effort), 1):
                    if False in call.right:
                        yield sequence[:length]
            kept = _thinned(automata, states.T, margin, _WIDE if len(history) < SHORT else _NARROW)
            history[-1] = moves[kept], before[kept]
            automata, states = automata[kept], states.T[kept]
            yield None

    def is_proved(self, finenesses: Sequence[int], effort: Effort) -> bool:
        for fineness in finenesses:
            with suppress(Undecided):
                self._close(_edges(fineness), effort)
                return True
        return False

    def _close(self, edges: Floats, effort: Effort) -> None:
        """Grow boxes of states, one in each tile, until no call leads outside of them."""
        boxes: dict[tuple[int, ...], tuple[list[int], list[int]]] = {}
        automata, low, high = np.zeros(1, int), np.array([self.start]), np.array([self.start])
        while True:
            moves, before = self._moves(automata)
            given = self._inputs(moves, Bounds(low[before].T, high[before].T, _grain(low, high)))
            values = self._plan.bounds(given, effort)
            margins_low, low = self._split(_stacked(moves, [x.low for x in values]))
            margins_high, high = self._split(_stacked(moves, [x.high for x in values]))
            right, _ = self._margins.sure(Bounds(margins_low, margins_high))
            if not (right.all() and (low <= high).all()):
                raise Undecided
            firsts = np.searchsorted(edges, low.T, "right") - 1
            lasts = np.searchsorted(edges, high.T, "left")
            reached = np.unique(np.column_stack([self._following[moves], firsts, lasts]), axis=0)
            grown: dict[tuple[int, ...], None] = {}
            for automaton, *ends in reached.tolist():
                for tile, own in _by_tile(ends[: len(low)], ends[len(low) :], effort):
                    known = boxes.get(key := (automaton, *tile))
                    if (joined := _joined(known, own, tile) if known else own) != known:
                        boxes[key], grown[key] = joined, None
            if not grown:
                return
            automata = np.array([key[0] for key in grown])
            low, high = edges[np.array([boxes[key] for key in grown])].transpose(1, 0, 2)

    def _moves(self, automata: Any) -> tuple[Any, Any]:
        """Every move from these states of the automaton, and the row that each starts from."""
        count = len(self.machine.symbols)
        moves = (automata[:, None] * count + np.arange(count)).ravel()
        return moves, np.repeat(np.arange(len(automata)), count)

    def _inputs(self, moves: Any, state: Bounds) -> dict[int, Bounds]:
        symbols, labels = ([x[moves] for x in own] for own in (self._symbols, self._labels))
        return dict(enumerate([*symbols, *(state[i] for i in range(len(self.start))), *labels]))

    def _split(self, values: Any) -> tuple[Any, Any]:
        """The rows of the margins, and those of the new state."""
        first = len(self.places)
        return values[:first], values[first : first + len(self.start)]


def _stacked(moves: Any, values: list[Any]) -> Any:
    return np.array(np.broadcast_arrays(moves, *values)[1:])


def _grain(low: Floats, high: Floats) -> float:
    """States that are exactly known stay so, and ties at steps are decided."""
    grain = 2.0 ** -FINE[-1]
    return (
        grain
        if (low == high).all() and not np.modf(low / grain)[0].any() and np.isfinite(low).all()
        else 0
    )


def _thinned(automata: Any, states: Floats, margin: Floats, widest: int) -> Any:
    """The rows to go on from. Of too many, those at the edge are kept, as they fail soonest."""
    rows = np.sort(np.unique(np.column_stack([automata, states]), axis=0, return_index=True)[1])
    if len(rows) <= widest:
        return rows
    kept = [rows[:: len(rows) // 16]]
    for group in (rows[automata[rows] == automaton] for automaton in np.unique(automata)):
        order = np.argsort(np.column_stack([margin, states])[group], axis=0)
        kept.append(group[np.concatenate([order[:2], order[-2:]]).ravel()])
    return np.unique(np.concatenate(kept))


@cache
def _edges(fineness: int) -> Floats:
    """The numbers that the ends of a box are rounded outward to."""
    steps = np.arange(2**fineness) / 2**fineness
    octaves = np.outer(2.0 ** np.arange(_OCTAVES), 1 + steps).ravel()
    half = np.concatenate([steps, octaves, [np.inf]])
    beyond = np.full(2**_TILE // 2, np.inf)  # which puts whole numbers in the middle of a tile
    return np.concatenate([-beyond, -half[:0:-1], half, beyond])


def _by_tile(firsts: list[int], lasts: list[int], effort: Effort) -> Iterator[Any]:
    """Cut a box at the borders of the tiles. Gives each tile with its part of the box."""
    spans = [range(a >> _TILE, (b >> _TILE) + 1) for a, b in zip(firsts, lasts, strict=True)]
    effort.spend(prod(map(len, spans)) * len(spans) * _EFFORT_PER_BOX)
    for tile in product(*spans):
        low = [max(a, t << _TILE) for a, t in zip(firsts, tile, strict=True)]
        yield tile, (low, [min(b, (t + 1) << _TILE) for b, t in zip(lasts, tile, strict=True)])


def _joined(known: Any, new: Any, tile: Sequence[int]) -> Any:
    """A box that holds both. It at least doubles, or a state that creeps would take many rounds."""
    low, high = [], []
    for a, b, c, d, t in zip(*known, *new, tile, strict=True):
        low.append(a if a <= c else max(min(c, a - (b - a)), t << _TILE))
        high.append(b if b >= d else max(d, min(b + (b - a), ((t + 1) << _TILE) - 1)))
    return low, high
