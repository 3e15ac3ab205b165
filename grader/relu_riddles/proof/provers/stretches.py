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
from operator import itemgetter
from typing import NamedTuple

from relu_riddles.model.claim import Point
from relu_riddles.model.targets import FIRST_INPUT
from relu_riddles.proof.effort import Effort, Undecided
from relu_riddles.proof.goals import Floor, Goal
from relu_riddles.proof.scaled import Fanout, ScaledCircuit, product_cost

_EFFORT_PER_STRETCH = 20  # the fixed cost of handling a stretch, beside its partial sums
_SHORT = 4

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


class Stretch(NamedTuple):
    line: Line
    values: Vector
    slopes: Vector

    def part(self, start: int, length: int, stride: int = 1) -> "Stretch":
        values = [v + start * s for v, s in zip(self.values, self.slopes, strict=True)]
        slopes = self.slopes if stride == 1 else [s * stride for s in self.slopes]
        return Stretch(self.line.part(start, length, stride), values, slopes)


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
        stretches.append(Stretch(line, values, slopes))

    counts: list[int] = []
    for layer, cost in zip(scaled.layers, scaled.costs[1:], strict=False):
        neurons = [(scaled.neurons[i].below, scaled.neurons[i].above, fanouts[i]) for i in layer]
        weights = sum([len(fanout) for _, _, fanout in neurons])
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


def _split(stretch: Stretch, neurons: list[tuple[int, int, Fanout]]) -> Iterator[Stretch]:
    """Cross one layer. Along a stretch, each of its neurons changes sides at most once."""
    length = stretch.line.length
    values, slopes = list(stretch.values[len(neurons) :]), list(stretch.slopes[len(neurons) :])
    switches = []
    for (below, above, fanout), value, slope in zip(
        neurons, stretch.values, stretch.slopes, strict=False
    ):
        gain, other = (above, below) if (value or slope) > 0 else (below, above)
        _add(values, slopes, fanout, gain * value, gain * slope)
        last = value + slope * (length - 1)
        if value < 0 < last or last < 0 < value:
            change = other - gain
            switches.append((abs(value) // abs(slope) + 1, fanout, change * value, change * slope))
    start = 0
    for at, fanout, value, slope in sorted(switches, key=itemgetter(0)):
        if at > start:
            yield Stretch(stretch.line, values, tuple(slopes)).part(start, at - start)
            start = at
        _add(values, slopes, fanout, value, slope)
    yield Stretch(stretch.line, values, slopes).part(start, length - start)


def _merged(stretches: list[Stretch], labels: Labels) -> list[Stretch]:
    """Drop every point that has the same partial sums and the same label as one that is kept."""
    if len(stretches) < 2:
        return stretches
    period = len(labels)
    tracks: dict[object, list[tuple[int, Stretch]]] = {}
    for stretch in stretches:
        lead = next((row for row, slope in enumerate(stretch.slopes) if slope), 0)
        if stretch.slopes[lead] < 0:
            stretch = stretch.part(stretch.line.length - 1, stretch.line.length, stride=-1)
        # Wind back to a start that all stretches on the same track share.
        offset = stretch.values[lead] // stretch.slopes[lead] if stretch.slopes[lead] else 0
        base = tuple([v - offset * s for v, s in zip(stretch.values, stretch.slopes, strict=True)])
        x, dx = stretch.line.origin[0], stretch.line.direction[0]
        pattern = tuple([labels[(x + (t - offset) * dx) % period] for t in range(period)])
        tracks.setdefault((base, tuple(stretch.slopes), pattern), []).append((offset, stretch))

    kept = []
    for track in tracks.values():
        track.sort(key=lambda entry: (entry[0], -entry[1].line.length))
        covered = track[0][0]
        for offset, stretch in track:
            end = offset + stretch.line.length
            if end > covered:
                kept.append(
                    stretch if covered <= offset else stretch.part(covered - offset, end - covered)
                )
                covered = end
    return kept


def _first_miss(stretch: Stretch, labels: Labels) -> int | None:
    """The first point of a stretch that misses. For each label, the two outermost decide."""
    period, length = len(labels), stretch.line.length
    for first in range(min(period, length)):
        bounds = labels[(stretch.line.origin[0] + first * stretch.line.direction[0]) % period]
        last = first + (length - 1 - first) // period * period
        for value, slope, least in zip(stretch.values, stretch.slopes, bounds, strict=True):
            if value + slope * first < least:
                return first
            if value + slope * last < least:
                return (
                    first + ((value + slope * first - int(least)) // (-slope * period) + 1) * period
                )
    return None
