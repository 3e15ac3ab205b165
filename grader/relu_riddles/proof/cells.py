"""Decide a claim about a cell, on sequences of every length.

The cell and the target's automaton read the same symbols, and the search visits the pairs of their
states breadth-first, in exact arithmetic. The first wrong output ends a shortest failing sequence.
If no new pair is left, all sequences are right. States that never repeat need an invariant.
"""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction
from typing import NamedTuple

from relu_riddles.model.affine import nearest_float
from relu_riddles.model.automaton import Machine, Symbol
from relu_riddles.model.claim import Point, Tolerance
from relu_riddles.proof.budget import StepBudget, Undecided
from relu_riddles.proof.provers.invariants import Induction
from relu_riddles.proof.scaled import ScaledCircuit, product_cost

_STEPS_PER_CALL, _STEPS_PER_NUMBER = 10, 6
_FIRST_PAIRS = 500  # so many are visited before invariants are tried
_WIDEST = 2000  # pairs for one length. Past it, only the outermost states are followed.


class _Pair(NamedTuple):
    """The two states, with the pair before them and the symbol that led here."""

    cell: Point
    automaton: int
    before: "_Pair | None" = None
    symbol: Symbol = ()


def find_miss(
    scaled: ScaledCircuit, machine: Machine, tolerance: Tolerance, budget: StepBudget
) -> list[Symbol] | None:
    """A failing sequence, or None as proof that there is none. Raises Undecided."""
    search, tried = _Search(scaled, machine, tolerance, budget), False
    while search.frontier:
        if len(search.seen) > _FIRST_PAIRS and not tried:
            tried = True
            with suppress(Undecided):
                visited = ((pair.automaton, pair.cell) for pair in search.seen.values())
                Induction(scaled, machine, tolerance, search.matters).prove(
                    visited, budget.part(1 / 3)
                )
                return None
        if sequence := search.advance():
            return sequence
    if search.thinned:
        raise Undecided
    return None


class _Search:
    def __init__(
        self, scaled: ScaledCircuit, machine: Machine, tolerance: Tolerance, budget: StepBudget
    ) -> None:
        self.scaled, self.machine, self.tolerance, self.budget = scaled, machine, tolerance, budget
        self.matters = _state_that_matters(scaled)
        self.frontier = [_Pair(tuple(map(Fraction, scaled.circuit.initial_state)), 0)]
        self.seen = {self._key(pair): pair for pair in self.frontier}
        self.thinned = False

    def advance(self) -> list[Symbol] | None:
        """Go on by one symbol, and return a sequence of that length that fails, if one does."""
        self.thinned |= len(self.frontier) > _WIDEST
        pairs = list(self._outermost()) if self.thinned else self.frontier
        self.frontier, outputs = [], self.scaled.circuit.outputs
        for pair in pairs:
            self.budget.spend(len(self.machine.symbols) * self._cost(pair.cell))
            for symbol, move in self.machine.moves[pair.automaton].items():
                heads = self.scaled.heads_at((*map(Fraction, symbol), *pair.cell))
                reached = _Pair(heads[outputs:], move.state, pair, symbol)
                wanted = zip(heads, move.outputs, strict=False)
                if not all(self.tolerance.accepts(got, target, symbol) for got, target in wanted):
                    return _sequence(reached)
                if (key := self._key(reached)) not in self.seen:
                    self.seen[key] = reached
                    self.frontier.append(reached)
        return None

    def _key(self, pair: _Pair) -> tuple[object, ...]:
        return pair.automaton, *(pair.cell[i].as_integer_ratio() for i in self.matters)

    def _cost(self, state: Point) -> float:
        bits = max((max(map(int.bit_length, x.as_integer_ratio())) for x in state), default=0)
        numbers = self.scaled.circuit.inputs + len(self.scaled.heads)
        arithmetic = self.scaled.steps * product_cost(bits, self.scaled.bits)
        return _STEPS_PER_CALL + arithmetic + numbers * _STEPS_PER_NUMBER * product_cost(bits, bits)

    def _outermost(self) -> Iterator[_Pair]:
        """The pairs whose state has drifted furthest, in each direction. They fail soonest."""
        groups: dict[int, list[_Pair]] = {}
        for pair in self.frontier:
            groups.setdefault(pair.automaton, []).append(pair)
        for group in groups.values():
            kept = set()
            for position in self.matters:
                values = [nearest_float(pair.cell[position]) for pair in group]
                order = sorted(
                    range(len(group)), key=lambda i: (values[i], group[i].cell[position])
                )
                kept |= {*order[:2], *order[-2:]}
            yield from (group[index] for index in sorted(kept or {0}))


def _state_that_matters(scaled: ScaledCircuit) -> list[int]:
    """The positions in the state that can reach an output, after any number of calls."""
    circuit = scaled.circuit
    first = circuit.first_neuron - len(circuit.initial_state)
    reached, pending = set[int](), list(circuit.heads[: circuit.outputs])
    while pending:
        for index in pending.pop().terms.keys() - reached:
            reached.add(index)
            if index >= circuit.first_neuron:
                pending.append(circuit.neuron(index).z)
            elif index >= first:
                pending.append(circuit.heads[circuit.outputs + index - first])
    return [index - first for index in sorted(reached) if first <= index < circuit.first_neuron]


def _sequence(pair: _Pair) -> list[Symbol]:
    symbols = []
    while pair.before is not None:
        symbols.append(pair.symbol)
        pair = pair.before
    return symbols[::-1]
