"""What a network must compute: on which inputs, which target, and how closely."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from itertools import islice, product
from math import prod
from typing import Any, NamedTuple

from relu_riddles.model.affine import Affine, Number, as_written, combine, variable
from relu_riddles.model.automaton import MOST_SYMBOLS, Automaton, Machine
from relu_riddles.model.domains import Box, Domain, Listed
from relu_riddles.model.expression import Operand, condition, expression
from relu_riddles.model.given import GivenNetwork
from relu_riddles.model.tables import MOST_ROWS, Tabulated, judged_boxes
from relu_riddles.model.targets import Cycle, OutputOf, Product, Target, Wall
from relu_riddles.model.tolerance import ROUNDS, Tolerance

Point = tuple[Fraction, ...]

_MOST_PIECES = 8192
_NOT_WHOLE = "only whole labels can be rounded to: give the Claim a tolerance"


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

    @property
    def integers(self) -> range:
        """The values of a whole span."""
        return range(int(self.low or 0), int(self.high or 0) + 1)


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
    target: Target | OutputOf
    where: tuple[Wall, ...] = ()
    output: int = 0

    def holds(self, point: Sequence[Number]) -> bool:
        inside = all(span.holds(x) for span, x in zip(self.box, point, strict=True))
        return inside and all(wall.admits(point) for wall in self.where)


class Case:
    """A target, on the points of `box` (a span per input) that meet all conditions in `where`.

    A condition is a comparison, or an expression that must be at least 0. For several outputs,
    `target` is a list. For a cell, it is an Automaton. It may be any Python function if the spans
    are integers, or if `sequences`, `grids` or `points` stands in their place. It may also be
    the network that the student was given.
    """

    def __init__(
        self,
        *box: Span | Domain,
        target: Operand | Sequence[Operand] | Automaton | Callable[..., Any],
        where: Operand | Sequence[Operand] = (),
    ) -> None:
        conditions = where if isinstance(where, Sequence) else [where]
        self.box = tuple(span for span in box if isinstance(span, Span))
        self.machine: Machine | None = None
        self.function: Tabulated | None = None
        self.given = target if isinstance(target, GivenNetwork) else None
        if self.given:
            self.outputs, zeros = self.given.widths[-1], _pieces(self.box, [0], conditions)
            self.pieces = tuple(
                replace(piece, target=OutputOf(self.given, output), output=output)
                for piece in zeros
                for output in range(self.outputs)
            )
        elif callable(target):
            self.function = Tabulated(_domain(box, conditions), target)
            self.box = tuple(_span(column.values) for column in self.function.domain.columns)
        elif len(self.box) < len(box):
            raise TypeError(
                "a Case starts with integers(...) or reals(...) for each input. After "
                "sequences(...), grids(...) or points(...), the target is a Python function"
            )
        elif isinstance(target, Automaton):
            self.machine, self.pieces = _machine(self.box, target, conditions), ()
            self.outputs = self.machine.outputs
        else:
            targets = target if isinstance(target, Sequence) else [target]
            self.pieces, self.outputs = tuple(_pieces(self.box, targets, conditions)), len(targets)

    def with_targets(
        self, outputs: int, pieces: Iterable[Piece], machine: Machine | None
    ) -> "Case":
        """A Case on the same box."""
        case = Case(*self.box, target=[0] * outputs)
        case.pieces, case.machine = tuple(pieces), machine
        return case

    def labels_at(self, point: Sequence[Number]) -> list[Fraction | None]:
        """The target of each output, by the pieces."""
        labels = {p.output: p.target.at(point) for p in self.pieces if p.holds(point)}
        return [labels.get(output) for output in range(self.outputs)]

    @property
    def domain(self) -> Domain | None:
        """The finite domain of a Python function."""
        return self.function.domain if self.function else None

    @cached_property
    def pieces(self) -> tuple[Piece, ...]:
        """A Python function is run only now, so that definitions load quickly."""
        assert self.function
        pieces = tuple(islice(_looked_up(self.function), _MOST_PIECES + 1))
        if len(pieces) > _MOST_PIECES:
            raise ValueError(
                f"without an `architecture`, the judged points must form at most {_MOST_PIECES:,} "
                "boxes for all outputs together: list fewer points, or return None less often"
            )
        return pieces

    @cached_property
    def outputs(self) -> int:
        return 1 + max((piece.output for piece in self.pieces), default=0)


def _domain(box: Sequence[Span | Domain], conditions: Sequence[Operand]) -> Domain:
    if conditions:
        raise ValueError("a Python function needs no `where`: let it return None elsewhere")
    if len(box) == 1 and isinstance(box[0], Domain):
        return box[0]
    ranges = [span.integers for span in box if isinstance(span, Span) and span.whole]
    if not ranges or len(ranges) < len(box):
        raise TypeError(
            "a Python function as a target needs a finite domain: integers(...) for each input, "
            "or one of sequences(...), grids(...) and points(...)"
        )
    return Box(tuple(ranges))


def _span(values: Sequence[Number]) -> Span:
    if isinstance(values, range):
        return integers(values[0], values[-1])
    return Span(Fraction(min(values)), Fraction(max(values)), not any(x % 1 for x in values))


def _looked_up(function: Tabulated) -> Iterator[Piece]:
    """A function's labels as pieces: Cycles that never come round."""
    domain = function.domain
    if len(domain.parts) > 1:
        raise ValueError(
            "without an `architecture`, a network has a fixed number of inputs: give "
            "sequences(...) the same `shortest` and `longest`, and grids(...) no `reach`"
        )
    answers, codes = function.table(domain.parts[0])
    for output in range(max(map(len, answers))):
        own = [answer[output] if output < len(answer) else None for answer in answers]
        labels = [own[code] for code in codes]
        if isinstance(domain, Listed):
            for row, label in zip(domain.rows, labels, strict=True):
                if label is not None:
                    yield Piece(tuple(_span([x]) for x in row), Cycle(label), (), output)
        else:
            whole = tuple(_span(column.values).integers for column in domain.columns)
            for ranges, found in judged_boxes(whole, labels):
                yield Piece(tuple(map(_span, ranges)), _table(ranges, found), (), output)


