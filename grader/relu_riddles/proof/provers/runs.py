"""Decide a goal on evenly spaced points of lines, without visiting the points.

A run is a stretch of such points on which every neuron passed so far stays on one side of its
kink. On a run, the partial sum of each remaining neuron is `value + step * t`. Crossing a layer
splits runs at the kinks. Runs with the same partial sums and the same labels have the same future,
so only one of them is kept: that is what makes a range of 2**n points cheap.

Take s = x - 2 * relu(x - 4) on the integers from 0 to 8:

    x   0 1 2 3 4 | 5 6 7 8      the kink splits the line into two runs
    s   0 1 2 3 4 | 3 2 1 0      the second, turned round, lies within the first

The labels x % 2 agree as well, so the second run is dropped, and five points stand for nine.
"""

from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from itertools import product
from math import inf, prod
from operator import itemgetter
from typing import NamedTuple

from relu_riddles.model.claim import Point
from relu_riddles.model.targets import FIRST_INPUT
from relu_riddles.proof.budget import StepBudget, Undecided
from relu_riddles.proof.goals import Floor, Goal
from relu_riddles.proof.scaled import Fanout, ScaledCircuit, product_cost

_STEPS_PER_RUN = 20  # the fixed cost of handling a run, beside its partial sums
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


class Run(NamedTuple):
    line: Line
    values: Vector
    steps: Vector

    def part(self, start: int, length: int, stride: int = 1) -> "Run":
        values = [v + start * s for v, s in zip(self.values, self.steps, strict=True)]
        steps = self.steps if stride == 1 else [s * stride for s in self.steps]
        return Run(self.line.part(start, length, stride), values, steps)


def find_miss(
    scaled: ScaledCircuit, goals: Sequence[Goal], budget: StepBudget, most_runs: float = inf
) -> Point | None:
    """The prover for integers. It gives up when one line has become more than `most_runs`."""
    require_lines(scaled, goals)
    misses = (
        miss_on_lines(scaled, goal, grid_lines(goal, budget), budget, most_runs=most_runs)
        for goal in goals
    )
    return next(filter(None, misses), None)


def find_miss_in_few_runs(
    scaled: ScaledCircuit, goals: Sequence[Goal], budget: StepBudget
) -> Point | None:
    """The same prover, but it gives up early on folds that do not merge."""
    return find_miss(scaled, goals, budget, most_runs=4 * len(scaled.units) + 16)


def require_lines(scaled: ScaledCircuit, goals: Sequence[Goal]) -> None:
    """Runs are for kinks on lines of integers, and gain nothing on many very short lines."""
    for goal in goals:
        *across, along = goal.axes
        many_short = len(across) > 1 and along.stop - along.start <= _SHORT
        if many_short or goal.phase != FIRST_INPUT or scaled.circuit.has_steps:
            raise Undecided


def grid_lines(goal: Goal, budget: StepBudget) -> Iterator[Line]:
    """Lines along the last input that cover the goal's box of integers."""
    *across, along = goal.axes
    budget.spend(min(2**62, _STEPS_PER_RUN * prod(axis.stop - axis.start for axis in across)))
    for others in product(*across):
        yield Line([*others, along.start], [0] * len(across) + [1], along.stop - along.start)


