"""Prove a cell whose states never repeat, by a box of states for each state of the automaton.

The proof is an induction on the length of a sequence:

1. The initial state lies in the box of the automaton's start.
2. From any state in a box, and on any symbol, the outputs are right, and the new state lies in the
   box of the automaton's next state.

The boxes start around the visited states, with their sides on a grid. Z3 looks for a state that
breaks rule 2. If it only leads out of a box, that box grows. A side is open until a state lies on
it, because a state may creep up to a step's tie for ever, and never reach it.
"""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from math import ceil

from relu_riddles.model.automaton import Machine
from relu_riddles.model.claim import Point, Tolerance
from relu_riddles.proof.budget import StepBudget, Undecided
from relu_riddles.proof.provers.solver import all_of, any_of, number, point_where, total
from relu_riddles.proof.scaled import ScaledCircuit

_GRIDS = (1, 12, 600, 2**20)  # lines in each unit
_MOST_MOVES = 6  # a side that has moved so often is taken away

Side = tuple[int, int]  # a position in the state, and 1 for its upper side or -1 for its lower
Bound = tuple[Fraction, bool]  # a limit on `sign * value`, and whether a value may lie on it


class _Box:
    def __init__(self, sides: Sequence[Side], grid: int, states: Sequence[Point]) -> None:
        self._grid, self._moves = grid, dict.fromkeys(sides, 0)
        self.bounds = {
            (at, sign): self._around(max(sign * state[at] for state in states))
            for at, sign in sides
        }

    def holds(self, state: Point) -> bool:
        return not any(self._crossed(state))

    def grow(self, state: Point) -> None:
        for at, sign in list(self._crossed(state)):
            self.bounds[at, sign] = self._around(sign * state[at])
            self._moves[at, sign] += 1
            if self._moves[at, sign] > _MOST_MOVES:
                del self.bounds[at, sign]

    def condition(self, state: Sequence[str]) -> str:
        return all_of(
            f"({'<=' if closed else '<'} (* {number(sign)} {state[at]}) {number(limit)})"
            for (at, sign), (limit, closed) in self.bounds.items()
        )

    def _crossed(self, state: Point) -> Iterator[Side]:
        for (at, sign), bound in self.bounds.items():
            if (sign * state[at], True) > bound:
                yield at, sign

    def _around(self, value: Fraction) -> Bound:
        limit = Fraction(ceil(value * self._grid), self._grid)
        return limit, limit == value


class Induction:
    """`matters` are the positions in the state that can reach an output."""

    def __init__(
        self, scaled: ScaledCircuit, machine: Machine, tolerance: Tolerance, matters: Sequence[int]
    ) -> None:
        self.scaled, self.machine, self.tolerance = scaled, machine, tolerance
        self.sides = [(at, sign) for at in matters for sign in (1, -1)]
        self.inputs, self.outputs = len(machine.symbols[0]), scaled.circuit.outputs

    def prove(self, visited: Iterable[tuple[int, Point]], budget: StepBudget) -> None:
        """Return if the cell is right, or raise Undecided. The start is among the `visited`."""
        states: dict[int, list[Point]] = {}
        for automaton, state in visited:
            states.setdefault(automaton, []).append(state)
        for grid in _GRIDS:
            budget.spend(3 * len(self.sides) * sum(map(len, states.values())))
            boxes = {q: _Box(self.sides, grid, own) for q, own in states.items()}
            while (
                point := point_where(self.scaled.circuit, self._broken(boxes), budget)
            ) is not None:
                if not self._grown(boxes, point, grid):
                    break
            else:
                return
        raise Undecided

    def _grown(self, boxes: dict[int, _Box], point: Point, grid: int) -> bool:
        """Let the boxes hold the state that follows. False if an output is wrong at this point."""
        symbol, heads = tuple(map(int, point[: self.inputs])), self.scaled.heads_at(point)
        state = heads[self.outputs :]
        for q in [q for q, box in boxes.items() if box.holds(point[self.inputs :])]:
            targets, following = self.machine.moves[q][symbol]
            if not all(map(self.tolerance.accepts, heads, targets, [symbol] * len(targets))):
                return False
            boxes.setdefault(following, _Box(self.sides, grid, [state])).grow(state)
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
