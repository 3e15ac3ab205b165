"""Show that no choice of numbers makes a graph divide by 0, or take the root of a negative number.

torch would give NaN there, even where the result is then multiplied by 0.
"""

from collections.abc import Iterable
from enum import IntEnum

from relu_riddles.fixed.operations import pairs
from relu_riddles.fixed.values import Unbounded
from relu_riddles.fixed.wiring import Wiring, needed


class _Sign(IntEnum):
    ANY = 0
    NOT_NEGATIVE = 1
    POSITIVE = 2


def require_defined(wiring: Wiring, roots: Iterable[int]) -> None:
    signs: dict[int, _Sign] = {}
    for index in needed(wiring.nodes, roots):
        operation, reads, _ = wiring.nodes[index]
        if operation == "reciprocal" and signs[reads[0]] < _Sign.POSITIVE:
            raise Unbounded("a division by what may be 0 (add a small constant to a square)")
        if operation == "sqrt" and signs[reads[0]] < _Sign.NOT_NEGATIVE:
            raise Unbounded("the root of what may be negative")
        signs[index] = _sign(wiring, index, signs)


def _sign(wiring: Wiring, index: int, signs: dict[int, _Sign]) -> _Sign:
    operation, reads, _ = wiring.nodes[index]
    read = [signs[node] for node in reads]
    match operation:
        case "number":
            return _Sign((wiring.numbers[index] >= 0) + (wiring.numbers[index] > 0))
        case "dot":
            terms = [max(min(signs[a], signs[b]), _Sign(a == b)) for a, b in pairs(reads)]
            return max(terms) if all(terms) else _Sign.ANY
        case "max":
            return max(*read, _Sign(any(_is_minus(wiring, a, b) for a in reads for b in reads)))
        case "pick":
            return min(read[1:])
        case "sqrt" | "reciprocal":
            return read[0]
        case "sigmoid":
            return _Sign.POSITIVE
        case "step" | "entry":
            return _Sign.NOT_NEGATIVE
    return _Sign.ANY


def _is_minus(wiring: Wiring, first: int, second: int) -> bool:
    operation, reads, _ = wiring.nodes[first]
    return operation == "dot" and sorted(reads) == sorted([wiring.number(-1), second])
