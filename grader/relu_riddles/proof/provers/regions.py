"""Decide goals on one or two real inputs, by cutting the domain into the network's flat pieces.

A corner (w, x, y) is the point (x / w, y / w), or with w = 0 a direction that leads to infinity.
A polygon is all the weighted sums of its corners, with weights from 0 up. An affine function is
also three numbers, and its sign at a corner is that of their dot product. All are integers.

                      (0, 0, 1)
    relu(x - y)           |  .  (0, 1, 1)      The quadrant x, y >= 0 has three corners. x - y is
    cuts a quadrant       | /                  positive at one and negative at another, so the edge
    in two:           (1, 0, 0) -- (0, 1, 0)   between them gets a new corner.

On each half the neuron is affine, and is added to the partial sums of those that read it. After
the last layer the margins are affine too, so the corners decide for the whole polygon.
"""

import random
from collections.abc import Iterator, Sequence
from fractions import Fraction
from math import gcd, inf
from typing import NamedTuple

from relu_riddles.model.affine import Affine
from relu_riddles.model.claim import Point
from relu_riddles.proof.effort import Effort, Undecided
from relu_riddles.proof.goals import Floor, Goal
from relu_riddles.proof.scaled import Fanout, ScaledCircuit, product_cost

_EFFORT_PER_POLYGON = 14

Form = tuple[int, int, int]
# (w, x, y), then two masks: the layer's open neurons that are positive there, and negative.
Corner = tuple[int, int, int, int, int]
Polygon = list[Corner]


class PlaneKink(NamedTuple):
    """A neuron of the layer in hand, with its input on the polygon where that layer began."""

    bit: int
    z: Form
    below: int
    above: int
    fanout: Fanout


def find_miss(scaled: ScaledCircuit, goals: Sequence[Goal], effort: Effort) -> Point | None:
    real = all(len(goal.box) <= 2 and goal.is_on_reals for goal in goals)
    if not real or scaled.circuit.has_steps:
        raise Undecided
    for goal in goals:
        fanouts, scales = scaled.fanouts(goal)
        for start in _domain(goal):
            for polygon, margins in _flat_pieces(scaled, fanouts, start, effort):
                for form, margin, scale in zip(margins, goal.margins, scales, strict=True):
                    floor = margin.floors[0]
                    gap = _above_floor(form, floor, scale)
                    if margin.curve:
                        effort.spend(_EFFORT_PER_POLYGON * len(polygon))
                        weight = scale * Fraction(floor.value).denominator
                        miss = _curved_miss(polygon, gap, floor.strict, weight, *margin.curve)
                    else:
                        miss = _miss(polygon, gap, floor.strict)
                    if miss and not all(wall.admits(miss) for wall in goal.where):
                        raise Undecided  # polygons are closed, and this lies on a strict wall
                    if miss:
                        return miss[: len(goal.box)]
    return None


def _domain(goal: Goal) -> Iterator[Polygon]:
    """The goal's region within each quadrant, or within each half of the line."""
    axes = [[(0, 0, sign, 0, 0)] for sign in (1, -1)] if len(goal.box) == 2 else [[]]
    for sign in (1, -1):
        for axis in axes:
            polygon = [(1, 0, 0, 0, 0), (0, sign, 0, 0, 0), *axis]
            for wall in goal.walls:
                polygon = polygon and _cut(polygon, _form(wall.form), [])[0]
            if any(corner[0] for corner in polygon):
                yield polygon


