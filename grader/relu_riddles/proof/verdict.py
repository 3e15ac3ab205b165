"""Prove a claim about a circuit, refute it, or say that it was only tested."""

from fractions import Fraction
from typing import NamedTuple

from relu_riddles.common.errors import GraderFault
from relu_riddles.model.circuit import Circuit
from relu_riddles.model.claim import Claim, Point
from relu_riddles.model.report import Evidence
from relu_riddles.proof import points, runs, smt
from relu_riddles.proof.budget import StepBudget, Undecided
from relu_riddles.proof.exact import missed_target, output_at
from relu_riddles.proof.goals import goals
from relu_riddles.proof.scaled import ScaledCircuit
from relu_riddles.proof.search import Search

_QUICK_TO_PROVE = 400  # weights; a larger circuit is first tried on simple points


class Miss(NamedTuple):
    point: Point
    expected: Fraction
    got: float


class Verdict(NamedTuple):
    evidence: Evidence
    miss: Miss | None = None


def judge(circuit: Circuit, claim: Claim, steps: int) -> Verdict:
    if any(len(case.box) != circuit.inputs for case in claim.cases):
        raise GraderFault(f"each Case of this riddle needs {circuit.inputs} spans, one per input")
    scaled = ScaledCircuit(circuit)
    search = Search(scaled, claim, steps)
    witness = search.at_simple_points() if circuit.weight_count > _QUICK_TO_PROVE else None
    try:
        witness = witness or _decide(scaled, claim, steps)
    except Undecided:
        if (witness := search.everywhere()) is None:
            return Verdict("tested")
    if witness is None:
        return Verdict("proved")
    point = search.simplified(witness)
    if (expected := missed_target(scaled, claim, point)) is None:
        raise GraderFault("a counterexample of the prover's was not confirmed")
    return Verdict("refuted", Miss(point, expected, output_at(scaled, point)))


def _decide(scaled: ScaledCircuit, claim: Claim, steps: int) -> Point | None:
    """A counterexample, or None as proof that there is none."""
    try:
        witness = _find_miss(scaled, claim, steps, cautious=True)
    except Undecided:
        return _point_by_point(scaled, claim, steps)
    if witness and scaled.circuit.squash and missed_target(scaled, claim, witness) is None:
        # It fell into the gap that rounding the sigmoid's bound leaves.
        witness = _find_miss(scaled, claim, steps, cautious=False)
        if witness is None:
            raise Undecided
    return witness


def _find_miss(scaled: ScaledCircuit, claim: Claim, steps: int, cautious: bool) -> Point | None:
    circuit = scaled.circuit
    wanted = [g for c in claim.cases for g in goals(c, claim.tolerance, circuit.squash, cautious)]
    if not all(span.whole for goal in wanted for span in goal.box):
        return smt.find_miss(circuit, wanted, _z3_steps(scaled, steps))
    budget = StepBudget(steps)
    misses = (
        runs.find_miss(scaled, goal, runs.grid_lines(goal, budget), budget) for goal in wanted
    )
    return next(filter(None, misses), None)


def _z3_steps(scaled: ScaledCircuit, steps: int) -> int:
    """The steps that Z3 may take. They slow down with the size, so a large circuit gets fewer."""
    size = sum(len(unit.terms) for unit in scaled.units.values()) * scaled.step_cost
    if size > steps / 2000:
        raise Undecided
    return max(1, int(steps / 10 / (1 + size / 50)))


def _point_by_point(scaled: ScaledCircuit, claim: Claim, steps: int) -> Point | None:
    count = sum(map(points.point_count, claim.cases))
    StepBudget(steps).spend(count * (scaled.circuit.weight_count + 100) * scaled.step_cost)
    grid = (p for case in claim.cases for chunk in points.every_point(case) for p in chunk)
    wrong = (p for p in map(points.exactly, grid) if missed_target(scaled, claim, p) is not None)
    return next(wrong, None)
