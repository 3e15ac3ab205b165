"""Prove a claim about a circuit, refute it, or say that it was only tested."""

from contextlib import suppress
from fractions import Fraction
from itertools import product
from math import prod
from typing import NamedTuple

from relu_riddles.common.errors import GraderFault
from relu_riddles.model.circuit import Circuit
from relu_riddles.model.claim import Claim, Point
from relu_riddles.model.report import Evidence
from relu_riddles.proof.budget import StepBudget, Undecided
from relu_riddles.proof.exact import missed_target, output_at
from relu_riddles.proof.goals import CurvedBound, goals
from relu_riddles.proof.provers import PROVERS
from relu_riddles.proof.scaled import ScaledCircuit, scaled_circuit
from relu_riddles.proof.search import Search

_STEPS_PER_POINT = 200
_QUICK_TO_PROVE = 400  # weights; a larger circuit is first tried on simple points


class Miss(NamedTuple):
    point: Point
    expected: Fraction
    got: float


class Verdict(NamedTuple):
    """The answer of `judge`, and the steps that all of its work took."""

    evidence: Evidence
    miss: Miss | None
    steps: float


def judge(circuit: Circuit, claim: Claim, cap: int) -> Verdict:
    """Decide a claim in at most `cap` steps, and search for an error if that is not enough.

    Raises a Refusal if the circuit's numbers are too long to evaluate exactly.
    """
    if any(len(case.box) != circuit.inputs for case in claim.cases):
        raise GraderFault(f"each Case of this riddle needs {circuit.inputs} spans, one per input")
    scaled, budget = scaled_circuit(circuit), StepBudget(cap)
    search = Search(scaled, claim)
    evidence: Evidence = "proved"
    witness = search.simple_miss if circuit.weight_count > _QUICK_TO_PROVE else None
    try:
        witness = witness or _decide(search, budget)
    except Undecided:
        evidence, witness = "tested", search.everywhere()
    miss = None
    if witness is not None:
        point = search.simplified(witness)
        if (expected := missed_target(scaled, claim, point)) is None:
            raise GraderFault("a counterexample of the prover's was not confirmed")
        evidence, miss = "refuted", Miss(point, expected, output_at(scaled, point))
    return Verdict(evidence, miss, budget.spent + search.steps + 3 * scaled.steps)


def _decide(search: Search, budget: StepBudget) -> Point | None:
    """A counterexample, or None as proof that there is none."""
    scaled, claim = search.scaled, search.claim
    try:
        witness = _find_miss(search, budget, cautious=True)
    except CurvedBound:
        return _point_by_point(scaled, claim, budget)
    if witness and scaled.circuit.squash and missed_target(scaled, claim, witness) is None:
        # It fell into the gap that rounding the sigmoid's bound leaves.
        witness = _find_miss(search, budget, cautious=False)
        if witness is None:
            raise Undecided
    return witness


def _find_miss(search: Search, budget: StepBudget, cautious: bool) -> Point | None:
    scaled, claim, squash = search.scaled, search.claim, search.scaled.circuit.squash
    wanted = [goal for c in claim.cases for goal in goals(c, claim.tolerance, squash, cautious)]
    for prover, share in PROVERS:
        with suppress(Undecided):
            return prover(scaled, wanted, budget.part(share))
        if budget.spent and search.simple_miss:  # cheaper than the provers that are left
            return search.simple_miss
    raise Undecided


def _point_by_point(scaled: ScaledCircuit, claim: Claim, budget: StepBudget) -> Point | None:
    """Decide a claim on a small grid, where it gives no goals that a prover could take."""
    if not all(span.whole for case in claim.cases for span in case.box):
        raise Undecided
    boxes = dict.fromkeys(case.box for case in claim.cases)
    grids = [[range(int(s.low or 0), int(s.high or 0) + 1) for s in box] for box in boxes]
    count = sum(prod(axis.stop - axis.start for axis in grid) for grid in grids)
    budget.spend(min(count, 2**62) * (scaled.steps + _STEPS_PER_POINT))
    points = (tuple(map(Fraction, point)) for grid in grids for point in product(*grid))
    return next((p for p in points if missed_target(scaled, claim, p) is not None), None)
