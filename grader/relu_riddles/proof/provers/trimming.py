"""Take the parts of small effect out of a network, and make its goals stricter by that much."""

from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from relu_riddles.model.affine import Affine, nearest_float
from relu_riddles.model.circuit import Circuit
from relu_riddles.model.claim import Span
from relu_riddles.proof.effort import Effort, Undecided
from relu_riddles.proof.goals import Goal
from relu_riddles.proof.provers.bends import ONE, Ceiling, Ranges
from relu_riddles.proof.scaled import ScaledCircuit

_FEW_NEURONS = 12  # a network with fewer is quick to prove whole
_FEW_TAKEN = 3  # taking out fewer gains little
_SMALL = 8  # all parts may take half of the tolerance, and each one so many times less
_OPEN_ROOM = Fraction(1, 100)  # where one side has no floor, as behind a sigmoid


def trimmed(
    scaled: ScaledCircuit, goals: Sequence[Goal], effort: Effort
) -> tuple[Circuit, list[Goal]]:
    """A much smaller circuit, and goals for it that imply these. Else it raises Undecided."""
    circuit, goal = scaled.circuit, goals[0]
    # A relative tolerance has one goal for each orthant, in which this sum is `sum(abs(inputs))`.
    relative = abs(_allowance(goal).coefficient(1))
    room = Ceiling(int(min(map(_room, goals)) * ONE / 2), int(relative * ONE / 2))
    small = Ceiling(room.level // _SMALL, room.growth // _SMALL)
    if len(scaled.neurons) < _FEW_NEURONS or not _has_small_terms(circuit, goal.box, small):
        raise Undecided
    ranges = Ranges(scaled, list(dict.fromkeys(goal.box for goal in goals)), effort)

    kept, rest, lost = Affine({}), circuit.head, Ceiling(0, 0)
    while (last := max(rest.terms, default=0)) >= circuit.first_neuron:
        term = Affine({last: rest.terms[last]}, rest.scale)
        ways = [(ranges.of_terms(term), others := rest - term)]
        splits = filter(None, (ranges.split(rest, cancel) for cancel in (True, False)))
        ways += ((ranges.of_bend(bend), left) for bend, left in splits)
        losses = ((Ceiling(*map(max, *ceilings)), left) for ceilings, left in ways)
        fitting = [(loss, left) for loss, left in losses if _fits(loss, small)]
        if fitting and _fits(lost.plus(small), room):
            loss, rest = min(fitting, key=lambda way: len(way[1].terms))
            lost = lost.plus(loss)
        else:
            kept, rest = kept + term, others

    smaller = Circuit(circuit.inputs, circuit.neurons, (kept + rest,)).pruned()
    if len(scaled.neurons) - len(smaller.neurons) < _FEW_TAKEN:
        raise Undecided
    share = Fraction(lost.growth, ONE) / relative if lost.growth else 0
    return smaller, [_stricter(goal, Fraction(lost.level, ONE), share) for goal in goals]


def _fits(ceiling: Ceiling, room: Ceiling) -> bool:
    return ceiling.level <= room.level and ceiling.growth <= room.growth


def _stricter(goal: Goal, level: Fraction, share: Fraction | int) -> Goal:
    lost = _allowance(goal) * share + level
    return goal._replace(margins=tuple(m._replace(rest=m.rest - lost) for m in goal.margins))


def _allowance(goal: Goal) -> Affine:
    """The part of the tolerance that grows with the inputs. The target cancels in this sum."""
    return (goal.margins[0].rest + goal.margins[1].rest) * Fraction(1, 2)


def _room(goal: Goal) -> Fraction:
    """The least fixed part of the tolerance."""
    pairs = {(a.value, b.value) for a, b in zip(*(m.floors for m in goal.margins), strict=True)}
    return min(-(a + b) / 2 if isinstance(a + b, Fraction) else _OPEN_ROOM for a, b in pairs)


def _has_small_terms(circuit: Circuit, box: tuple[Span, ...], small: Ceiling) -> bool:
    """A quick look in floats at a few points, as most networks have nothing to take out."""
    lows = [
        nearest_float(min(span.high or 0, 0) - 1 if span.low is None else span.low) for span in box
    ]
    highs = [
        nearest_float(max(span.low or 0, 0) + 1 if span.high is None else span.high) for span in box
    ]
    shares = np.random.default_rng(0).random((32, len(box)))
    with np.errstate(all="ignore"):
        sizes = abs(circuit.trace(lows + shares * np.subtract(highs, lows))).max(axis=1)
    head, most = circuit.head, nearest_float(sum(small), ONE)
    terms = ((i, w) for i, w in head.terms.items() if i >= circuit.first_neuron)
    effects = [nearest_float(abs(w), head.scale) * float(sizes[i]) for i, w in terms]
    slight = [effect for effect in effects if effect < most]
    return bool(slight) and sum(slight) < _SMALL * most
