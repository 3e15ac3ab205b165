"""Visit the pairs of a cell's state and its automaton's, breadth-first and in exact arithmetic.

The first wrong output ends a shortest failing sequence. If no new pair is left, all are right.
"""

from collections.abc import Iterator
from fractions import Fraction
from math import inf
from typing import NamedTuple

from relu_riddles.model.affine import nearest_float
from relu_riddles.model.automaton import Machine, Symbol
from relu_riddles.model.claim import Point
from relu_riddles.model.tolerance import Tolerance
from relu_riddles.proof.effort import Effort
from relu_riddles.proof.exact import Miss, confirmed, miss_along
from relu_riddles.proof.scaled import ScaledCircuit, product_cost

_EFFORT_PER_CALL, _EFFORT_PER_NUMBER = 10, 6
_WIDEST = 500  # pairs for one length. Past it, only the outermost states are followed.


class _Pair(NamedTuple):
    """The two states, with the pair before them and the symbol that led here."""

    cell: Point
    automaton: int
    before: "_Pair | None" = None
    symbol: Symbol = ()


class Pairs:
    """The search. `matters` are the positions in the state that can reach an output."""

    def __init__(
        self, scaled: ScaledCircuit, machine: Machine, tolerance: Tolerance, effort: Effort
    ) -> None:
        self.scaled, self.machine, self.tolerance, self.effort = scaled, machine, tolerance, effort
        self.matters = _state_that_matters(scaled)
        self.frontier = [_Pair(tuple(map(Fraction, scaled.circuit.initial_state)), 0)]
        self.seen = {self._key(pair): pair for pair in self.frontier}
        self.thinned = False

    @property
    def are_all_visited(self) -> bool:
        return not self.frontier and not self.thinned

    @property
    def states(self) -> dict[int, list[Point]]:
        """The cell's states so far, for each state of the automaton. The start is among them."""
        states: dict[int, list[Point]] = {}
        for pair in self.seen.values():
            states.setdefault(pair.automaton, []).append(pair.cell)
        return states

    @property
    def ways_in(self) -> list[list[Symbol]]:
        """A shortest sequence to each state of the automaton that has been reached."""
        firsts = {pair.automaton: pair for pair in reversed(self.seen.values())}
        return sorted(map(_sequence, firsts.values()), key=len)

    def visit(self, most: float = inf, share: float = 1) -> Miss | None:
        """Go on until an output is wrong or no pair is left. Pause past `most`, or past a share."""
        kept = (1 - share) * self.effort.left
        while self.frontier and len(self.seen) <= most and self.effort.left >= kept:
            if sequence := self._advance():
                return confirmed(miss_along(self.scaled, self.machine, self.tolerance, sequence))
        return None

    def _advance(self) -> list[Symbol] | None:
        """Go on by one symbol, and return a sequence of that length that fails, if one does."""
        self.thinned |= len(self.frontier) > _WIDEST
        pairs = list(self._outermost()) if self.thinned else self.frontier
        self.frontier, outputs = [], self.scaled.circuit.outputs
        for pair in pairs:
            self.effort.spend(len(self.machine.symbols) * self._cost(pair.cell))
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
        arithmetic = self.scaled.effort * product_cost(bits, self.scaled.bits)
        return (
            _EFFORT_PER_CALL + arithmetic + numbers * _EFFORT_PER_NUMBER * product_cost(bits, bits)
        )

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
