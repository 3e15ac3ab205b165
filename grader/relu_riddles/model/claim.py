"""What a network must compute: on which inputs, which target, and how closely."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from math import prod
from typing import NamedTuple

from relu_riddles.model.affine import Affine, Number, as_written
from relu_riddles.model.automaton import MOST_SYMBOLS, Automaton, Machine
from relu_riddles.model.expression import Operand, condition, expression
from relu_riddles.model.targets import Cycle, Product, Target, Wall

Point = tuple[Fraction, ...]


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
        None if low is None else as_written(low),
        None if high is None else as_written(high),
        whole=False,
    )


@dataclass(frozen=True, eq=False)
class Piece:
    """One simple target for one output, on the points of `box` that lie within all walls."""

    box: tuple[Span, ...]
    target: Target
    where: tuple[Wall, ...] = ()
    output: int = 0

    def holds(self, point: Sequence[Number]) -> bool:
        inside = all(span.holds(x) for span, x in zip(self.box, point, strict=True))
        return inside and all(wall.admits(point) for wall in self.where)


@dataclass(frozen=True, init=False, eq=False)
class Case:
    """A target, on the points of `box` (a span per input) that meet all conditions in `where`.

    A condition is a comparison, or an expression that must be at least 0. For several outputs,
    `target` is a list. For a cell, it is an Automaton.
    """

    box: tuple[Span, ...]
    outputs: int
    pieces: tuple[Piece, ...]
    machine: Machine | None

    def __init__(
        self,
        *box: Span,
        target: Operand | Sequence[Operand] | Automaton,
        where: Operand | Sequence[Operand] = (),
    ) -> None:
        if not all(isinstance(span, Span) for span in box):
            raise TypeError("a Case starts with integers(...) or reals(...) for each input")
        conditions = where if isinstance(where, Sequence) else [where]
        if isinstance(target, Automaton):
            machine, pieces = _machine(box, target, conditions), []
            outputs = len(machine.moves[0][machine.symbols[0]].outputs)
        else:
            targets = target if isinstance(target, Sequence) else [target]
            machine, pieces, outputs = None, list(_pieces(box, targets, conditions)), len(targets)
        object.__setattr__(self, "box", box)
        object.__setattr__(self, "outputs", outputs)
        object.__setattr__(self, "machine", machine)
        object.__setattr__(self, "pieces", tuple(pieces))


def _pieces(
    box: tuple[Span, ...], targets: Sequence[Operand], conditions: Sequence[Operand]
) -> Iterator[Piece]:
    for region in product(*(condition(part).regions for part in conditions)):
        for output, target in enumerate(targets):
            for own, value in expression(target).branches:
                walls = tuple(wall for part in (*region, own) for wall in part)
                if isinstance(value, Affine) and not value.weights:
                    value = Cycle(value.at(()))
                _require_fit(box, value, walls)
                yield Piece(box, value, walls, output)


def _require_fit(box: tuple[Span, ...], target: Target, walls: tuple[Wall, ...]) -> None:
    if isinstance(target, Cycle):
        forms = [target.of] if len(target.labels) > 1 else []
    else:
        forms = list(target) if isinstance(target, Product) else [target]
    if any(max(f.terms, default=0) > len(box) for f in [*forms, *(wall.form for wall in walls)]):
        raise ValueError("this Case uses more inputs than it has spans")
    read = [box[index - 1] for form in forms for index in form.terms if index]
    if isinstance(target, Cycle) and not all(span.whole for span in read):
        raise ValueError("a Cycle or a remainder needs integers(...) for the inputs that it reads")
    if isinstance(target, Product) and any(None in (span.low, span.high) for span in box):
        raise ValueError("no network follows a curve without end: give each span both ends")


def _machine(box: tuple[Span, ...], automaton: Automaton, conditions: Sequence[Operand]) -> Machine:
    if conditions or not all(span.whole for span in box):
        raise ValueError("an Automaton needs integers(...) for each input, and no `where`")
    axes = [range(int(span.low or 0), int(span.high or 0) + 1) for span in box]
    if prod(axis.stop - axis.start for axis in axes) > MOST_SYMBOLS:
        raise ValueError(f"the inputs of an Automaton may have {MOST_SYMBOLS} combinations")
    return automaton.tabulated(list(product(*axes)))


class Tolerance(NamedTuple):
    """The error that is allowed: `absolute + relative * sum(abs(inputs))`."""

    absolute: Fraction
    relative: Fraction = Fraction(0)
    strict: bool = False
    rounding: bool = False

    def at(self, point: Sequence[Number]) -> Fraction:
        return self.absolute + self.relative * sum(abs(Fraction(x)) for x in point)

    def accepts(self, output: Fraction, target: Fraction, point: Sequence[Number]) -> bool:
        error, allowed = abs(output - target), self.at(point) if self.relative else self.absolute
        return error < allowed if self.strict_for(target) else error <= allowed

    def strict_for(self, label: Fraction) -> bool:
        """Whether an error of exactly the tolerance fails. Ties round to the even neighbour."""
        return label % 2 == 1 if self.rounding else self.strict


ROUNDS = Tolerance(Fraction(1, 2), rounding=True)


def within(absolute: Number, relative: Number = 0) -> Tolerance:
    """Allow an error of at most `absolute + relative * sum(abs(inputs))`: `within(0.001)`."""
    return Tolerance(as_written(absolute), as_written(relative))


def below(absolute: Number) -> Tolerance:
    """Allow an error of less than `absolute`: `below(0.5)`."""
    return Tolerance(as_written(absolute), strict=True)


@dataclass(frozen=True, init=False, eq=False)
class Claim:
    """What a network must do: `Claim(Case(reals(), target=2 * x), tolerance=within(0.01))`."""

    cases: tuple[Case, ...]
    tolerance: Tolerance
    pieces: tuple[Piece, ...]

    def __init__(self, *cases: Case, tolerance: Tolerance = ROUNDS) -> None:
        if not cases or not all(isinstance(case, Case) for case in cases):
            raise TypeError("a Claim starts with one Case or more")
        if not isinstance(tolerance, Tolerance):
            raise TypeError("a tolerance is within(...) or below(...)")
        if len(cases) > 1 and any(case.machine for case in cases):
            raise ValueError("a Claim with an Automaton has only that one Case")
        object.__setattr__(self, "cases", cases)
        object.__setattr__(self, "tolerance", tolerance)
        object.__setattr__(self, "pieces", tuple(piece for case in cases for piece in case.pieces))
        if not (self.pieces or self.machine):
            raise ValueError("no point meets the conditions of this Claim")
        if tolerance.rounding and not self._has_whole_labels():
            raise ValueError("only whole labels can be rounded to: give the Claim a tolerance")

    @property
    def machine(self) -> Machine | None:
        """The target, if the claim is about a cell. Such a claim has no pieces."""
        return self.cases[0].machine

    def expected(self, point: Sequence[Number], output: int = 0) -> Fraction | None:
        """The target at a point, or None if the claim says nothing there."""
        pieces = (p for p in self.pieces if p.output == output and p.holds(point))
        return next((piece.target.at(point) for piece in pieces), None)

    def _has_whole_labels(self) -> bool:
        rows = self.machine.moves if self.machine else []
        labels = [label for row in rows for move in row.values() for label in move.outputs]
        for piece in self.pieces:
            if not isinstance(piece.target, Cycle):
                return False
            labels += piece.target.labels
        return not any(label % 1 for label in labels)
