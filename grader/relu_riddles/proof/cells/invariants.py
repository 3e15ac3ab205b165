"""Prove a cell whose states never repeat, by a box of states for each state of the automaton.

The proof is an induction on the length of a sequence:

1. The initial state lies in the box of the automaton's start.
2. From any state in a box, and on any symbol, the outputs are right, and the new state lies in the
   box of the automaton's next state.

Floats propose the boxes, whose sides are then put on a grid. Z3 looks for a state that breaks rule
2. If it only leads out of a box, that box grows. A side is open until a state lies on it, because a
state may creep up to a step's tie for ever, and never reach it. Where upright boxes fail, they get
slanted sides too, for numbers in the state that drift together.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations
from math import ceil, isfinite
from typing import NamedTuple

from relu_riddles.model.affine import Affine, variable
from relu_riddles.model.claim import Point
from relu_riddles.proof.cells.growth import grown_limits
from relu_riddles.proof.cells.guesses import Guesses
from relu_riddles.proof.cells.pairs import Pairs
from relu_riddles.proof.effort import Effort
from relu_riddles.proof.provers.solver import all_of, any_of, number, point_where, total

_COARSE_GRIDS = (1, 12, 600)  # lines in each unit
# Whole numbers first. Then a fine grid, on which each box has a share of slack. Then for ties.
_ATTEMPTS = [(0, _COARSE_GRIDS[:1]), (1e-7, (2**36,)), (0, _COARSE_GRIDS[1:])]
_MOST_MOVES = 6  # a side that has moved so often is taken away
_FEW_POSITIONS = 3

Bound = tuple[Fraction, bool]  # a limit on a side, and whether a state may lie on it
Reach = dict[Affine, Fraction]  # how far some states reach on each side: a sum of the state


class _Box:
    def __init__(self, reach: Reach, grid: int) -> None:
        self._grid, self._moves = grid, dict.fromkeys(reach, 0)
        self.bounds = {side: self._around(value) for side, value in reach.items()}

    def holds(self, state: Point) -> bool:
        return not any(self._crossed(state))

    def grow(self, state: Point) -> None:
        for side in list(self._crossed(state)):
            self.bounds[side] = self._around(side.at(state))
            self._moves[side] += 1
            if self._moves[side] > _MOST_MOVES:
                del self.bounds[side]

    def condition(self, state: Sequence[str]) -> str:
        return all_of(
            f"({'<=' if closed else '<'} {total(side, ['1.0', *state])} {number(limit)})"
            for side, (limit, closed) in self.bounds.items()
        )

    def _crossed(self, state: Point) -> Iterator[Affine]:
        return (side for side, bound in self.bounds.items() if (side.at(state), True) > bound)

    def _around(self, value: Fraction) -> Bound:
        limit = Fraction(ceil(value * self._grid), self._grid)
        return limit, limit == value


class Proposal(NamedTuple):
    """How far the cell's state may reach in each state of the automaton, and a grid."""

    reaches: dict[int, Reach]
    grid: int


