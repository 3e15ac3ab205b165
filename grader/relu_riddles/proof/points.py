"""Points of a claim's domain that are worth trying. They are floats, so they only propose."""

import random
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import chain, product
from math import isinf, prod

import numpy as np
from numpy.typing import NDArray

from relu_riddles.model.affine import Affine, Number, as_written
from relu_riddles.model.automaton import Machine
from relu_riddles.model.circuit import Circuit, Floats, circuit_of
from relu_riddles.model.claim import Claim, Piece, Point, Span
from relu_riddles.model.targets import OutputOf, Product
from relu_riddles.proof.provers.stretches import Line

SAMPLES = 100_000
LINE_UNIT = 2**40
_CHUNK = 4096
_FEW_INPUTS = 4
_SIZES = [*range(13), 0.5, 0.1, 20, 50, *(10**k for k in (2, 3, 4, 5, 6, 9, 12, 13, 15, 30))]


def _simplicity(values: Sequence[float]) -> tuple[int, float, int]:
    """Sorts whole numbers first, then small ones, then positive ones."""
    decimals = sum(len(repr(abs(x))) for x in values if x % 1)
    return decimals, sum(map(abs, values)), sum(x < 0 for x in values)


def ends(span: Span) -> tuple[float, float]:
    return (
        -np.inf if span.low is None else float(span.low),
        np.inf if span.high is None else float(span.high),
    )


@lru_cache(maxsize=256)
def simple_points(piece: Piece) -> Floats:
    """Round numbers and the edges of the domain, simplest first."""
    return inside(piece, _simple_points(piece.box))


@lru_cache(maxsize=256)
def _simple_points(box: tuple[Span, ...]) -> Floats:
    axes = []
    for span in box:
        low, high = ends(span)
        edges = [end for end in (low, high) if not isinf(end)]
        near = [edge + offset for edge in edges for offset in range(-16, 17)]
        rounds = [sign * size for size in _SIZES for sign in (1, -1)]
        held = [edge for edge in edges if span.holds(edge)]
        held += (x for x in rounds + near if low < x < high and not (span.whole and x % 1))
        axes.append(list(dict.fromkeys(held)))
    if len(box) <= _FEW_INPUTS:
        points = list(product(*(axis[: int(_CHUNK ** (1 / len(box)))] for axis in axes)))
    else:  # a grid would be far too large, so leave most inputs at their simplest value
        generator, axes = random.Random(0), [sorted(axis[:7], key=abs) for axis in axes]
        shares = [share / 10 for share in range(11)] * 50
        drawn = (
            tuple(generator.choice(a) if generator.random() < share else a[0] for a in axes)
            for share in shares
        )
        points = list(dict.fromkeys(drawn))
    return np.array(sorted(points, key=_simplicity), dtype=float).reshape(-1, len(box))


@lru_cache(maxsize=64)
def spread(claim: Claim) -> Floats:
    """Some thousands of points from all over the claim's domain, or all of a small one."""
    count = min(_CHUNK, 2 * _CHUNK // len(claim.pieces))
    chunks = (
        every_point(piece) if point_count(piece) <= 4 * _CHUNK else samples(piece, count)
        for piece in claim.pieces
    )
    return np.concatenate([*chain.from_iterable(chunks), *map(simple_points, claim.pieces)])


def sequences(machine: Machine, count: int, length: int) -> Floats:
    """Seeded sequences of the machine's symbols."""
    symbols = np.array(machine.symbols, dtype=float)
    return symbols[np.random.default_rng(0).integers(len(symbols), size=(count, length))]


def visited(circuit: Circuit, claim: Claim) -> Floats:
    """Inputs of the circuit from all over the claim. Those of a cell include its state."""
    if claim.machine:
        return circuit.unrolled(sequences(claim.machine, 64, 24)).reshape(-1, circuit.inputs)
    return spread(claim)


def near_halvings(piece: Piece) -> Floats:
    """The integers beside the points that cut a long range in half, and in half again.

    That is where folds have their kinks, and so where they go wrong first.
    """
    if len(piece.box) > 1 or not piece.box[0].whole:
        return np.empty((0, len(piece.box)))
    low, high = ends(piece.box[0])
    sizes = 2.0 ** np.arange(int(high - low).bit_length())
    cuts = np.outer(sizes, np.arange(1, 32, 2)).reshape(-1, 1) + np.array([-1, 0, 1])
    return inside(piece, low + np.unique(cuts[cuts <= high - low])[:, None])


def point_count(piece: Piece) -> float:
    """The number of points in the piece's box, which is infinite on the reals."""
    sizes = (ends(span)[1] - ends(span)[0] + 1 if span.whole else np.inf for span in piece.box)
    return prod(sizes)


def every_point(piece: Piece) -> Iterator[Floats]:
    """All the points of a piece on integers, in chunks."""
    lows, highs = np.array([ends(span) for span in piece.box]).T
    shape, count = (highs - lows + 1).astype(np.int64), int(point_count(piece))
    for start in range(0, count, _CHUNK):
        indices = np.arange(start, min(start + _CHUNK, count))
        yield inside(piece, np.stack(np.unravel_index(indices, tuple(shape)), axis=1) + lows)


def samples(piece: Piece, count: int = SAMPLES) -> Iterator[Floats]:
    """At least `count` seeded points in chunks, unless the conditions leave little room."""
    generator = np.random.default_rng(0)
    found = 0
    for _ in range(10 + 4 * count // _CHUNK):
        chunk = inside(piece, np.stack([_draw(span, generator) for span in piece.box], axis=1))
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


def meet_conditions(piece: Piece, points: Floats) -> NDArray[np.bool_]:
    met = np.ones(len(points), dtype=bool)
    for form, strict in piece.where:
        values = _values(form, points)
        met &= values > 0 if strict else values >= 0
    return met


def inside(piece: Piece, points: Floats) -> Floats:
    return points[meet_conditions(piece, points)] if piece.where else points


def targets(piece: Piece, points: Floats) -> Floats:
    if isinstance(target := piece.target, Affine):
        return _values(target, points)
    if isinstance(target, OutputOf):
        return circuit_of(target.network)(points, target.output)
    if isinstance(target, Product):
        first, second, rest = (_values(form, points) for form in target)
        return first * second + rest
    labels = np.array(target.labels, dtype=float)
    return np.asarray(labels[np.mod(_values(target.of, points), len(labels)).astype(int)])


def excess(claim: Claim, piece: Piece, points: Floats, outputs: Floats) -> Floats:
    """How far each output's error goes past the tolerance. Infinite where it is no number."""
    absolute, relative = float(claim.tolerance.absolute), float(claim.tolerance.relative)
    with np.errstate(all="ignore"):
        over = abs(outputs - targets(piece, points)) - absolute - relative * abs(points).sum(axis=1)
    return np.where(np.isnan(over), np.inf, over)


def exactly(point: Floats | list[Number]) -> Point:
    return tuple(Fraction(float(x)) for x in point)


def as_typed(point: Floats) -> Point:
    """The point that is meant by its shortest digits: 0.1 is one tenth."""
    return tuple(as_written(float(x)) for x in point)


def _values(form: Affine, points: Floats) -> Floats:
    bias, *weights = (float(form.coefficient(i)) for i in range(points.shape[1] + 1))
    values: Floats = points @ np.array(weights) + bias
    return values