def _table(ranges: Sequence[range], labels: Iterable[Fraction]) -> Cycle:
    """The target with these labels on the points of a box, where the last input runs fastest."""
    row = combine(
        (prod(map(len, ranges[index:])), variable(index) - values.start)
        for index, values in enumerate(ranges, 1)
        if len(values) > 1
    )
    return Cycle(*labels, of=row)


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
    axes = [span.integers for span in box]
    if prod(axis.stop - axis.start for axis in axes) > MOST_SYMBOLS:
        raise ValueError(f"the inputs of an Automaton may have {MOST_SYMBOLS} combinations")
    return automaton.tabulated(list(product(*axes)))


class Claim:
    """What a network must do: `Claim(Case(reals(), target=2 * x), tolerance=within(0.01))`.

    For an architecture, `conditions` maps a sentence, such as "The matrix must be symmetric.", to
    a function that is given the weights as a dict of numpy arrays, and says whether it is true.
    """

    def __init__(
        self,
        *cases: Case,
        tolerance: Tolerance = ROUNDS,
        conditions: Mapping[str, Callable[[Any], Any]] | None = None,
    ) -> None:
        if not cases or not all(isinstance(case, Case) for case in cases):
            raise TypeError("a Claim starts with one Case or more")
        if not isinstance(tolerance, Tolerance):
            raise TypeError("a tolerance is within(...), below(...), RIGHT_SIGN or WINS")
        if len(cases) > 1 and any(case.machine for case in cases):
            raise ValueError("a Claim with an Automaton has only that one Case")
        self.given = cases[0].given
        if any(case.given != self.given for case in cases):
            raise ValueError("if one Case has the given network as its target, all must have it")
        if self.given and tolerance.rounding:
            raise ValueError(_NOT_WHOLE)
        if not isinstance(conditions, Mapping | None):
            raise TypeError("conditions is a dict from a sentence to a function of the weights")
        self.cases, self.tolerance, self.conditions = cases, tolerance, conditions or {}
        if tolerance.kind == "wins" and any(c.outputs > 1 for c in cases if not c.function):
            raise ValueError("with WINS, the target is one number: that of the right output")
        if not any(case.function for case in cases) and not (self.pieces or self.machine):
            raise ValueError("no point meets the conditions of this Claim")

    @cached_property
    def machine(self) -> Machine | None:
        """The target, if the claim is about a cell. Such a claim has no pieces."""
        if (machine := self.cases[0].machine) is None:
            return None
        labels = {label for row in machine.moves for move in row.values() for label in move.outputs}
        self.require_labels(labels)
        if self.tolerance.kind != "wins":
            return machine
        classes = range(int(max(labels)) + 1)
        return machine.relabelled(lambda own: [Fraction(own[0] == c) for c in classes])

    @cached_property
    def pieces(self) -> tuple[Piece, ...]:
        """With WINS, the target is 1 for the right output and 0 for the others."""
        pieces = [self._labelled(piece) for case in self.cases for piece in case.pieces]
        if self.tolerance.kind != "wins":
            return tuple(pieces)
        cycles = [(piece, piece.target) for piece in pieces if isinstance(piece.target, Cycle)]
        classes = range(int(max((max(cycle.labels) for _, cycle in cycles), default=-1)) + 1)
        return tuple(
            replace(
                piece, target=Cycle(*(int(x == c) for x in cycle.labels), of=cycle.of), output=c
            )
            for piece, cycle in cycles
            for c in classes
        )

    @property
    def classes(self) -> int:
        """With WINS, how many outputs the targets call for."""
        if self.machine:
            return self.machine.outputs
        return 1 + max((piece.output for piece in self.pieces), default=0)

    def expected(self, point: Sequence[Number], output: int = 0) -> Fraction | None:
        """The target at a point, or None if the claim says nothing there."""
        pieces = (p for p in self.pieces if p.output == output and p.holds(point))
        return next((piece.target.at(point) for piece in pieces), None)

    def require_labels(self, labels: Iterable[Fraction]) -> None:
        if self.tolerance.rounding and any(label % 1 for label in labels):
            raise ValueError(_NOT_WHOLE)
        if self.tolerance.kind == "wins" and any(label % 1 or label < 0 for label in labels):
            raise ValueError("with WINS, a target is the number of an output: 0, 1, 2, ...")

    def _labelled(self, piece: Piece) -> Piece:
        """The piece, with a target that the tolerance can be held to."""
        target, rounds = piece.target, self.tolerance.rounding
        if isinstance(target, Cycle):
            self.require_labels(target.labels)
            return piece
        if self.tolerance.kind == "error" and not rounds:
            return piece
        if rounds and isinstance(target, Affine) and _is_whole(target, piece.box):
            return piece
        ranges = [span.integers for span in piece.box]
        if all(span.whole for span in piece.box) and prod(map(len, ranges)) <= MOST_ROWS:
            inside = (p if piece.holds(p) else None for p in product(*ranges))
            labels = (target.at(point) if point else Fraction(0) for point in inside)
            return self._labelled(replace(piece, target=_table(ranges, labels)))
        raise ValueError(_NOT_WHOLE if rounds else "RIGHT_SIGN and WINS need labels as targets")


def _is_whole(form: Affine, box: tuple[Span, ...]) -> bool:
    return form.scale == 1 and all(box[index - 1].whole for index in form.terms if index)
