"""Points at which torch itself runs a network. Its float results there earn nothing."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from relu_riddles.model.affine import nearest_float
from relu_riddles.model.claim import Claim, Piece, Point
from relu_riddles.proof import points

_COUNT = 12
_SAMPLES = 24
_FLOAT32_INTEGERS = 2**24


class Probe(NamedTuple):
    point: list[float]
    expected: float
    allowed: float
    strict: bool
    output: int

    def accepts(self, output: float | None) -> bool:
        if output is None:
            return False
        error = abs(output - self.expected)
        return error < self.allowed if self.strict else error <= self.allowed


def probe(claim: Claim, piece: Piece, point: Point) -> Probe:
    expected = piece.target.at(point)
    return Probe(
        [nearest_float(x) for x in point],
        nearest_float(expected),
        nearest_float(claim.tolerance.at(point)),
        claim.tolerance.strict_for(expected),
        piece.output,
    )


@lru_cache(maxsize=256)
def probes(claim: Claim) -> list[Probe]:
    """Choose a few probes, from the simplest point to the farthest that float32 can hold."""
    found = []
    for piece in claim.pieces:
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
    chunks = (next(points.samples(piece))[:share] for piece in claim.pieces)
    found: list[list[float]] = np.concatenate(list(chunks)).tolist()
    return found * (2 if len(found) == 1 else 1)
