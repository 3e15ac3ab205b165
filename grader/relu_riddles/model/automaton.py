"""The target of a recurrent cell: a machine with finitely many states."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple

from relu_riddles.model.affine import as_written

MOST_SYMBOLS = 256
_MOST_STATES = 256

Symbol = tuple[int, ...]  # the inputs of one call of a cell


class Move(NamedTuple):
    outputs: tuple[Fraction, ...]
    state: int


@dataclass(frozen=True)
class Machine:
    """An automaton as a table: for each state, the move on each symbol. It starts in state 0."""

    moves: Sequence[dict[Symbol, Move]]

    @property
    def symbols(self) -> list[Symbol]:
        return list(self.moves[0])

    @property
    def outputs(self) -> int:
        return len(self.moves[0][self.symbols[0]].outputs)

    def run(self, sequence: Sequence[Symbol]) -> Iterator[tuple[Fraction, ...]]:
        """The outputs after each symbol."""
        state = 0
        for symbol in sequence:
            outputs, state = self.moves[state][symbol]
            yield outputs

    def relabelled(self, change: Callable[[Sequence[Fraction]], Sequence[Fraction]]) -> "Machine":
        return Machine(
            [
                {symbol: Move(tuple(change(m.outputs)), m.state) for symbol, m in row.items()}
                for row in self.moves
            ]
        )


@dataclass(frozen=True)
class Automaton:
    """A target for sequences. `step(state, *inputs)` returns `(output, new_state)`.

    For "an odd number of ones so far": `Automaton(0, lambda odd, bit: (odd ^ bit, odd ^ bit))`.
    """

    start: Hashable
    step: Callable[..., tuple[Any, Hashable]]

    def tabulated(self, symbols: Sequence[Symbol]) -> Machine:
        states, moves = [self.start], []
        for state in states:  # it grows on the way
            row = {}
            for symbol in symbols:
                if not isinstance(result := self.step(state, *symbol), tuple) or len(result) != 2:
                    raise TypeError("the step of an Automaton returns (output, new_state)")
                output, following = result
                if following not in states:
                    states.append(following)
                values = output if isinstance(output, list | tuple) else [output]
                outputs = tuple(as_written(value + 0) for value in values)  # + 0 makes True a 1
                row[symbol] = Move(outputs, states.index(following))
            moves.append(row)
            if len(states) > _MOST_STATES:
                raise ValueError(f"an Automaton may have at most {_MOST_STATES} states")
        return Machine(moves)
