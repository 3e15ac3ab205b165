"""Decide a goal on evenly spaced points of lines, without visiting the points.

A stretch is a row of such points on which every neuron passed so far stays on one side of its kink.
There, the partial sum of each remaining neuron is `value + slope * t`. Crossing a layer splits
stretches at the kinks. Stretches with the same partial sums and the same labels have the same
future, so only one of them is kept: that is what makes a range of 2**n points cheap.

Take s = x - 2 * relu(x - 4) on the integers from 0 to 8:

    x   0 1 2 3 4 | 5 6 7 8      the kink splits the line into two stretches
    s   0 1 2 3 4 | 3 2 1 0      the second, turned round, lies within the first

The labels x % 2 agree as well, so the second stretch is dropped, and five points stand for nine.
"""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import product
from math import prod
from operator import itemgetter, neg, sub
from typing import NamedTuple

from msgspec import Struct

from relu_riddles.model.claim import Point
from relu_riddles.model.targets import FIRST_INPUT
from relu_riddles.proof.effort import Effort, Undecided
from relu_riddles.proof.goals import Floor, Goal
from relu_riddles.proof.scaled import Fanout, ScaledCircuit, ScaledNeuron, product_cost

_EFFORT_PER_STRETCH = 20  # the fixed cost of handling a stretch, beside its partial sums
_SHORT = 4
_PLACE = itemgetter(0, 1)

Vector = Sequence[int]
Labels = list[tuple[float, ...]]  # for each x % period, the least value that each margin may take


class Line(NamedTuple):
    """The points `(origin + t * direction) / unit` for t in `range(length)`."""

    origin: Vector
    direction: Vector
    length: int

    def part(self, start: int, length: int, stride: int = 1) -> "Line":
        origin = [x + start * dx for x, dx in zip(self.origin, self.direction, strict=True)]
        return Line(origin, [dx * stride for dx in self.direction], length)


class Stretch(Struct):
    """The points t of a line from `first` to before `end`. The `values` are those for t = 0."""

    line: Line
    first: int
    end: int
    values: list[int]
    slopes: list[int]


def find_miss(
    scaled: ScaledCircuit, goals: Sequence[Goal], effort: Effort, patient: bool = True
) -> Point | None:
    """The prover for integers. Unless it is `patient`, it gives up on folds that do not merge."""
    require_lines(scaled, goals)
    misses = (
        miss_on_lines(scaled, goal, grid_lines(goal, effort), effort, patient=patient)
        for goal in goals
    )
    return next(filter(None, misses), None)


def require_lines(scaled: ScaledCircuit, goals: Sequence[Goal]) -> None:
    """Stretches are for kinks on lines of integers, and gain nothing on many very short lines."""
    for goal in goals:
        *across, along = goal.axes
        many_short = len(across) > 1 and along.stop - along.start <= _SHORT
        if many_short or goal.phase != FIRST_INPUT or scaled.circuit.has_steps:
            raise Undecided


def grid_lines(goal: Goal, effort: Effort) -> Iterator[Line]:
    """Lines along the last input that cover the goal's box of integers."""
    *across, along = goal.axes
    effort.spend(min(2**62, _EFFORT_PER_STRETCH * prod(axis.stop - axis.start for axis in across)))
    for others in product(*across):
        yield Line([*others, along.start], [0] * len(across) + [1], along.stop - along.start)


def miss_on_lines(
    scaled: ScaledCircuit,
    goal: Goal,
    lines: Iterable[Line],
    effort: Effort,
    unit: int = 1,
    patient: bool = True,
) -> Point | None:
    """A point of `lines` that lies in the goal's region and misses it, or None if none does."""
    fanouts, scales = scaled.fanouts(goal)
    labels = labels_of(goal, [scale * unit for scale in scales])
    rows, keeping = len(scaled.neurons) + 2, product_cost(scaled.bits, 0)

    stretches = []
    for line in clipped(lines, goal, unit):
        effort.spend(rows * (keeping + scaled.costs[0]))
        values, slopes = [0] * rows, [0] * rows
        for index, start in enumerate(zip([unit, *line.origin], [0, *line.direction], strict=True)):
            _add(values, slopes, fanouts[index], *start)
        stretches.append(Stretch(line, 0, line.length, values, slopes))

    counts: list[int] = []
    for layer, cost in zip(scaled.layers, scaled.costs[1:], strict=False):
        neurons, weights = [], 0
        for index in layer:
            neurons.append((scaled.neurons[index], fanouts[index]))
            weights += len(fanouts[index])
        crossing = _EFFORT_PER_STRETCH + 2 * keeping * len(layer) + weights * cost / 2
        pieces = []
        counts.append(len(stretches := _merged(stretches, labels)))
        if not patient and _are_multiplying(counts, scaled):
            raise Undecided
        for stretch in stretches:
            effort.spend(crossing + len(stretch.values) * keeping)
            for piece in _split(stretch, neurons):
                effort.spend(_EFFORT_PER_STRETCH + len(piece.values) * keeping)
                pieces.append(piece)
        stretches = pieces

    for stretch in stretches:
        if (t := _first_miss(stretch, labels)) is not None:
            return tuple(Fraction(x, unit) for x in stretch.line.part(t, 1).origin)
    return None


def _are_multiplying(counts: list[int], scaled: ScaledCircuit) -> bool:
    """Whether the counts of stretches before each layer so far show folds that do not merge."""
    doubling = 3 < len(counts) < len(scaled.layers) - 3 and counts[-1] > 6 * counts[-4]
    return doubling or counts[-1] > counts[0] * (4 * len(scaled.neurons) + 16)


