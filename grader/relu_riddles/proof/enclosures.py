"""Follow a cell along a sequence that may be very long.

A state that decays gains digits with each call. So once it is long, it is held between two shorter
numbers. Where that leaves too much doubt, the sequence is followed again with more digits.
"""

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import count, islice

from relu_riddles.model.affine import Number
from relu_riddles.model.claim import Point
from relu_riddles.proof.effort import Effort
from relu_riddles.proof.scaled import ScaledCircuit, product_cost

_FIRST_BITS = 256
_EFFORT_PER_NUMBER = 14


def close_heads(
    scaled: ScaledCircuit,
    sequence: Sequence[Sequence[Number]],
    is_close: Callable[[int, Point, Point], bool],
    effort: Effort,
) -> Iterator[Point]:
    """After each call, the lower ends of ranges that hold the heads and that `is_close` accepts."""
    done = 0
    for attempt in count():
        ranges = _ranges(scaled, sequence, _FIRST_BITS * 4**attempt, effort)
        for lows, highs in islice(ranges, done, None):
            if lows != highs and not is_close(done, lows, highs):
                break
            done += 1
            yield lows
        else:
            return


def _ranges(
    scaled: ScaledCircuit, sequence: Sequence[Sequence[Number]], bits: int, effort: Effort
) -> Iterator[tuple[Point, Point]]:
    circuit = scaled.circuit
    lows = highs = tuple(map(Fraction, circuit.initial_state))
    cost = 2 * scaled.effort * product_cost(bits, scaled.bits)
    cost += _EFFORT_PER_NUMBER * len(circuit.heads) * product_cost(bits, bits)
    for symbol in sequence:
        effort.spend(cost)
        inputs = tuple(Fraction(x) for x in symbol)
        lows, highs = scaled.heads_between(inputs + lows, inputs + highs)
        yield lows, highs
        lows = tuple(_rounded(x, bits, -1) for x in lows[circuit.outputs :])
        highs = tuple(_rounded(x, bits, 1) for x in highs[circuit.outputs :])


def _rounded(x: Fraction, bits: int, side: int) -> Fraction:
    """x if it is short, else a number of so many bits above it, or for a side of -1 below it."""
    numerator, denominator = x.as_integer_ratio()
    if min(numerator.bit_length(), denominator.bit_length()) <= bits:
        return x
    shift = max(0, bits // 2 + denominator.bit_length() - numerator.bit_length())
    return Fraction(-side * ((-side * numerator << shift) // denominator), 1 << shift)
