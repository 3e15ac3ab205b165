"""The provers. Each decides goals of some kind, and all have one interface.

A prover returns a point that misses one of the goals, or None as proof that there is none. It
raises Undecided for goals that are not of its kind, and when it runs out of steps.
"""

from collections.abc import Callable, Sequence

from relu_riddles.model.claim import Point
from relu_riddles.proof.budget import StepBudget
from relu_riddles.proof.goals import Goal
from relu_riddles.proof.provers import noisy_runs, regions, runs, smt, sums, sweep
from relu_riddles.proof.scaled import ScaledCircuit

Prover = Callable[[ScaledCircuit, Sequence[Goal], StepBudget], Point | None]

# In the order in which they are tried, each with its share of the steps that are left.
PROVERS: list[tuple[Prover, float]] = [
    (runs.find_miss_in_few_runs, 1),
    (noisy_runs.find_miss, 3 / 4),
    (runs.find_miss, 1),
    (sums.find_miss, 1 / 8),
    (sweep.find_miss, 1),
    (regions.find_miss, 1),
    (smt.find_miss, 1 / 4),
    (smt.find_miss_goal_by_goal, 1),
]
CURVE_PROVERS: list[tuple[Prover, float]] = [(regions.find_miss, 1)]  # no other reads a curve
