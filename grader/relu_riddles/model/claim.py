"""What a network must compute: on which inputs, which target, and how closely."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from numbers import Real
from typing import NamedTuple

from relu_riddles.model.affine import Affine, Number, variable

Point = tuple[Fraction, ...]


def _as_written(value: Number) -> Fraction:
    """Read a number as it was typed: 0.01 is one hundredth, not the float next to it."""
    return Fraction(str(value))


class Span(NamedTuple):
    """The values that one input takes, both ends included. None is no end."""

    low: Fraction | None
    high: Fraction | None
    whole: bool

    def holds(self, value: Number) -> bool:
        return (
            (self.low is None or self.low <= value)
            and (self.high is None or value <= self.high)
            and (not self.whole or value == int(value))
        )


def integers(low: int, high: int) -> Span:
    """Every integer from `low` to `high`, both included."""
    if low > high:
        raise ValueError(f"there are no integers from {low} to {high}")
    return Span(Fraction(low), Fraction(high), whole=True)


def reals(low: Number | None = None, high: Number | None = None) -> Span:
    """Every real number from `low` to `high`. Leave an end out for no bound."""
    if low is not None and high is not None and low > high:
        raise ValueError(f"there are no numbers from {low} to {high}")
    return Span(
        None if low is None else _as_written(low),
        None if high is None else _as_written(high),
        whole=False,
    )


def inputs(count: int) -> list[Affine]:
    """The inputs as symbols, to write targets and conditions with: `a, b = inputs(2)`."""
    return [variable(index + 1) for index in range(count)]


@dataclass(frozen=True, init=False)
class Cycle:
    """A target that repeats along the first input: `labels[x % len(labels)]`."""

    labels: tuple[Fraction, ...]

    def __init__(self, *labels: Number) -> None:
        object.__setattr__(self, "labels", tuple(map(_as_written, labels)))


@dataclass(frozen=True, init=False, eq=False)
class Case:
    """One target, on the points of `box` (a span per input) where every `where` is at least 0."""

    box: tuple[Span, ...]
    target: Affine | Cycle
    where: tuple[Affine, ...]

    def __init__(
        self, *box: Span, target: Affine | Cycle | Number, where: Sequence[Affine] = ()
    ) -> None:
        if not all(isinstance(span, Span) for span in box):
            raise TypeError("a Case starts with integers(...) or reals(...) for each input")
        if not isinstance(target, Affine | Cycle | Real):
            raise TypeError("a target is a number, a Cycle, or made of `(x,) = inputs(1)`")
        if isinstance(where, Affine) or not all(isinstance(part, Affine) for part in where):
            raise TypeError("`where` is a list of expressions that are at least 0, such as [a - b]")
        if isinstance(target, Cycle) and not box[0].whole:
            raise ValueError("a Cycle needs integers as the first input")
        if not isinstance(target, Affine | Cycle):
            target = Cycle(target)
        object.__setattr__(self, "box", box)
        object.__setattr__(self, "target", target)
        object.__setattr__(self, "where", tuple(where))

    def holds(self, point: Sequence[Number]) -> bool:
        inside = all(span.holds(x) for span, x in zip(self.box, point, strict=True))
        return inside and all(condition.at(point) >= 0 for condition in self.where)

    def expected(self, point: Sequence[Number]) -> Fraction:
        if isinstance(self.target, Affine):
            return self.target.at(point)
        return self.target.labels[int(point[0]) % len(self.target.labels)]


class Tolerance(NamedTuple):
    """The error that is allowed: `absolute + relative * sum(abs(inputs))`."""

    absolute: Fraction
    relative: Fraction = Fraction(0)
    strict: bool = False
    rounding: bool = False

    def at(self, point: Sequence[Number]) -> Fraction:
        return self.absolute + self.relative * sum(abs(Fraction(x)) for x in point)

    def strict_for(self, label: Fraction) -> bool:
        """Whether an error of exactly the tolerance fails. Ties round to the even neighbour."""
        return label % 2 == 1 if self.rounding else self.strict


ROUNDS = Tolerance(Fraction(1, 2), rounding=True)


def within(absolute: Number, relative: Number = 0) -> Tolerance:
    """Allow an error of at most `absolute + relative * sum(abs(inputs))`: `within(0.001)`."""
    return Tolerance(_as_written(absolute), _as_written(relative))


def below(absolute: Number) -> Tolerance:
    """Allow an error of less than `absolute`: `below(0.5)`."""
    return Tolerance(_as_written(absolute), strict=True)


@dataclass(frozen=True, init=False, eq=False)
class Claim:
    """What a network must do: `Claim(Case(reals(), target=2 * x), tolerance=within(0.01))`."""

    cases: tuple[Case, ...]
    tolerance: Tolerance

    def __init__(self, *cases: Case, tolerance: Tolerance = ROUNDS) -> None:
        if not cases or not all(isinstance(case, Case) for case in cases):
            raise TypeError("a Claim starts with one Case or more")
        if not isinstance(tolerance, Tolerance):
            raise TypeError("a tolerance is within(...) or below(...)")
        for target in (case.target for case in cases if tolerance.rounding):
            if isinstance(target, Affine) or any(label % 1 for label in target.labels):
                raise ValueError("only whole labels can be rounded to: give the Claim a tolerance")
        object.__setattr__(self, "cases", cases)
        object.__setattr__(self, "tolerance", tolerance)
