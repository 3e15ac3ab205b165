"""Prove a claim about a circuit, refute it, or say that it was only tested."""

from contextlib import suppress
from fractions import Fraction
from itertools import product
from math import prod
from typing import NamedTuple

from relu_riddles.common.errors import GraderFault
from relu_riddles.model.automaton import Machine
from relu_riddles.model.circuit import Circuit
from relu_riddles.model.claim import Claim, Point, Tolerance
from relu_riddles.model.report import Evidence
from relu_riddles.proof import cells
from relu_riddles.proof.budget import StepBudget, Undecided
from relu_riddles.proof.exact import Miss, miss_along, miss_at
from relu_riddles.proof.goals import CurvedBound, Goal, goals
from relu_riddles.proof.provers import CURVE_PROVERS, PROVERS
from relu_riddles.proof.scaled import ScaledCircuit, scaled_circuit
from relu_riddles.proof.search import Search

_STEPS_PER_POINT = 200
_QUICK_TO_PROVE = 400  # weights; a larger circuit is first tried on simple points
_UNCONFIRMED = "a counterexample of the prover's was not confirmed"


class Verdict(NamedTuple):
    """The answer of `judge`, and the steps that all of its work took."""

    evidence: Evidence
    miss: Miss | None
    steps: float


def judge(circuit: Circuit, claim: Claim, cap: int, simplify: bool = True) -> Verdict:
    """Decide a claim in at most `cap` steps, and search for an error if that is not enough.

    With `simplify`, it goes on from the first counterexample to one that is easy to read.
    Raises a Refusal if the circuit's numbers are too long to evaluate exactly.
    """
    inputs = circuit.inputs - len(circuit.initial_state)
    if any((len(case.box), case.outputs) != (inputs, circuit.outputs) for case in claim.cases):
        raise GraderFault(
            f"each Case of this riddle needs {inputs} spans and {circuit.outputs} targets"
        )
    scaled, budget = scaled_circuit(circuit), StepBudget(cap)
    if claim.machine:
        return _judge_cell(scaled, claim.machine, claim.tolerance, budget)
    if circuit.initial_state:
        raise GraderFault("a claim about a cell needs an Automaton as its target")
    search = Search(scaled, claim)
    evidence: Evidence = "proved"
    witness = search.simple_miss if circuit.weight_count > _QUICK_TO_PROVE else None
    try:
        witness = witness or _decide(search, budget)
    except Undecided:
        evidence, witness = "tested", search.everywhere()
    miss = None
    if witness is not None:
        witness = search.simplified(witness) if simplify else witness
        evidence, miss = "refuted", miss_at(scaled, claim, witness)
        if miss is None:
            raise GraderFault(_UNCONFIRMED)
    return Verdict(evidence, miss, budget.spent + search.steps + 3 * scaled.steps)


def _judge_cell(
    scaled: ScaledCircuit, machine: Machine, tolerance: Tolerance, budget: StepBudget
) -> Verdict:
    try:
        sequence = cells.find_miss(scaled, machine, tolerance, budget)
    except Undecided:
        return Verdict("tested", None, budget.spent)
    if sequence is None:
        return Verdict("proved", None, budget.spent)
    if (miss := miss_along(scaled, machine, tolerance, sequence)) is None:
        raise GraderFault(_UNCONFIRMED)
    return Verdict("refuted", miss, budget.spent)


def _decide(search: Search, budget: StepBudget) -> Point | None:
    """A counterexample, or None as proof that there is none."""
    scaled, claim = search.scaled, search.claim
    try:
        witness = _find_miss(search, budget, cautious=True)
    except CurvedBound:
        return _point_by_point(scaled, claim, budget)
    if witness and scaled.circuit.squash and miss_at(scaled, claim, witness) is None:
        # It fell into the gap that rounding the sigmoid's bound leaves.
        witness = _find_miss(search, budget, cautious=False)
        if witness is None:
            raise Undecided
    return witness


def _find_miss(search: Search, budget: StepBudget, cautious: bool) -> Point | None:
    """Give the provers one output at a time."""
    circuit, claim = search.scaled.circuit, search.claim
    for output in range(circuit.outputs):
        pieces = (piece for piece in claim.pieces if piece.output == output)
        wanted = [
            g for piece in pieces for g in goals(piece, claim.tolerance, circuit.squash, cautious)
        ]
        if witness := _try_provers(scaled_circuit(circuit.only(output)), wanted, search, budget):
            return witness
    return None


def _try_provers(
    scaled: ScaledCircuit, wanted: list[Goal], search: Search, budget: StepBudget
) -> Point | None:
    curved = any(goal.margins[0].curve for goal in wanted)
    for prover, share in CURVE_PROVERS if curved else PROVERS:
        with suppress(Undecided):
            return prover(scaled, wanted, budget.part(share))
        if budget.spent and search.simple_miss:  # cheaper than the provers that are left
            return search.simple_miss
    raise CurvedBound if curved else Undecided


def _point_by_point(scaled: ScaledCircuit, claim: Claim, budget: StepBudget) -> Point | None:
    """Decide a claim on a small grid, where it has a curve that no prover can take."""
    boxes = dict.fromkeys(piece.box for piece in claim.pieces)
    grids = [Goal(box, (), ()).axes for box in boxes]
    count = sum(prod(axis.stop - axis.start for axis in grid) for grid in grids)
    budget.spend(min(count, 2**62) * (scaled.steps + _STEPS_PER_POINT))
    points = (tuple(map(Fraction, point)) for grid in grids for point in product(*grid))
    return next((point for point in points if miss_at(scaled, claim, point)), None)
