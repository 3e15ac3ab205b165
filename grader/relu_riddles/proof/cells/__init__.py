"""Decide a claim about a cell, on sequences of every length.

A cell whose states repeat is decided by visiting them all. One whose state drifts needs an
invariant if it is right, and a sequence that may be very long if it is wrong.
"""

from contextlib import suppress
from itertools import count

from relu_riddles.model.automaton import Machine, Move
from relu_riddles.model.tolerance import Tolerance
from relu_riddles.proof.cells.guesses import Guesses
from relu_riddles.proof.cells.invariants import Induction
from relu_riddles.proof.cells.pairs import Pairs
from relu_riddles.proof.effort import Effort, Undecided
from relu_riddles.proof.exact import Miss, miss_along
from relu_riddles.proof.scaled import ScaledCircuit

_FIRST_PAIRS = 500  # so many are visited before anything else is tried
_FEW_MOVES = 32


def find_miss(
    scaled: ScaledCircuit, machine: Machine, tolerance: Tolerance, effort: Effort
) -> Miss | None:
    """A failing sequence, or None as proof that there is none. Raises Undecided."""
    pairs = Pairs(scaled, machine, tolerance, effort)
    if (miss := pairs.visit(_FIRST_PAIRS, 1 / 32)) or pairs.are_all_visited:
        return miss
    if miss := _guessed_miss(pairs, effort.part(1 / 8), long=False):
        return miss
    if _has_invariant(pairs, effort.part(1 / 2)):
        return None
    if len(machine.moves) * len(machine.symbols) <= _FEW_MOVES:
        finer = Pairs(scaled, _with_last_move(machine), tolerance, effort)
        if miss := finer.visit(_FIRST_PAIRS, 1 / 64):
            return miss
        if _has_invariant(finer, effort.part(2 / 3)):
            return None
    if miss := _guessed_miss(pairs, effort.part(1), long=True):
        return miss
    if _has_invariant(pairs, effort.part(2 / 3), slanted=True):
        return None
    if (miss := pairs.visit()) or pairs.are_all_visited:
        return miss
    raise Undecided


def _guessed_miss(pairs: Pairs, effort: Effort, long: bool) -> Miss | None:
    with suppress(Undecided):
        for sequence in Guesses(pairs).failing_sequences(long, effort):
            if miss := miss_along(pairs.scaled, pairs.machine, pairs.tolerance, sequence, effort):
                return miss
    return None


def _has_invariant(pairs: Pairs, effort: Effort, slanted: bool = False) -> bool:
    induction = Induction(pairs)
    with suppress(Undecided):
        proposals = induction.slanted(effort) if slanted else induction.upright(effort)
        return any(induction.holds(proposal, effort) for proposal in proposals)
    return False


def _with_last_move(machine: Machine) -> Machine:
    """The same target, with a state for each move. A cell's state often shows its last move."""
    numbers = count(1)
    rows = [
        {symbol: Move(move.outputs, next(numbers)) for symbol, move in row.items()}
        for row in machine.moves
    ]
    moves = (move for row in machine.moves for move in row.values())
    return Machine([rows[0], *(rows[move.state] for move in moves)])