def miss_on_lines(
    scaled: ScaledCircuit,
    goal: Goal,
    lines: Iterable[Line],
    budget: StepBudget,
    unit: int = 1,
    most_runs: float = inf,
) -> Point | None:
    """A point of `lines` that lies in the goal's region and misses it, or None if none does."""
    fanouts, scales = scaled.fanouts(goal)
    labels = labels_of(goal, [scale * unit for scale in scales])
    rows, keeping = len(scaled.units) + 2, product_cost(scaled.bits, 0)

    runs = []
    for line in clipped(lines, goal, unit):
        budget.spend(rows * (keeping + scaled.costs[0]))
        values, steps = [0] * rows, [0] * rows
        for index, start in enumerate(zip([unit, *line.origin], [0, *line.direction], strict=True)):
            _add(values, steps, fanouts[index], *start)
        runs.append(Run(line, values, steps))

    most_runs *= len(runs)
    for layer, cost in zip(scaled.layers, scaled.costs[1:], strict=False):
        neurons = [(scaled.units[i].below, scaled.units[i].above, fanouts[i]) for i in layer]
        weights = sum([len(fanout) for _, _, fanout in neurons])
        crossing = _STEPS_PER_RUN + 2 * keeping * len(layer) + weights * cost / 2
        pieces = []
        if len(runs := _merged(runs, labels)) > most_runs:
            raise Undecided
        for run in runs:
            budget.spend(crossing + len(run.values) * keeping)
            for piece in _split(run, neurons):
                budget.spend(_STEPS_PER_RUN + len(piece.values) * keeping)
                pieces.append(piece)
        runs = pieces

    for run in runs:
        if (t := _first_miss(run, labels)) is not None:
            return tuple(Fraction(x, unit) for x in run.line.part(t, 1).origin)
    return None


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
            step = sum(weight * direction[i] for i, weight in wall.terms.items())
            if step > 0:
                first = max(first, -(value // step))
            elif step < 0:
                last = min(last, value // -step)
            elif value < 0:
                last = -1
        if first <= last:
            yield line.part(first, last - first + 1)


def _add(values: list[int], steps: list[int], fanout: Fanout, value: int, step: int) -> None:
    if value or step:
        for row, weight in fanout:
            values[row] += weight * value
            steps[row] += weight * step


def _split(run: Run, neurons: list[tuple[int, int, Fanout]]) -> Iterator[Run]:
    """Cross one layer. Along a run, each of its neurons changes sides at most once."""
    length = run.line.length
    values, steps = list(run.values[len(neurons) :]), list(run.steps[len(neurons) :])
    switches = []
    for (below, above, fanout), value, step in zip(neurons, run.values, run.steps, strict=False):
        gain, other = (above, below) if (value or step) > 0 else (below, above)
        _add(values, steps, fanout, gain * value, gain * step)
        last = value + step * (length - 1)
        if value < 0 < last or last < 0 < value:
            change = other - gain
            switches.append((abs(value) // abs(step) + 1, fanout, change * value, change * step))
    start = 0
    for at, fanout, value, step in sorted(switches, key=itemgetter(0)):
        if at > start:
            yield Run(run.line, values, tuple(steps)).part(start, at - start)
            start = at
        _add(values, steps, fanout, value, step)
    yield Run(run.line, values, steps).part(start, length - start)


def _merged(runs: list[Run], labels: Labels) -> list[Run]:
    """Drop every point that has the same partial sums and the same label as one that is kept."""
    if len(runs) < 2:
        return runs
    period = len(labels)
    tracks: dict[object, list[tuple[int, Run]]] = {}
    for run in runs:
        lead = next((row for row, step in enumerate(run.steps) if step), 0)
        if run.steps[lead] < 0:
            run = run.part(run.line.length - 1, run.line.length, stride=-1)
        # Wind back to a start that all runs on the same track share.
        offset = run.values[lead] // run.steps[lead] if run.steps[lead] else 0
        base = tuple([v - offset * s for v, s in zip(run.values, run.steps, strict=True)])
        x, dx = run.line.origin[0], run.line.direction[0]
        pattern = tuple([labels[(x + (t - offset) * dx) % period] for t in range(period)])
        tracks.setdefault((base, tuple(run.steps), pattern), []).append((offset, run))

    kept = []
    for track in tracks.values():
        track.sort(key=lambda entry: (entry[0], -entry[1].line.length))
        covered = track[0][0]
        for offset, run in track:
            end = offset + run.line.length
            if end > covered:
                kept.append(run if covered <= offset else run.part(covered - offset, end - covered))
                covered = end
    return kept


def _first_miss(run: Run, labels: Labels) -> int | None:
    """The first point of a run that misses. For each label, the two outermost decide."""
    period, length = len(labels), run.line.length
    for first in range(min(period, length)):
        bounds = labels[(run.line.origin[0] + first * run.line.direction[0]) % period]
        last = first + (length - 1 - first) // period * period
        for value, step, least in zip(run.values, run.steps, bounds, strict=True):
            if value + step * first < least:
                return first
            if value + step * last < least:
                return (
                    first + ((value + step * first - int(least)) // (-step * period) + 1) * period
                )
    return None
