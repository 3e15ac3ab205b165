"""Decide goals on a box of many real inputs, by branch and bound."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from math import inf
from typing import NamedTuple

import numpy as np

from relu_riddles.model.affine import Affine, variable
from relu_riddles.model.circuit import Circuit
from relu_riddles.model.claim import Point, Span
from relu_riddles.proof.effort import Effort, Undecided
from relu_riddles.proof.goals import Goal
from relu_riddles.proof.provers.plain import plain
from relu_riddles.proof.provers.relaxation import Relaxation, RelaxedPart
from relu_riddles.proof.scaled import ScaledCircuit

_EFFORT_PER_GOAL = 200
_MOST_FORMS = 40
_PARTS_PER_TRY = 8  # the best point of a part that is still split may already be a miss
_MOST_TIES = 20  # points that are too close for floats to call. Z3 is exact, so it takes over.


def find_miss(scaled: ScaledCircuit, goals: Sequence[Goal], effort: Effort) -> Point | None:
    unbounded = any(None in (span.low, span.high) for goal in goals for span in goal.box)
    if unbounded or scaled.circuit.has_steps or not all(goal.is_on_reals for goal in goals):
        raise Undecided
    circuit, ties = plain(scaled, effort), 0
    for box in dict.fromkeys(goal.box for goal in goals):
        own = [goal for goal in goals if goal.box == box]
        with np.errstate(all="ignore"):
            for count, part in enumerate(_open_parts(circuit, own, effort), 1):
                if part.is_split and count % _PARTS_PER_TRY:
                    continue
                effort.spend(scaled.effort + _EFFORT_PER_GOAL * len(own))
                point = tuple(map(_within, box, np.nan_to_num(part.inputs)))
                (head,) = scaled.heads_at(point)
                if any(goal.is_missed(point, head) for goal in own):
                    return point
                if (ties := ties + (not part.is_split)) > _MOST_TIES:
                    raise Undecided
    if ties:
        raise Undecided
    return None


class _Question(NamedTuple):
    """Is there a point within all `walls` at which all `shortfalls` are at least 0?"""

    walls: list[Affine]
    shortfalls: list[Affine]


def _open_parts(circuit: Circuit, goals: Sequence[Goal], effort: Effort) -> Iterator[RelaxedPart]:
    """Parts in which one of the goals, which share a box, may be missed."""
    box, least = goals[0].box, circuit.neuron_indices.stop  # a variable for the least shortfall
    relaxation = Relaxation(circuit, box, least + 1, effort)
    questions = list[_Question]()
    for side, margin in enumerate(goals[0].margins):
        for form in _maxima(circuit, circuit.head * -margin.sign, effort):
            effort.spend(10 * len(goals) ** 2)
            questions += _questions(goals, side, relaxation.rewritten(form * -margin.sign))
    whole = relaxation.whole
    reach = max(whole.sum_of(form).size for _, forms in questions for form in forms)
    whole.set_range(least, -reach, reach)
    for walls, shortfalls in questions:
        limits = [*walls, *(shortfall - variable(least) for shortfall in shortfalls)]
        region = whole.within(*((whole.sum_of(form), 0, inf) for form in limits))
        parts = relaxation.parts(region, whole.sum_of(variable(least)), 0)
        yield from (part for part in parts if not part.bound < 0)


def _maxima(circuit: Circuit, form: Affine, effort: Effort) -> list[Affine]:
    """Forms whose largest is this one: with a positive weight, a ReLU is the larger of two sums.

    Splitting goes through both as well, so this gains only where several ways lead to one form.
    """
    forms, ways = {form: None}, 1
    for index in reversed(circuit.neuron_indices):
        for old in [own for own in forms if own.terms.get(index, 0) > 0]:
            effort.spend(_EFFORT_PER_GOAL + 3 * len(old.terms))
            off = old - variable(index) * (weight := old.coefficient(index))
            del forms[old]
            forms |= dict.fromkeys([off, off + circuit.neuron(index).z * weight])
            ways += 1
        if len(forms) > _MOST_FORMS:
            return [form]
    return list(forms) if ways > len(forms) else [form]


def _questions(goals: Sequence[Goal], side: int, head: Affine) -> list[_Question]:
    """A question for each goal's margin on one side, or a single one that stands for them all.

    An output that is above the largest of some sums is above each of them. Where each goal's walls
    say that its own shortfall is the least, a point that misses one goal thus has all at least 0.
    """
    shortfalls = [goal.margins[side].shortfall(head) for goal in goals]
    each = [
        _Question([wall.form for wall in goal.where], [shortfall])
        for goal, shortfall in zip(goals, shortfalls, strict=True)
    ]
    shared = [wall for wall in each[0].walls if all(wall in other.walls for other in each)]
    for walls, (own,) in each:
        if len(walls) != len(shared) + len(goals) - 1 or not all(
            other == own or other - own in walls for other in shortfalls
        ):
            return each
    return [_Question(shared, shortfalls)]


def _within(span: Span, x: float) -> Fraction:
    assert span.low is not None and span.high is not None
    return min(max(Fraction(x), span.low), span.high)
