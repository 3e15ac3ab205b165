"""What a claim asks for, as data for claims.js. Every number is exact: an integer, or a text."""

from collections.abc import Iterable
from fractions import Fraction
from itertools import chain, islice, zip_longest
from typing import Any

from relu_riddles.model.affine import Affine, Number, as_written, variable
from relu_riddles.model.automaton import Machine
from relu_riddles.model.claim import Claim, Piece
from relu_riddles.model.targets import Cycle, OutputOf, Product, Target, Wall
from relu_riddles.model.tolerance import Tolerance
from relu_riddles.proof import points

_MOST_NUMBERS = 2000  # in the points of one claim


def targets_data(
    tolerance: Tolerance, pieces: Iterable[Piece], machine: Machine | None
) -> dict[str, Any]:
    moves = machine and [
        [
            {"symbol": symbol, "outputs": exact(move.outputs), "state": move.state}
            for symbol, move in row.items()
        ]
        for row in machine.moves
    ]
    return {
        "tolerance": {
            "absolute": str(tolerance.absolute),
            "relative": str(tolerance.relative),
            "strict": tolerance.strict,
            "rounding": tolerance.rounding,
            "bySign": tolerance.kind != "error",
            "wins": tolerance.kind == "wins",
        },
        "pieces": list(map(_piece, pieces)),
        "moves": moves,
    }


def sample_points(claim: Claim) -> list[Any]:
    """The points that the grader tries first, and some from all over the domain."""
    most = _MOST_NUMBERS // len(claim.pieces[0].box)
    simple = zip_longest(*(points.simple_points(piece).tolist() for piece in claim.pieces))
    spread = points.spread(claim)
    chosen = [
        *islice(filter(None, chain.from_iterable(simple)), most // 2),
        *spread[:: 1 + 2 * len(spread) // most].round(3).tolist(),
    ]
    return [exact(map(as_written, point)) for point in dict.fromkeys(map(tuple, chosen))]


def exact(numbers: Iterable[Number]) -> list[int | str]:
    fractions = (Fraction(x) for x in numbers)
    return [int(x) if x.denominator == 1 and abs(x) < 2**53 else str(x) for x in fractions]


def weights_of(form: Affine, size: int) -> list[int | str]:
    return exact(map(form.coefficient, range(size)))


def _piece(piece: Piece) -> dict[str, Any]:
    size, walls = 1 + len(piece.box), list(piece.where)
    for index, span in enumerate(piece.box, 1):
        walls += [] if span.low is None else [Wall(variable(index) - span.low)]
        walls += [] if span.high is None else [Wall(span.high - variable(index))]
    return {
        "output": piece.output,
        "whole": [span.whole for span in piece.box],
        "walls": [{"sum": weights_of(wall.form, size), "strict": wall.strict} for wall in walls],
        "target": _target(piece.target, size),
    }


def _target(target: Target | OutputOf, size: int) -> dict[str, Any]:
    assert not isinstance(target, OutputOf)  # such a riddle has no explorer
    if isinstance(target, Cycle):
        return {"sum": weights_of(target.of, size), "labels": exact(target.labels)}
    if isinstance(target, Product):
        factors = [weights_of(form, size) for form in (target.first, target.second)]
        return {"sum": weights_of(target.rest, size), "factors": factors}
    return {"sum": weights_of(target, size)}