def _flat_pieces(
    scaled: ScaledCircuit, fanouts: dict[int, Fanout], start: Polygon, effort: Effort
) -> Iterator[tuple[Polygon, list[Form]]]:
    """Polygons that cover `start`, each with the two margins as affine functions on it."""
    sums: list[Form] = [(0, 0, 0)] * (len(scaled.neurons) + 2)
    for index, z in enumerate([(1, 0, 0), (0, 1, 0), (0, 0, 1)][: scaled.circuit.first_neuron]):
        _add(sums, fanouts[index], z, 1)
    # Cutting in a random order keeps the polygons' lists of open neurons short.
    orders = [
        random.Random(0).sample(list(enumerate(layer)), len(layer)) for layer in scaled.layers
    ]

    cost = product_cost(scaled.bits // 2, scaled.bits)
    pending: list[tuple[Polygon, int, list[PlaneKink], list[Form]]] = [(start, 0, [], sums)]
    while pending:
        polygon, depth, kinks, sums = pending.pop()
        work = _EFFORT_PER_POLYGON + 1.5 * len(kinks) + len(sums) / 8
        positive = negative = 0
        for corner in polygon:
            positive |= corner[3]
            negative |= corner[4]
        crossing, still_open, sums = positive & negative, [], sums.copy()
        for kink in kinks:
            if crossing & kink.bit:
                still_open.append(kink)
            elif gain := kink.above if positive & kink.bit else kink.below:
                _add(sums, kink.fanout, kink.z, gain)
                work += len(kink.fanout)

        if still_open:
            halves = _cut(polygon, still_open[0].z, still_open[1:])
            pending += [(half, depth, still_open, sums) for half in halves]
        elif depth < len(orders):
            kinks = [
                PlaneKink(1 << row, sums[row], *scaled.neurons[index][1:3], fanouts[index])
                for row, index in orders[depth]
            ]
            polygon = [_corner(*corner[:3], kinks) for corner in polygon]
            pending.append((polygon, depth + 1, kinks, sums[len(kinks) :]))
            work += len(kinks) * (2 + len(polygon) / 2)
        else:
            yield polygon, sums
        effort.spend(work * cost)


def _add(sums: list[Form], fanout: Fanout, z: Form, gain: int) -> None:
    c, a, b = z if gain == 1 else (gain * z[0], gain * z[1], gain * z[2])
    for row, weight in fanout:
        constant, x, y = sums[row]
        sums[row] = (constant + weight * c, x + weight * a, y + weight * b)


def _corner(w: int, x: int, y: int, kinks: list[PlaneKink]) -> Corner:
    positive = negative = 0
    for bit, (c, a, b), _, _, _ in kinks:
        value = c * w + a * x + b * y
        if value > 0:
            positive |= bit
        elif value:
            negative |= bit
    return w, x, y, positive, negative


def _cut(polygon: Polygon, form: Form, kinks: list[PlaneKink]) -> tuple[Polygon, Polygon]:
    """The parts where the form is at least 0 and at most 0. New corners get masks for `kinks`."""
    c, a, b = form
    above: Polygon = []
    below: Polygon = []
    last = polygon[-1] if len(polygon) > 2 else polygon[0]  # a segment has only one edge
    before = c * last[0] + a * last[1] + b * last[2]
    for corner in polygon:
        value = c * corner[0] + a * corner[1] + b * corner[2]
        if before < 0 < value or value < 0 < before:
            p, q = abs(value), abs(before)
            w = p * last[0] + q * corner[0]
            x = p * last[1] + q * corner[1]
            y = p * last[2] + q * corner[2]
            common = gcd(w, x, y)
            above.append(_corner(w // common, x // common, y // common, kinks))
            below.append(above[-1])
        if value >= 0:
            above.append(corner)
        if value <= 0:
            below.append(corner)
        last, before = corner, value
    return above, below


def _form(form: Affine) -> Form:
    return form.terms.get(0, 0), form.terms.get(1, 0), form.terms.get(2, 0)


def _above_floor(margin: Form, floor: Floor, scale: int) -> Form:
    """A form with the sign of `margin / scale - floor`."""
    if isinstance(floor.value, float):  # it is infinite, so all points clear it or none does
        return -1 if floor.value == inf else 1, 0, 0
    least, parts = floor.value.as_integer_ratio()
    return margin[0] * parts - least * scale, margin[1] * parts, margin[2] * parts


def _curved_miss(
    polygon: Polygon, gap: Form, strict: bool, weight: int, first: Affine, second: Affine
) -> Point | None:
    """The same as `_miss` for `gap + weight * first * second`, on a bounded polygon.

    That is straight along the lines on which `first` is constant, so it is lowest on an edge. On
    the edge from p to q it is a parabola, which is lowest at an end or at its vertex.
    """
    forms, scale = (gap, _form(first), _form(second)), first.scale * second.scale

    def value(w: int, x: int, y: int) -> int:
        straight, f, g = (c * w + a * x + b * y for c, a, b in forms)
        return straight * w * scale + weight * f * g

    corners = [corner[:3] for corner in polygon]
    for p, q in zip(corners, [*corners[1:], corners[0]], strict=True):
        # value(s * p + t * q) = s**2 * at_p + s * t * mixed + t**2 * at_q
        at_p, at_q = value(*p), value(*q)
        mixed = value(*(i + j for i, j in zip(p, q, strict=True))) - at_p - at_q
        s, t = 2 * at_q - mixed, 2 * at_p - mixed
        vertex = [[s * i + t * j for i, j in zip(p, q, strict=True)]] if s > 0 and t > 0 else []
        for w, x, y in [p, *vertex]:
            if value(w, x, y) < strict:
                return Fraction(x, w), Fraction(y, w)
    return None


def _miss(polygon: Polygon, gap: Form, strict: bool) -> Point | None:
    """A point of the polygon at which `gap` is negative, or 0 if the floor is strict."""
    c, a, b = gap
    for w, x, y, _, _ in polygon:
        value = c * w + a * x + b * y
        if w and (value < 0 or (value == 0 and strict)):
            return Fraction(x, w), Fraction(y, w)
        if value < 0:  # it falls without end in this direction, so go far enough
            w0, x0, y0, _, _ = next(corner for corner in polygon if corner[0])
            far = abs(c * w0 + a * x0 + b * y0) * 2 // -value + 1
            return Fraction(x0 + far * x, w0), Fraction(y0 + far * y, w0)
    return None