def labels_of(goal: Goal, scales: list[int]) -> Labels:
    """The goal's floors, for margins that are held as their true values times `scales`."""
    floors = (
        [_least(floor, scale) for floor in margin.floors]
        for margin, scale in zip(goal.margins, scales, strict=True)
    )
    return list(zip(*floors, strict=True))


def _least(bound: Floor, scale: int) -> float:
    """The least integer that clears the scaled bound."""
    if isinstance(bound.value, float):
        return bound.value
    whole, rest = divmod(bound.value.numerator * scale, bound.value.denominator)
    return whole + 1 if bound.strict or rest else whole


def clipped(lines: Iterable[Line], goal: Goal, unit: int) -> Iterator[Line]:
    """The part of each line that lies in the goal's region."""
    # Lines on integers come cut to the box.
    walls = goal.where if all(span.whole for span in goal.box) else goal.walls
    for line in lines:
        first, last = 0, line.length - 1
        origin, direction = [unit, *line.origin], [0, *line.direction]
        for wall, strict in walls:
            value = sum(weight * origin[i] for i, weight in wall.terms.items()) - strict
            slope = sum(weight * direction[i] for i, weight in wall.terms.items())
            if slope > 0:
                first = max(first, -(value // slope))
            elif slope < 0:
                last = min(last, value // -slope)
            elif value < 0:
                last = -1
        if first <= last:
            yield line.part(first, last - first + 1)


def _add(values: list[int], slopes: list[int], fanout: Fanout, value: int, slope: int) -> None:
    if value or slope:
        for row, weight in fanout:
            values[row] += weight * value
            slopes[row] += weight * slope


def _split(stretch: Stretch, neurons: list[tuple[ScaledNeuron, Fanout]]) -> Iterator[Stretch]:
    """Cross one layer. Along a stretch, each of its neurons changes sides at most once."""
    line, first, end = stretch.line, stretch.first, stretch.end
    values, slopes = stretch.values[len(neurons) :], stretch.slopes[len(neurons) :]
    switches = []
    for row, ((_, below, above, _), fanout) in enumerate(neurons):
        value, slope = stretch.values[row], stretch.slopes[row]
        at_first, at_last = value + slope * first, value + slope * (end - 1)
        gain, other = (above, below) if (at_first or slope) > 0 else (below, above)
        if gain:
            _add(values, slopes, fanout, gain * value, gain * slope)
        if at_first < 0 < at_last or at_last < 0 < at_first:
            at, change = first + abs(at_first) // abs(slope) + 1, other - gain
            switches.append((at, row, fanout, change * value, change * slope))
    for at, _, fanout, value, slope in sorted(switches):
        if at > first:
            yield Stretch(line, first, at, values.copy(), slopes.copy())
            first = at
        _add(values, slopes, fanout, value, slope)
    yield Stretch(line, first, end, values, slopes)


def _merged(stretches: list[Stretch], labels: Labels) -> list[Stretch]:
    """Drop every point that has the same partial sums and the same label as one that is kept."""
    if len(stretches) < 2:
        return stretches
    tracks: dict[object, list[tuple[int, int, int, Stretch]]] = {}
    for stretch in stretches:
        track, turn, offset = _track(stretch, labels)
        low = offset + (stretch.first if turn > 0 else 1 - stretch.end)
        # Of those that start together, the longest comes first.
        tracks.setdefault(track, []).append((low, stretch.first - stretch.end, turn, stretch))

    kept = []
    for entries in tracks.values():
        entries.sort(key=_PLACE)
        covered = entries[0][0]
        for low, minus_length, turn, stretch in entries:
            if (high := low - minus_length) > covered:
                if covered > low and turn > 0:
                    stretch.first += covered - low
                elif covered > low:
                    stretch.end -= covered - low
                kept.append(stretch)
                covered = high
    return kept


def _track(stretch: Stretch, labels: Labels) -> tuple[object, int, int]:
    """The endless row of partial sums and labels that the stretch lies on.

    Its point t has the place `turn * t + offset` there. Those two are returned too.
    """
    values, slopes, turn, offset = stretch.values, stretch.slopes, 1, -stretch.first
    if lead := next(filter(None, slopes), 0):
        turn, offset = 1 if lead > 0 else -1, values[slopes.index(lead)] // abs(lead)
        slopes = slopes if lead > 0 else list(map(neg, slopes))
    base = map(sub, values, map(offset.__mul__, slopes))
    dx, period = turn * stretch.line.direction[0], len(labels)
    x = stretch.line.origin[0] - offset * dx
    pattern = [labels[(x + place * dx) % period] for place in range(period)]
    return (*base, *slopes, *pattern), turn, offset


def _first_miss(stretch: Stretch, labels: Labels) -> int | None:
    """The first point of a stretch that misses. For each label, the two outermost decide."""
    period, end = len(labels), stretch.end
    for first in range(stretch.first, min(stretch.first + period, end)):
        bounds = labels[(stretch.line.origin[0] + first * stretch.line.direction[0]) % period]
        last = first + (end - 1 - first) // period * period
        for value, slope, least in zip(stretch.values, stretch.slopes, bounds, strict=True):
            if value + slope * first < least:
                return first
            if value + slope * last < least:
                return (
                    first + ((value + slope * first - int(least)) // (-slope * period) + 1) * period
                )
    return None