class Induction:
    """The start is among the `pairs` that have been visited, and all boxes hold those."""

    def __init__(self, pairs: Pairs) -> None:
        self.scaled, self.machine, self.tolerance = pairs.scaled, pairs.machine, pairs.tolerance
        self.guesses, self.visited = Guesses(pairs), pairs.states
        self.sides = [variable(at + 1) * sign for sign in (1, -1) for at in pairs.matters]
        self.inputs, self.outputs = len(self.machine.symbols[0]), self.scaled.circuit.outputs

    def holds(self, proposal: Proposal, effort: Effort) -> bool:
        """Whether these boxes, once they have grown, prove the cell right."""
        boxes = {q: _Box(reach, proposal.grid) for q, reach in proposal.reaches.items()}
        while point := point_where(self.scaled.circuit, self._broken(boxes), effort):
            if not self._grown(boxes, point, proposal.grid):
                return False
        return True

    def upright(self, effort: Effort) -> Iterator[Proposal]:
        """Boxes that floats have grown, from round ones to tight ones."""
        seen = self._reaches(self.sides, effort)
        for slack, grids in _ATTEMPTS:
            if (limits := grown_limits(self.guesses, slack, effort)) is None:
                if not slack:
                    return
                continue
            reaches = {q: _widened(own, limits[q].ravel().tolist()) for q, own in seen.items()}
            yield from (Proposal(reaches, grid) for grid in grids)

    def slanted(self, effort: Effort) -> Iterator[Proposal]:
        reaches = self._reaches(list(dict.fromkeys([*self.sides, *self._slanted_sides()])), effort)
        return (Proposal(reaches, grid) for grid in _COARSE_GRIDS)

    def _reaches(self, sides: list[Affine], effort: Effort) -> dict[int, Reach]:
        effort.spend(12 * len(sides) * sum(map(len, self.visited.values())))
        return {q: {s: max(map(s.at, own)) for s in sides} for q, own in self.visited.items()}

    def _slanted_sides(self) -> Iterator[Affine]:
        """The sums of the state that neurons and outputs read, and those of a few positions."""
        circuit, positions = self.scaled.circuit, self.sides[: len(self.sides) // 2]
        first, end = self.inputs + 1, circuit.first_neuron
        forms = [
            *(circuit.neuron(i).z for i in self.scaled.neurons),
            *circuit.heads[: self.outputs],
        ]
        for form in forms:
            if terms := {i - self.inputs: w for i, w in form.terms.items() if first <= i < end}:
                largest = max(map(abs, terms.values()))
                yield from (Affine(terms, largest) * sign for sign in (1, -1))
        for a, b in combinations(positions, 2) if len(positions) <= _FEW_POSITIONS else ():
            yield from (a + b, a - b, b - a, -a - b)

    def _grown(self, boxes: dict[int, _Box], point: Point, grid: int) -> bool:
        """Let the boxes hold the state that follows. False if an output is wrong at this point."""
        symbol, heads = tuple(map(int, point[: self.inputs])), self.scaled.heads_at(point)
        state = heads[self.outputs :]
        for q in [q for q, box in boxes.items() if box.holds(point[self.inputs :])]:
            targets, following = self.machine.moves[q][symbol]
            if not all(map(self.tolerance.accepts, heads, targets, [symbol] * len(targets))):
                return False
            own = _Box({side: side.at(state) for side in self.sides}, grid)
            boxes.setdefault(following, own).grow(state)
        return True

    def _broken(self, boxes: dict[int, _Box]) -> str:
        """The condition that a state and a symbol break rule 2."""
        circuit, ways = self.scaled.circuit, []
        state = [f"v{index}" for index in range(self.inputs + 1, circuit.first_neuron)]
        heads = [f"head{position}" for position in range(len(circuit.heads))]
        for q, box in boxes.items():
            for symbol, (targets, following) in self.machine.moves[q].items():
                given = (f"(= v{index} {number(x)})" for index, x in enumerate(symbol, 1))
                after = boxes.get(following)
                kept = [after.condition(heads[self.outputs :]) if after else "false"]
                for head, target in zip(heads, targets, strict=False):
                    below = "<" if self.tolerance.strict_for(target) else "<="
                    low, high = (target + sign * self.tolerance.at(symbol) for sign in (-1, 1))
                    kept.append(f"({below} {number(low)} {head} {number(high)})")
                ways.append(all_of([box.condition(state), *given, f"(not {all_of(kept)})"]))
        named = (f"({name} {total(head)})" for name, head in zip(heads, circuit.heads, strict=True))
        return f"(let ({' '.join(named)}) {any_of(ways)})"


def _widened(reach: Reach, limits: list[float]) -> Reach:
    """Move each side out to its limit, or take it away if that is infinite."""
    sides = zip(reach.items(), limits, strict=True)
    return {side: max(seen, Fraction(limit)) for (side, seen), limit in sides if isfinite(limit)}
