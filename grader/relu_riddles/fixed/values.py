"""What stands for one number of a tensor while a module is traced."""

from fractions import Fraction
from math import inf, isfinite
from typing import Any

from relu_riddles.fixed.wiring import Wiring
from relu_riddles.model.affine import as_written


class Unbounded(Exception):
    """The module does something that no operation of a graph stands for. The message names it."""


class TracedValue:
    """A sum of products that becomes a node only when it is needed, so that a matrix row is one.

    The node `kept` is 0 where the value is a masked score of -inf, and 1 elsewhere. A value that
    is not known has its cause in `unknown`, which is raised only if the value is used.
    """

    def __init__(
        self, wiring: Wiring, factors: tuple[int, ...], kept: int | None = None, unknown: str = ""
    ) -> None:
        self.wiring, self._factors, self.unknown = wiring, factors, unknown
        self.kept = wiring.one if kept is None else kept

    @classmethod
    def of(cls, wiring: Wiring, node: int, kept: int | None = None) -> "TracedValue":
        return cls(wiring, (wiring.one, node), kept)

    @classmethod
    def constant(cls, wiring: Wiring, number: float | Fraction) -> "TracedValue":
        if number == -inf:
            return cls(wiring, (), wiring.zero)
        if not isfinite(number):
            return cls(wiring, (), unknown=f"the number {number}")
        return cls.of(wiring, wiring.number(number))

    @property
    def score(self) -> int:
        """The node of the value, mask aside."""
        if self.unknown:
            raise Unbounded(self.unknown)
        return self.wiring.apply("dot", *self._factors)

    @property
    def node(self) -> int:
        if self.kept != self.wiring.one:
            raise Unbounded("-inf other than as a mask before a softmax")
        return self.score

    def settled(self) -> "TracedValue":
        return self if self.unknown else TracedValue.of(self.wiring, self.score, self.kept)

    def like(self, other: Any) -> "TracedValue":
        """A Python number counts as it was typed."""
        if isinstance(other, TracedValue):
            return other
        return TracedValue.constant(
            self.wiring, as_written(other + 0) if isfinite(other) else other
        )

    def apply(self, operation: str, *others: Any) -> "TracedValue":
        reads = (self.like(value).node for value in (self, *others))
        return TracedValue.of(self.wiring, self.wiring.apply(operation, *reads))

    def where(self, first: Any, second: Any) -> "TracedValue":
        """The first where this is 1, and the second where it is 0."""
        wiring, a, b = self.wiring, self.like(first), self.like(second)
        yes, no = self.node, (1 - self).node
        kept = a.kept if a.kept == b.kept else wiring.apply("dot", yes, a.kept, no, b.kept)
        return TracedValue(wiring, (yes, a.score, no, b.score), kept)

    def __add__(self, other: Any) -> "TracedValue":
        added = self.like(other)
        kept = self.wiring.apply("dot", self.kept, added.kept)
        return TracedValue(
            self.wiring, self._factors + added._factors, kept, self.unknown or added.unknown
        )

    def __mul__(self, other: Any) -> "TracedValue":
        factor = self.like(other).node
        if self.wiring.numbers.get(factor, 0) > 0:  # which leaves a mask as it is
            return TracedValue(self.wiring, (self.score, factor), self.kept)
        return TracedValue(self.wiring, (self.node, factor))

    def __neg__(self) -> "TracedValue":
        return self * -1

    def __sub__(self, other: Any) -> "TracedValue":
        return self + -self.like(other)

    def __rsub__(self, other: Any) -> "TracedValue":
        return self.like(other) - self

    def __truediv__(self, other: Any) -> "TracedValue":
        return self * self.like(other).apply("reciprocal")

    __radd__, __rmul__ = __add__, __mul__
