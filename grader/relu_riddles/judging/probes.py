"""Points at which torch itself runs a network. Its float results there earn nothing."""

import random
from functools import lru_cache

import numpy as np

from relu_riddles.model.affine import nearest_float
from relu_riddles.model.claim import Claim, Piece, Point
from relu_riddles.model.trial import Probe
from relu_riddles.proof import points

_COUNT = 12
_SAMPLES = 24
_PIECES = 32
_FLOAT32_INTEGERS = 2**24


def probe(claim: Claim, piece: Piece, point: Point) -> Probe:
    expected = piece.target.at(point)
    return Probe(
        [nearest_float(x) for x in point],
        nearest_float(expected),
        nearest_float(claim.tolerance.at(point)),
        claim.tolerance.strict_for(expected),
        piece.output,
    )


def some_pieces(claim: Claim) -> list[Piece]:
    """All of the claim's pieces, or a seeded choice if they are many."""
    count = len(claim.pieces)
    chosen = random.Random(0).sample(range(count), min(count, _PIECES))
    return [claim.pieces[index] for index in sorted(chosen)]


@lru_cache(maxsize=256)
def probes(claim: Claim) -> list[Probe]:
    """Choose a few probes, from the simplest point to the farthest that float32 can hold."""
    if claim.tolerance.kind != "error":  # a probe knows only a band around its target
        return []
    found = []
    for piece in some_pieces(claim):
        share = max(2, _COUNT // len(claim.pieces))
        simple = points.simple_points(piece)
        near = simple[abs(simple).max(axis=1, initial=0) <= _FLOAT32_INTEGERS]
        if len(simple := near if len(near) else simple):
            chosen = (simple[(len(simple) - 1) * i // (share - 1)] for i in range(share))
            found += [probe(claim, piece, points.exactly(point)) for point in chosen]
    return found


@lru_cache(maxsize=256)
def samples(claim: Claim) -> list[list[float]]:
    """Seeded points from all over the claim's domain, to hold the circuit against torch."""
    if claim.machine:
        sequence: list[list[float]] = points.sequences(claim.machine, 1, _SAMPLES)[0].tolist()
        return sequence
    share = max(2, _SAMPLES // len(claim.pieces))
    chunks = (next(points.samples(piece))[:share] for piece in some_pieces(claim))
    found: list[list[float]] = np.concatenate(list(chunks)).tolist()
    return found * (2 if len(found) == 1 else 1)
