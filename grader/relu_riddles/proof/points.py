"""Points of a claim's domain that are worth trying. They are floats, so they only propose."""

import random
from collections.abc import Iterator
from decimal import ROUND_CEILING, ROUND_FLOOR, Context
from fractions import Fraction
from functools import lru_cache
from itertools import chain, product
from math import isinf, prod

import numpy as np
from numpy.typing import NDArray

from relu_riddles.model.affine import Affine, Number, nearest_float
from relu_riddles.model.circuit import Floats
from relu_riddles.model.claim import Case, Claim, Point, Span
from relu_riddles.proof.provers.runs import Line

SAMPLES = 100_000
LINE_UNIT = 2**40
_CHUNK = 4096
_SIZES = [*range(13), 0.5, 0.1, 20, 50, *(10**k for k in (2, 3, 4, 5, 6, 9, 12, 13, 15, 30))]


def simplicity(point: Point | Floats) -> tuple[int, float, int]:
    """Sorts whole numbers first, then small ones, then positive ones."""
    values = [nearest_float(x) if isinstance(x, Fraction) else float(x) for x in point]
    decimals = sum(len(repr(abs(x))) for x in values if x % 1)
    return decimals, sum(map(abs, values)), sum(x < 0 for x in values)


def ends(span: Span) -> tuple[float, float]:
    return (
        -np.inf if span.low is None else float(span.low),
        np.inf if span.high is None else float(span.high),
    )


@lru_cache(maxsize=256)
def simple_points(case: Case) -> Floats:
    """Round numbers and the edges of the domain, simplest first."""
    axes = []
    for span in case.box:
        edges = [end for end in ends(span) if not isinf(end)]
        near = [edge + offset for edge in edges for offset in range(-16, 17)]
        rounds = [sign * size for size in _SIZES for sign in (1, -1)]
        values = [x for x in dict.fromkeys(edges + rounds + near) if span.holds(x)]
        axes.append(values[: max(2, int(_CHUNK ** (1 / len(case.box))))])
    points = np.array(list(product(*axes)), dtype=float).reshape(-1, len(case.box))
    return np.array(sorted(inside(case, points), key=simplicity)).reshape(-1, len(case.box))


@lru_cache(maxsize=64)
def spread(claim: Claim) -> Floats:
    """Some thousands of points from all over the claim's domain, or all of a small one."""
    chunks = (
        every_point(case) if point_count(case) <= 4 * _CHUNK else samples(case, _CHUNK)
        for case in claim.cases
    )
    return np.concatenate([*chain.from_iterable(chunks), *map(simple_points, claim.cases)])


def near_halvings(case: Case) -> Floats:
    """The integers beside the points that cut a long range in half, and in half again.

    That is where folds have their kinks, and so where they go wrong first.
    """
    if len(case.box) > 1 or not case.box[0].whole:
        return np.empty((0, len(case.box)))
    low, high = ends(case.box[0])
    sizes = 2.0 ** np.arange(int(high - low).bit_length())
    cuts = np.outer(sizes, np.arange(1, 32, 2)).reshape(-1, 1) + np.array([-1, 0, 1])
    return inside(case, low + np.unique(cuts[cuts <= high - low])[:, None])


def roundings(point: Point) -> Iterator[Point]:
    """Floats near `point`, with ever more significant digits."""
    for digits in range(1, 18):
        contexts = [Context(prec=digits, rounding=way) for way in (ROUND_FLOOR, ROUND_CEILING)]
        choices = [
            {0.0, *(nearest_float(Fraction(c.divide(*x.as_integer_ratio()))) for c in contexts)}
            for x in point
        ]
        yield from sorted(product(*(map(Fraction, c) for c in choices)), key=simplicity)


def point_count(case: Case) -> float:
    """The number of points in the case's box, which is infinite on the reals."""
    sizes = (ends(span)[1] - ends(span)[0] + 1 if span.whole else np.inf for span in case.box)
    return prod(sizes)


def every_point(case: Case) -> Iterator[Floats]:
    """All the points of a case on integers, in chunks."""
    lows, highs = np.array([ends(span) for span in case.box]).T
    shape, count = (highs - lows + 1).astype(np.int64), int(point_count(case))
    for start in range(0, count, _CHUNK):
        indices = np.arange(start, min(start + _CHUNK, count))
        yield inside(case, np.stack(np.unravel_index(indices, tuple(shape)), axis=1) + lows)


def samples(case: Case, count: int = SAMPLES) -> Iterator[Floats]:
    """At least `count` seeded points in chunks, unless the conditions leave almost no room."""
    generator = np.random.default_rng(0)
    found = 0
    for _ in range(50 + 50 * count // _CHUNK):
        chunk = inside(case, np.stack([_draw(span, generator) for span in case.box], axis=1))
        yield chunk
        found += len(chunk)
        if found >= count:
            return


def _draw(span: Span, generator: np.random.Generator) -> Floats:
    low, high = ends(span)
    if span.whole:
        offsets = generator.integers(0, int(min(high - low, 2**62)), _CHUNK, endpoint=True)
        return np.asarray(low + offsets, dtype=float)
    if not isinf(high - low):
        return generator.uniform(low, high, _CHUNK)
    # Most mistakes are near the origin, but every order of magnitude gets its share.
    sizes: Floats = 10 ** generator.triangular(-4, 1, 16, _CHUNK)
    if isinf(low) and isinf(high):
        return np.where(generator.random(_CHUNK) < 0.5, -sizes, sizes)
    return high - sizes if isinf(low) else low + sizes


def long_lines(inputs: int) -> Iterator[Line]:
    """Seeded lines of finely spaced points, out to about 10**30. They cross thin slivers."""
    generator = random.Random(0)
    reach = 2**100 * LINE_UNIT
    for spread in (0,) if inputs == 1 else (1, 1, 30, 30, 1000, 1000):
        origin = [generator.randint(-spread * LINE_UNIT, spread * LINE_UNIT) for _ in range(inputs)]
        direction = [generator.choice((-1, 1)) * generator.randint(1, 9) for _ in range(inputs)]
        yield Line(origin, direction, 0).part(-reach, 2 * reach)


def meet_conditions(case: Case, points: Floats) -> NDArray[np.bool_]:
    met = np.ones(len(points), dtype=bool)
    for condition in case.where:
        met &= _values(condition, points) >= 0
    return met


def inside(case: Case, points: Floats) -> Floats:
    return points[meet_conditions(case, points)] if case.where else points


def targets(case: Case, points: Floats) -> Floats:
    if isinstance(case.target, Affine):
        return _values(case.target, points)
    labels = np.array(case.target.labels, dtype=float)
    return np.asarray(labels[np.mod(points[:, 0], len(labels)).astype(int)])


def excess(claim: Claim, case: Case, points: Floats, outputs: Floats) -> Floats:
    """How far each output's error goes past the tolerance. Infinite where it is no number."""
    absolute, relative = float(claim.tolerance.absolute), float(claim.tolerance.relative)
    with np.errstate(all="ignore"):
        over = abs(outputs - targets(case, points)) - absolute - relative * abs(points).sum(axis=1)
    return np.where(np.isnan(over), np.inf, over)


def exactly(point: Floats | list[Number]) -> Point:
    return tuple(Fraction(float(x)) for x in point)


def _values(form: Affine, points: Floats) -> Floats:
    bias, *weights = (float(form.coefficient(i)) for i in range(points.shape[1] + 1))
    values: Floats = points @ np.array(weights) + bias
    return values
