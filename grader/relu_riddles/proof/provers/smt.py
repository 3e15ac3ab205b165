"""Decide goals on any domain, bounded or not, with Z3."""

from collections.abc import Sequence

from relu_riddles.model.circuit import Circuit
from relu_riddles.model.claim import Point
from relu_riddles.proof.budget import StepBudget
from relu_riddles.proof.goals import Floor, Goal, Margin
from relu_riddles.proof.provers.plain import PlainCircuit
from relu_riddles.proof.provers.solver import (
    all_of,
    any_of,
    number,
    point_where,
    total,
)
from relu_riddles.proof.scaled import ScaledCircuit


def find_miss(scaled: ScaledCircuit, goals: Sequence[Goal], budget: StepBudget) -> Point | None:
    """The prover for all that the others do not cover, such as steps or many real inputs."""
    return solve(PlainCircuit(scaled, goals, budget).circuit, goals, budget)


def find_miss_goal_by_goal(
    scaled: ScaledCircuit, goals: Sequence[Goal], budget: StepBudget
) -> Point | None:
    """The same, but within one goal's walls most kinks may go, and bounds often settle the rest."""
    for goal in goals:
        plain = PlainCircuit(scaled, [goal], budget)
        cleared = all(_is_cleared(plain, margin) for margin in goal.margins)
        if not cleared and (miss := solve(plain.circuit, [goal], budget)):
            return miss
    return None


def _is_cleared(plain: PlainCircuit, margin: Margin) -> bool:
    deepest = plain.highest(-(plain.circuit.head * margin.sign + margin.rest))
    return deepest is not None and all(floor.cleared_by(-deepest) for floor in margin.floors)


def solve(circuit: Circuit, goals: Sequence[Goal], budget: StepBudget) -> Point | None:
    missed = f"(let ((head {total(circuit.head)})) {any_of(map(_missed, goals))})"
    return point_where(circuit, missed, budget)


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
