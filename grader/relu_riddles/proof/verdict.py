"""Prove a claim about a circuit, refute it, or say that it was only tested."""

from fractions import Fraction
from itertools import product
from math import prod
from operator import le
from typing import NamedTuple

from relu_riddles.common.errors import GraderFault
from relu_riddles.model import shape
from relu_riddles.model.affine import nearest_float
from relu_riddles.model.circuit import Circuit
from relu_riddles.model.claim import Claim, Point
from relu_riddles.model.given import GivenNetwork
from relu_riddles.model.report import Evidence
from relu_riddles.proof import cells, difference
from relu_riddles.proof.effort import Effort, Undecided
from relu_riddles.proof.exact import Miss, confirmed, miss_along, miss_at
from relu_riddles.proof.goals import CurvedBound, Goal, goals_by_output
from relu_riddles.proof.provers import first_answer, provers_for
from relu_riddles.proof.reasons import why_undecided
from relu_riddles.proof.scaled import ScaledCircuit, scaled_circuit
from relu_riddles.proof.search import Search

_EFFORT_PER_POINT = 200
_QUICK_TO_PROVE = 400  # weights; a larger circuit is first tried on simple points


class Verdict(NamedTuple):
    """The answer of `judge`, and the effort that all of its work took.

    Where the evidence is only "tested", the `reason` tells the student what was too hard.
    """

    evidence: Evidence
    miss: Miss | None
    effort: float
    reason: str = ""


def judge(circuit: Circuit, claim: Claim, cap: int, simplify: bool = True) -> Verdict:
    """Decide a claim with an effort of at most `cap`, and search for an error if that fails.

    With `simplify`, it goes on from the first counterexample to one that is easy to read.
    Raises a Refusal if the circuit's numbers are too long to evaluate exactly.
    """
    inputs = circuit.inputs - len(circuit.initial_state)
    if any((len(case.box), case.outputs) != (inputs, circuit.outputs) for case in claim.cases):
        raise GraderFault(
            f"each Case of this riddle needs {inputs} spans and {circuit.outputs} targets"
        )
    if circuit.initial_state and not claim.machine:
        raise GraderFault("a claim about a cell needs an Automaton as its target")
    if given := claim.given:
        return _judge_difference(circuit, given, claim, cap, simplify)
    if second_reading(circuit):
        return _judge_both_readings(circuit, claim, Effort(cap), simplify)
    return _judge_reading(circuit, claim, Effort(cap), simplify)


def _judge_difference(
    circuit: Circuit, given: GivenNetwork, claim: Claim, cap: int, simplify: bool
) -> Verdict:
    verdict = judge(difference.minus(circuit, given), difference.at_zero(claim), cap, simplify)
    if (miss := verdict.miss) is None:
        return verdict
    expected = given.outputs_at(miss.point)[miss.output]
    got = nearest_float(expected + Fraction(miss.got))
    return verdict._replace(miss=miss._replace(expected=expected, got=got))


def second_reading(stored: Circuit) -> Circuit | None:
    """The network as typed, where that counts too.

    Budgets are counted on the stored reading, so the other may not have what it lacks.
    """
    typed = stored.typed if stored.has_steps else None
    return typed if typed and all(map(le, shape.of(typed), shape.of(stored))) else None


def _judge_both_readings(circuit: Circuit, claim: Claim, effort: Effort, simplify: bool) -> Verdict:
    """A network is right if it is so as typed or as stored, and wrong only if it is so as both."""
    typed = _judge_reading(circuit.on_paper, claim, effort.part(7 / 8), simplify)
    if typed.evidence == "proved":
        return typed
    if miss := _shared_miss(typed, circuit, claim):
        return typed._replace(miss=miss)
    stored = _judge_reading(circuit, claim, effort.part(1), simplify)
    only_a_tie = stored.miss and not _shared_miss(stored, circuit.on_paper, claim)
    verdict = typed if only_a_tie and not typed.miss else stored
    return verdict._replace(effort=typed.effort + stored.effort)


def _shared_miss(verdict: Verdict, other: Circuit, claim: Claim) -> Miss | None:
    """How the other reading fails on the input that refutes this one, if it does."""
    if verdict.miss is None:
        return None
    if claim.machine:
        # A state that drifts may take a little longer to go wrong, so the last calls are repeated.
        sequence = list(verdict.miss.sequence)
        sequence += sequence[-12:] * (len(sequence) // 100)
        return miss_along(scaled_circuit(other), claim.machine, claim.tolerance, sequence)
    return miss_at(scaled_circuit(other), claim, verdict.miss.point)


def _judge_reading(circuit: Circuit, claim: Claim, effort: Effort, simplify: bool) -> Verdict:
    scaled = scaled_circuit(circuit)
    search = Search(scaled, claim)
    try:
        if claim.machine:
            miss = cells.find_miss(scaled, claim.machine, claim.tolerance, effort)
        else:
            miss = _miss(search, effort, simplify)
        verdict = Verdict("refuted" if miss else "proved", miss, 0)
    except Undecided:
        verdict = Verdict("tested", None, 0, why_undecided(circuit, claim))
    return verdict._replace(effort=effort.spent + search.effort + 3 * scaled.effort)


def _miss(search: Search, effort: Effort, simplify: bool) -> Miss | None:
    """A confirmed counterexample, or None as proof that there is none. Raises Undecided."""
    is_large = search.scaled.whole.weight_count > _QUICK_TO_PROVE
    try:
        witness = (search.simple_miss if is_large else None) or _decide(search, effort)
    except Undecided:
        if (witness := search.everywhere()) is None:
            raise
    if witness is None:
        return None
    witness = search.simplified(witness) if simplify else witness
    return confirmed(miss_at(search.scaled, search.claim, witness))


def _decide(search: Search, effort: Effort) -> Point | None:
    """A counterexample, or None as proof that there is none."""
    scaled, claim = search.scaled, search.claim
    try:
        witness = _find_miss(search, effort, cautious=True)
    except CurvedBound:
        return _point_by_point(scaled, claim, effort)
    if witness and scaled.ending and miss_at(scaled, claim, witness) is None:
        # It fell into the gap that rounding the sigmoid's bound leaves.
        witness = _find_miss(search, effort, cautious=False)
        if witness is None:
            raise Undecided
    return witness


def _find_miss(search: Search, effort: Effort, cautious: bool) -> Point | None:
    """Give the provers one output at a time."""
    circuit, ending, claim = search.scaled.circuit, search.scaled.ending, search.claim
    for output, wanted in enumerate(goals_by_output(claim, ending, cautious)):
        own = scaled_circuit(circuit.only(output))
        try:
            witness = first_answer(
                provers_for(wanted), own, wanted, effort, lambda: search.simple_miss
            )
        except Undecided:
            raise CurvedBound if any(goal.is_curved for goal in wanted) else Undecided from None
        if witness:
            return witness
    return None


def _point_by_point(scaled: ScaledCircuit, claim: Claim, effort: Effort) -> Point | None:
    """Decide a claim on a small grid, where it has a curve that no prover can take."""
    boxes = dict.fromkeys(piece.box for piece in claim.pieces)
    grids = [Goal(box, (), ()).axes for box in boxes]
    count = sum(prod(axis.stop - axis.start for axis in grid) for grid in grids)
    effort.spend(min(count, 2**62) * (scaled.effort + _EFFORT_PER_POINT))
    points = (tuple(map(Fraction, point)) for grid in grids for point in product(*grid))
    return next((point for point in points if miss_at(scaled, claim, point)), None)
