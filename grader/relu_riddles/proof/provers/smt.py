"""Decide goals on any domain, bounded or not, with Z3."""

from collections.abc import Iterable, Sequence
from decimal import Decimal
from fractions import Fraction

from relu_riddles.model.affine import Affine
from relu_riddles.model.circuit import Circuit
from relu_riddles.model.claim import Point
from relu_riddles.proof.budget import StepBudget, Undecided
from relu_riddles.proof.goals import Floor, Goal
from relu_riddles.proof.provers import regions
from relu_riddles.proof.scaled import ScaledCircuit, product_cost

_STEPS_TO_START = 10_000


def find_miss(scaled: ScaledCircuit, goals: Sequence[Goal], budget: StepBudget) -> Point | None:
    """The prover for all that the others do not cover, such as three or more real inputs."""
    if regions.covers(goals) or all(span.whole for goal in goals for span in goal.box):
        raise Undecided
    # Z3's own steps do not count the size of the circuit or of its numbers, so they weigh more.
    size = sum(len(unit.terms) for unit in scaled.units.values()) * product_cost(
        scaled.bits, scaled.bits
    )
    if size > budget.left / 2000:
        raise Undecided
    weight = 10 * (1 + size / 50)
    budget.spend(_STEPS_TO_START)
    return solve(scaled.circuit, goals, max(1, int(budget.left / weight)), budget, weight)


def solve(
    circuit: Circuit, goals: Sequence[Goal], rlimit: int, budget: StepBudget, weight: float
) -> Point | None:
    """Ask Z3, for at most `rlimit` of its own steps, each of which costs `weight` of ours."""
    import z3  # it is slow to import, and few claims need it

    # A context of its own, so that nothing solved before can change the steps counted here.
    context = z3.Context()
    solver = z3.SimpleSolver(ctx=context)
    solver.set("rlimit", rlimit)
    solver.set("ctrl_c", False)
    solver.from_string(_problem(circuit, goals))
    answer = solver.check()
    budget.spend(min(budget.left, weight * solver.statistics().get_key_value("rlimit count")))
    if answer == z3.unsat:
        return None
    if answer != z3.sat:
        raise Undecided
    model = solver.model()
    names = (z3.Real(f"v{index}", context) for index in range(1, circuit.first_neuron))
    return tuple(_fraction(model.eval(name, model_completion=True).as_string()) for name in names)


def _problem(circuit: Circuit, goals: Sequence[Goal]) -> str:
    """As SMT-LIB text, which Z3 reads many times faster than Python builds its terms."""
    lines = ["(define-fun v0 () Real 1.0)"]
    lines += [f"(declare-const v{index} Real)" for index in range(1, circuit.first_neuron)]
    for index, neuron in enumerate(circuit.neurons, circuit.first_neuron):
        if index in circuit.connected:
            kink = f"(ite (> z 0.0) z (* {_number(neuron.leak)} z))"
            lines.append(f"(define-fun v{index} () Real (let ((z {_sum(neuron.z)})) {kink}))")
    lines.append(f"(define-fun head () Real {_sum(circuit.head)})")
    lines.append(f"(assert {_any(map(_missed, goals))})")
    return "\n".join(lines)


def _missed(goal: Goal) -> str:
    region = [f"(>= {_sum(condition)} 0.0)" for condition in goal.where]
    for index, span in enumerate(goal.box, 1):
        region += [f"(is_int v{index})"] if span.whole else []
        region += [] if span.low is None else [f"(>= v{index} {_number(span.low)})"]
        region += [] if span.high is None else [f"(<= v{index} {_number(span.high)})"]
    misses = []
    for sign, rest, floors in goal.margins:
        margin = f"(+ (* {_number(sign)} head) {_sum(rest)})"
        for phase, floor in enumerate(floors):
            turn = f"(= (mod (to_int v1) {len(floors)}) {phase})" if len(floors) > 1 else "true"
            misses.append(f"(and {turn} {_under(margin, floor)})")
    return f"(and {' '.join(region)} {_any(misses)})"


def _under(margin: str, floor: Floor) -> str:
    if isinstance(floor.value, float):
        return "true" if floor.value > 0 else "false"
    return f"({'<=' if floor.strict else '<'} {margin} {_number(floor.value)})"


def _any(conditions: Iterable[str]) -> str:
    return f"(or false {' '.join(conditions)})"


def _sum(form: Affine) -> str:
    terms = (f"(* {_number(form.coefficient(index))} v{index})" for index in sorted(form.terms))
    return f"(+ 0.0 {' '.join(terms)})"


# Decimal converts integers of any length, where str and int stop at 4,300 digits.
def _number(value: Fraction | float) -> str:
    numerator, denominator = value.as_integer_ratio()
    size = f"(/ {Decimal(abs(numerator))}.0 {Decimal(denominator)}.0)"
    return f"(- {size})" if numerator < 0 else size


def _fraction(text: str) -> Fraction:
    numerator, _, denominator = text.partition("/")
    return Fraction(Decimal(numerator)) / Fraction(Decimal(denominator or 1))
