"""Decide goals on long ranges of integers, for folds whose weights carry rounding noise.

With a weight such as 0.1, the two halves of a fold land almost on each other, but not exactly, so
exact stretches never merge. Bundles do merge, and give a bound on how far any point can miss. Where
the bound is too wide, the range is halved, worst half first, down to pieces that stretches decide.

An ensemble is a sum of networks that read nothing of each other. Their errors have nothing in
common, so each member is bounded on its own.
"""

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from functools import cached_property
from math import inf
from operator import itemgetter

from relu_riddles.model.affine import Affine, combine
from relu_riddles.model.circuit import Circuit
from relu_riddles.model.claim import Point
from relu_riddles.proof.effort import Effort, Undecided
from relu_riddles.proof.goals import Goal
from relu_riddles.proof.provers import stretches
from relu_riddles.proof.provers.bundling import Bound, Label
from relu_riddles.proof.provers.stretches import Line
from relu_riddles.proof.provers.sweep import Sweep
from relu_riddles.proof.scaled import ScaledCircuit

_BOUNDS_PER_LINE = (
    8  # a line is short if going through its points costs no more than so many bounds
)
_LEAST_BOUND = 10_000  # the effort that a bound counts for, even if it gave up early
_EXACT = 16  # what a point costs in exact stretches, in evaluations of the network
_DEEP = 3  # layers. Members with fewer are no folds, and are bounded together.

Layers = list[list[int]]


def find_miss(scaled: ScaledCircuit, goals: Sequence[Goal], effort: Effort) -> Point | None:
    stretches.require_lines(scaled, goals)
    return _by_halving(scaled, goals, [scaled.layers], effort)


def find_miss_in_ensemble(
    scaled: ScaledCircuit, goals: Sequence[Goal], effort: Effort
) -> Point | None:
    stretches.require_lines(scaled, goals)
    if len(members := _members(scaled)) < 2:
        raise Undecided
    return _by_halving(scaled, goals, members, effort)


def _by_halving(
    scaled: ScaledCircuit, goals: Sequence[Goal], members: list[Layers], effort: Effort
) -> Point | None:
    for goal in goals:
        bounds = bounds_for(scaled, goal, members, effort)
        points = _Points(scaled, goal, effort)
        for whole in stretches.clipped(stretches.grid_lines(goal, effort), goal, unit=1):
            before = effort.spent
            pending = [whole] if shortfall(bounds, whole) >= 0 else []
            worth = _BOUNDS_PER_LINE * max(effort.spent - before, _LEAST_BOUND)
            while pending:
                line = pending.pop()
                if line.length > 1 and line.length * points.effort_for_each > worth:
                    pending += _open_halves(bounds, line)
                elif miss := points.miss_on(line):
                    return miss
    return None


def _open_halves(bounds: list[Bound], line: Line) -> list[Line]:
    """The halves that are not proved, with the worse one last."""
    middle = line.length // 2
    halves = [line.part(0, middle), line.part(middle, line.length - middle)]
    rated = sorted(((shortfall(bounds, half), half) for half in halves), key=itemgetter(0))
    return [half for most, half in rated if most >= 0]


class _Points:
    """Decides a short line: in floats if their rounding is small enough, and else exactly."""

    def __init__(self, scaled: ScaledCircuit, goal: Goal, effort: Effort) -> None:
        self.scaled, self.goal, self.effort = scaled, goal, effort

    @cached_property
    def _sweep(self) -> Sweep | None:
        with suppress(Undecided):
            sweep = Sweep(self.scaled, self.goal, self.effort.part(1 / 8))
            return sweep if sweep.is_sharp else None
        return None

    @property
    def effort_for_each(self) -> float:
        return self._sweep.effort_for_each if self._sweep else _EXACT * self.scaled.effort

    def miss_on(self, line: Line) -> Point | None:
        if self._sweep is None:
            return stretches.miss_on_lines(self.scaled, self.goal, [line], self.effort)
        *across, first = line.origin
        axes = [*(range(x, x + 1) for x in across), range(first, first + line.length)]
        return self._sweep.miss(axes, self.effort)


def shortfall(bounds: list[Bound], line: Line) -> Fraction | float:
    """At most how far a point of the line falls short of a floor. Below 0, it is a proof."""
    totals: dict[tuple[Label, int], Fraction] = {}
    for bound in bounds:
        if (lowest := bound.lowest(line)) is None:
            return inf
        for key, value in lowest.items():
            totals[key] = totals.get(key, 0) + value
    floors = ((label[side].value, total) for (label, side), total in totals.items())
    return max(floor if isinstance(floor, float) else floor - total for floor, total in floors)


def bounds_for(
    scaled: ScaledCircuit, goal: Goal, members: list[Layers], effort: Effort
) -> list[Bound]:
    """Bounds for parts of the goal's margins. The parts add up to exactly the margins."""
    circuit = scaled.circuit
    margins = [circuit.head * margin.sign + margin.rest for margin in goal.margins]
    if len(members) == 1:
        return [Bound(circuit, members[0], margins, goal, effort)]
    shares = [_share(circuit, layers) for layers in members]
    bounds = [
        Bound(circuit, layers, [share * margin.sign for margin in goal.margins], goal, effort)
        for layers, share in zip(members, shares, strict=True)
    ]
    taken = combine((1, share) for share in shares)
    rests = [total - taken * m.sign for total, m in zip(margins, goal.margins, strict=True)]
    return [*bounds, Bound(circuit, [], rests, goal, effort)]


def _share(circuit: Circuit, layers: Layers) -> Affine:
    """A member's terms of the head. With skips, it has terms of the inputs too.

    The head holds only the total of those. A member's own are in proportion to those of the last
    of its neurons that has any.
    """
    head, indices = circuit.head, {index for layer in layers for index in layer}
    own = Affine({i: weight for i, weight in head.terms.items() if i in indices}, head.scale)
    for z in (circuit.neuron(index).z for index in sorted(indices, reverse=True)):
        direct = Affine({i: w for i, w in z.terms.items() if i < circuit.first_neuron}, z.scale)
        if direct.weights and (last := max(z.terms)) in indices:
            return own + direct * (own.coefficient(last) / z.coefficient(last))
    return own


def _members(scaled: ScaledCircuit) -> list[Layers]:
    """The neurons in groups that read nothing of each other, each in its layers."""
    groups: dict[int, set[int]] = {}
    for index, neuron in scaled.neurons.items():
        read = {id(groups[i]): groups[i] for i in neuron.terms if i in groups}
        group = max(read.values(), key=len, default=set())
        for i in {index}.union(*(other for other in read.values() if other is not group)):
            group.add(i)
            groups[i] = group

    def layered(group: set[int]) -> Layers:
        return [own for layer in scaled.layers if (own := [i for i in layer if i in group])]

    distinct = {id(group): group for group in groups.values()}.values()
    deep = [
        layers
        for group in distinct
        if len(group) >= _DEEP and len(layers := layered(group)) >= _DEEP
    ]
    shallow = groups.keys() - {index for layers in deep for layer in layers for index in layer}
    return [*deep, layered(shallow)] if shallow else deep
