"""Decide goals on any domain, bounded or not, with Z3."""

from collections.abc import Sequence
from fractions import Fraction

from relu_riddles.model.circuit import Circuit
from relu_riddles.model.claim import Point
from relu_riddles.proof.effort import Effort, Undecided
from relu_riddles.proof.goals import Floor, Goal
from relu_riddles.proof.provers.plain import plain
from relu_riddles.proof.provers.solver import (
    all_of,
    any_of,
    number,
    point_where,
    total,
)
from relu_riddles.proof.scaled import ScaledCircuit

_MANY_GOALS = 20


def find_miss(scaled: ScaledCircuit, goals: Sequence[Goal], effort: Effort) -> Point | None:
    """The prover for all that the others do not cover, such as steps or exact ties."""
    return solve(plain(scaled, effort), goals, effort)


def find_miss_among_many(
    scaled: ScaledCircuit, goals: Sequence[Goal], effort: Effort
) -> Point | None:
    """Z3 takes all pieces of a target at once. With very many, that beats one after another."""
    if len(goals) <= _MANY_GOALS:
        raise Undecided
    return find_miss(scaled, goals, effort)


def solve(
    circuit: Circuit, goals: Sequence[Goal], effort: Effort, grain: Fraction | None = None
) -> Point | None:
    """A point that misses a goal. With a `grain`, only its multiples are looked at."""
    conditions = [f"(let ((head {total(circuit.head)})) {any_of(map(_missed, goals))})"]
    if grain:
        conditions += (f"(is_int (/ v{i + 1} {number(grain)}))" for i in range(circuit.inputs))
    return point_where(circuit, all_of(conditions), effort)


def _missed(goal: Goal) -> str:
    region = [f"({'>' if strict else '>='} {total(form)} 0.0)" for form, strict in goal.walls]
    region += (f"(is_int v{index})" for index, span in enumerate(goal.box, 1) if span.whole)
    misses = []
    for sign, rest, floors, _ in goal.margins:
        margin = f"(+ (* {number(sign)} head) {total(rest)})"
        for phase, floor in enumerate(floors):
            turn = f"(= (mod (to_int {total(goal.phase)}) {len(floors)}) {phase})"
            misses.append(all_of([turn] * (len(floors) > 1) + [_under(margin, floor)]))
    return all_of([*region, any_of(misses)])


def _under(margin: str, floor: Floor) -> str:
    if isinstance(floor.value, float):
        return "true" if floor.value > 0 else "false"
    return f"({'<=' if floor.strict else '<'} {margin} {number(floor.value)})"
