"""The operations of a graph. Each has its value in floats, its bounds, and its exact value.

All that torch does to numbers is traced into these few: a ReLU is a `max`, and tanh a `sigmoid`.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from decimal import Decimal
from fractions import Fraction
from functools import reduce
from itertools import accumulate
from math import inf
from typing import Any, TypeVar

import numpy as np

from relu_riddles.fixed import bounds, exact
from relu_riddles.fixed.bounds import Bounds, exp_above, exp_below, widened
from relu_riddles.fixed.exact import ONE, ZERO, Exact, Polynomial
from relu_riddles.proof.effort import Undecided

T = TypeVar("T")


class Operation(ABC):
    cost = 1.0  # of its bounds for each value that it reads, where a factor of a product costs 1

    @abstractmethod
    def value(self, *reads: Any) -> Any:
        """In floats: good for pictures and guesses, never for a verdict."""

    @abstractmethod
    def bounds(self, *reads: Bounds) -> Bounds | list[Bounds]: ...

    @abstractmethod
    def exact(self, *reads: Exact) -> Exact | list[Exact]:
        """Raises Undecided where the result may not exist, as for 1 / 0."""


def pairs(reads: Sequence[T]) -> list[tuple[T, T]]:
    return list(zip(reads[::2], reads[1::2], strict=True))


class Dot(Operation):
    """a * b + c * d + ..."""

    def value(self, *reads: Any) -> Any:
        return sum(a * b for a, b in pairs(reads))

    def bounds(self, *reads: Bounds) -> Bounds:
        return bounds.sum_of_products(pairs(reads))

    def exact(self, *reads: Exact) -> Exact:
        return exact.sum_of_products(pairs(reads))


class Max(Operation):
    cost = 0.5

    def value(self, *reads: Any) -> Any:
        return reduce(np.maximum, reads)

    def bounds(self, *reads: Bounds) -> Bounds:
        low, high = self.value(*(x.low for x in reads)), self.value(*(x.high for x in reads))
        return Bounds(low, high, min(x.grain for x in reads))

    def exact(self, *reads: Exact) -> Exact:
        return reduce(self._larger, reads)

    def _larger(self, a: Exact, b: Exact) -> Exact:
        if (first := exact.is_positive(exact.difference(a, b), or_zero=True)) is not None:
            return a if first else b
        (p, q), (r, s) = exact.ends(a), exact.ends(b)
        return exact.named(("max", frozenset([a, b])), lambda: (max(p, r), max(q, s)))


class Step(Operation):
    """1 where x > 0, else 0."""

    def value(self, *reads: Any) -> Any:
        return np.heaviside(reads[0], 0)

    def bounds(self, *reads: Bounds) -> Bounds:
        low, high = 1.0 * (reads[0].low > 0), 1.0 - (reads[0].high <= 0)
        return Bounds(low, high, float((low == high).all()))

    def exact(self, *reads: Exact) -> Exact:
        if (fires := exact.is_positive(reads[0])) is not None:
            return Fraction(fires)
        return exact.named(("step", reads[0]), lambda: (Decimal(0), Decimal(1)))


class Pick(Operation):
    """The first value is a whole number, which says which of the others to take."""

    def value(self, *reads: Any) -> Any:
        index, *options = reads
        return sum(np.where(index == k, option, 0) for k, option in enumerate(options))

    def bounds(self, *reads: Bounds) -> Bounds:
        index, *options = reads
        low: Any = inf
        high: Any = -inf
        for k, option in enumerate(options):
            ruled_out = (index.low > k) | (index.high < k)
            low = np.minimum(low, np.where(ruled_out, inf, option.low))
            high = np.maximum(high, np.where(ruled_out, -inf, option.high))
        outside = ~((index.low > -1) & (index.high < len(options)))
        if outside.any():
            return Bounds(np.where(outside, np.nan, low), np.where(outside, np.nan, high))
        return Bounds(low, high, min(x.grain for x in options) if index.grain else 0)

    def exact(self, *reads: Exact) -> Exact:
        index, *options = reads
        if isinstance(index, Polynomial) or index not in range(len(options)):
            raise Undecided
        return options[int(index)]


class Softmax(Operation):
    """It reads each score with a 1, or with a 0 if it is masked. Its value is a list of shares."""

    cost = 8

    def value(self, *reads: Any) -> Any:
        scores = [np.where(kept > 0, score, -inf) for score, kept in pairs(reads)]
        top = reduce(np.maximum, scores)
        powers = [np.exp(score - top) for score in scores]
        total = sum(powers)
        return [power / total for power in powers]

    def bounds(self, *reads: Bounds) -> list[Bounds]:
        """A share rises with its own score, and falls with each of the others."""
        scores = pairs(reads)
        # Any shift leaves the shares as they are. With this one, some power is surely about 1.
        top = reduce(np.maximum, (np.where(kept.low > 0, x.low, -inf) for x, kept in scores))
        top = np.where(np.isfinite(top), top, np.nan)
        lows = [exp_below(x.low - top) * (kept.low > 0) for x, kept in scores]
        highs = [np.where(kept.high <= 0, 0, exp_above(x.high - top)) for x, kept in scores]
        return [
            _share(1 / (1 + others_high / low), 1 / (1 + others_low / high), len(scores) + 3)
            for low, high, others_low, others_high in zip(
                lows, highs, _without_each(lows), _without_each(highs), strict=True
            )
        ]

    def exact(self, *reads: Exact) -> list[Exact]:
        """The top share is written as 1 minus the others, so that no digit is lost near 1."""
        scores = pairs(reads)
        live = [score for score, kept in scores if kept == 1]
        if not live or any(kept not in (0, 1) for _, kept in scores):
            raise Undecided
        top = max(live, key=lambda score: exact.ends(score)[1])
        powers = {score: exact.exp(exact.difference(score, top)) for score in live}
        scale = exact.reciprocal(exact.sum_of_products((ONE, powers[score]) for score in live))
        shares = {x: exact.sum_of_products([(power, scale)]) for x, power in powers.items()}
        each = Fraction(1, live.count(top))
        others = [(-each, shares[score]) for score in live if score != top]
        shares[top] = exact.sum_of_products([(each, ONE), *others])
        return [shares[score] if kept else ZERO for score, kept in scores]


def _without_each(terms: list[Any]) -> list[Any]:
    """For each term the sum of all others. Taking it from the total would cancel digits."""
    before = accumulate(terms[:-1], initial=0.0)
    after = list(accumulate(terms[:0:-1], initial=0.0))
    return [first + second for first, second in zip(before, reversed(after), strict=True)]


def _share(low: Any, high: Any, roundings: int) -> Bounds:
    wide = widened(low, high, roundings)
    return Bounds(np.fmax(wide.low, 0), np.fmin(wide.high, 1))  # which also holds for a NaN


class Sigmoid(Operation):
    cost = 12

    def value(self, *reads: Any) -> Any:
        return 1 / (1 + np.exp(-reads[0]))

    def bounds(self, *reads: Bounds) -> Bounds:
        (x,) = reads
        return _share(1 / (1 + exp_above(-x.low)), 1 / (1 + exp_below(-x.high)), 2)

    def exact(self, *reads: Exact) -> Exact:
        return Softmax().exact(reads[0], ONE, ZERO, ONE)[0]


class Sqrt(Operation):
    def value(self, *reads: Any) -> Any:
        return np.sqrt(reads[0])

    def bounds(self, *reads: Bounds) -> Bounds:
        return widened(np.sqrt(reads[0].low), np.sqrt(reads[0].high), 1)

    def exact(self, *reads: Exact) -> Exact:
        return exact.sqrt(reads[0])


class Reciprocal(Operation):
    cost = 3

    def value(self, *reads: Any) -> Any:
        return 1 / reads[0]

    def bounds(self, *reads: Bounds) -> Bounds:
        (x,) = reads
        one_side = np.where((x.low > 0) | (x.high < 0), 1.0, np.nan)
        return Bounds(np.nextafter(one_side / x.high, -inf), np.nextafter(one_side / x.low, inf))

    def exact(self, *reads: Exact) -> Exact:
        return exact.reciprocal(reads[0])


OPERATIONS: dict[str, Operation] = {
    kind.__name__.lower(): kind()
    for kind in (Dot, Max, Step, Pick, Softmax, Sigmoid, Sqrt, Reciprocal)
}
