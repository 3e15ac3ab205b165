"""The provers. Each decides goals of some kind, and all have one interface.

A prover returns a point that misses one of the goals, or None as proof that there is none. It
raises Undecided for goals that are not of its kind, and when its effort is spent.
"""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from math import prod

from relu_riddles.model.claim import Point
from relu_riddles.proof.effort import Effort, Undecided
from relu_riddles.proof.goals import Goal
from relu_riddles.proof.provers import branching, noisy, regions, smt, stretches, sums, sweep
from relu_riddles.proof.provers.trimming import trimmed
from relu_riddles.proof.scaled import ScaledCircuit

Prover = Callable[[ScaledCircuit, Sequence[Goal], Effort], Point | None]
Provers = list[tuple[Prover, float]]  # each with its share of the effort that is left


def on_the_reals(
    scaled: ScaledCircuit, goals: Sequence[Goal], effort: Effort, many_lines: int = 256
) -> Point | None:
    """What holds on all reals holds on the integers, and on a large grid it is quicker to prove."""
    lines = sum(prod(axis.stop - axis.start for axis in goal.axes[:-1]) for goal in goals)
    labels = max(len({floor.value for floor in goal.margins[0].floors}) for goal in goals)
    if lines <= many_lines or labels > 1:
        raise Undecided
    if first_answer(_ON_REALS, scaled, [goal.on_the_reals for goal in goals], effort):
        raise Undecided
    return None


def without_small_parts(
    scaled: ScaledCircuit, goals: Sequence[Goal], effort: Effort
) -> Point | None:
    """Parts that hardly change the output can have far more cases than all the rest."""
    smaller, stricter = trimmed(scaled, goals, effort.part(1 / 6))
    provers = [entry for entry in provers_for(goals) if entry[0] is not without_small_parts]
    miss = first_answer(provers, ScaledCircuit(smaller), stricter, effort)
    if miss and not any(goal.is_missed(miss, *scaled.heads_at(miss)) for goal in goals):
        raise Undecided
    return miss


def first_answer(
    provers: Provers,
    scaled: ScaledCircuit,
    goals: Sequence[Goal],
    effort: Effort,
    simple_miss: Callable[[], Point | None] = lambda: None,
) -> Point | None:
    """Ask one prover after another. Once one has given up, a `simple_miss` is cheaper."""
    for prover, share in provers:
        with suppress(Undecided):
            return prover(scaled, goals, effort.part(share))
        if effort.spent and (miss := simple_miss()):
            return miss
    raise Undecided


_merging_stretches = partial(stretches.find_miss, patient=False)

# In the order in which they are tried.
_ON_REALS: Provers = [
    (regions.find_miss, 1),
    (smt.find_miss_among_many, 1 / 4),
    (branching.find_miss, 7 / 8),
    (smt.find_miss, 1),
]
_STRAIGHT: Provers = [
    # These two small shares are enough for nearly all answers on integers.
    (partial(on_the_reals, many_lines=16), 1 / 256),
    (_merging_stretches, 1 / 32),
    (without_small_parts, 15 / 16),
    (on_the_reals, 1 / 3),
    (_merging_stretches, 1),
    (noisy.find_miss_in_ensemble, 7 / 8),
    (noisy.find_miss, 3 / 4),
    (stretches.find_miss, 1),
    (sums.find_miss, 1 / 8),
    (sweep.find_miss, 1),
    *_ON_REALS,
]


def provers_for(goals: Sequence[Goal]) -> Provers:
    if any(goal.is_curved for goal in goals):  # no other prover reads a curve
        return [(without_small_parts, 15 / 16), (regions.find_miss, 1)]
    return _STRAIGHT
