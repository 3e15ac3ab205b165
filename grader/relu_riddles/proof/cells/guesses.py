"""Run a cell in floats, to propose failing sequences."""

from collections.abc import Iterator
from itertools import chain, cycle, product
from math import log
from typing import Any

import numpy as np
from numpy.typing import NDArray

from relu_riddles.model.automaton import Symbol
from relu_riddles.model.circuit import Floats
from relu_riddles.proof.cells.pairs import Pairs
from relu_riddles.proof.effort import Effort

Indices = NDArray[np.integer[Any]]

_SHORT_SEQUENCES, _PATTERNS = 2**16, 16  # at most about so many of each are tried
_QUICK_CALLS, _LONG_CALLS = 128, 14_000
_EFFORT_PER_LAYER = 20


class Guesses:
    """Goes on from the `pairs` that have been visited, with their automaton as arrays."""

    def __init__(self, pairs: Pairs) -> None:
        machine, tolerance = pairs.machine, pairs.tolerance
        self.pairs, self.circuit = pairs, pairs.scaled.circuit
        self.symbols = machine.symbols
        self._inputs = np.array(self.symbols, float)
        rows = [[row[symbol] for symbol in self.symbols] for row in machine.moves]
        self._targets = np.array([[move.outputs for move in row] for row in rows], float)
        self._following = np.array([[move.state for move in row] for row in rows])
        self._allowed = np.array([[tolerance.at(symbol)] for symbol in self.symbols], float) + 1e-12

    def failing_sequences(self, long: bool, effort: Effort) -> Iterator[list[Symbol]]:
        """Try all short sequences, and short patterns that repeat, from each automaton state."""
        kinds, ways_in = len(self.symbols), self.pairs.ways_in
        if not long:
            length = self._longest(_SHORT_SEQUENCES)
            yield from self._first_failing(np.indices([kinds] * length).reshape(length, -1), effort)
        lengths = range(1, self._longest(_PATTERNS) + 1)
        patterns = [pattern for n in lengths for pattern in product(range(kinds), repeat=n)]
        calls = _LONG_CALLS if long else _QUICK_CALLS
        effort.spend(calls * len(patterns) * len(ways_in) / 20)
        starts = [list(map(self.symbols.index, way)) for way in ways_in]
        endless = (chain(start, cycle(pattern)) for start, pattern in product(starts, patterns))
        sequences = [np.fromiter(sequence, np.int16, calls) for sequence in endless]
        yield from self._first_failing(np.array(sequences).T, effort)

    def _first_failing(self, sequences: Indices, effort: Effort) -> Iterator[list[Symbol]]:
        """The start of the sequence that goes wrong first, if any does. Each is a column."""
        qs: Indices = np.zeros(sequences.shape[1], np.intp)
        states = np.tile(self.circuit.initial_state, (len(qs), 1))
        for length, symbols in enumerate(sequences, 1):
            wrong, qs, states = self.call(qs, symbols, states, effort)
            if wrong.any():
                yield [self.symbols[at] for at in sequences[:length, wrong.argmax()]]
                return

    def call(
        self, qs: Indices, symbols: Indices, states: Floats, effort: Effort
    ) -> tuple[NDArray[np.bool_], Indices, Floats]:
        """One call for each row: whether it is wrong, and the two new states."""
        circuit = self.circuit
        each = circuit.dense_size / 10_000 + (circuit.neuron_indices.stop + len(circuit.heads)) / 80
        effort.spend(_EFFORT_PER_LAYER * (len(circuit.layers) + 3) + len(qs) * each)
        inputs = np.concatenate([self._inputs[symbols], states], axis=1)
        heads = circuit.trace(inputs)[circuit.neuron_indices.stop :].T
        errors = abs(heads[:, : circuit.outputs] - self._targets[qs, symbols])
        wrong = (errors > self._allowed[symbols]).any(axis=1)
        return wrong, self._following[qs, symbols], heads[:, circuit.outputs :]

    def _longest(self, count: int) -> int:
        """The greatest length with at most `count` sequences, but at least 1."""
        return max(1, int(log(count + 1, max(2, len(self.symbols)))))
