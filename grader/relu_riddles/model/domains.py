"""Finite sets of inputs, on which a target may be any Python function.

A domain is a table with an axis for each free choice, such as each token. A `Part` names the axes
that one call of the target depends on, so that nobody has to list all boards of 8 × 8 cells.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import product
from math import prod
from typing import Any, NamedTuple

from relu_riddles.model.affine import Number, as_written

Shape = tuple[int, ...]


class Column(NamedTuple):
    """One input: the axis that chooses it, and its value at each place along that axis."""

    axis: int
    values: Sequence[Number]


class Part(NamedTuple):
    """The inputs of one shape, for all choices along `axes`. Other axes keep their first value.

    With a `place`, the part is about that one cell of the output.
    """

    shape: Shape
    axes: tuple[int, ...]
    place: int | None = None
    length: int = 1  # of a sequence


class Domain(ABC):
    @property
    @abstractmethod
    def columns(self) -> Sequence[Column]:
        """A column for each number of the largest input."""

    @property
    def parts(self) -> Sequence[Part]:
        """Parts that cover the domain, with the shortest inputs first."""
        return [Part((len(self.columns),), tuple(self.sizes))]

    @property
    def sizes(self) -> dict[int, int]:
        return {column.axis: len(column.values) for column in self.columns}

    def count(self, part: Part) -> int:
        sizes = self.sizes
        return prod(sizes[axis] for axis in part.axes)

    def calls(self, part: Part) -> Iterable[tuple[Any, ...]]:
        """The target's arguments for each choice. The last axis changes fastest."""
        return product(*(column.values for column in self.columns))

    def call(self, part: Part, numbers: Sequence[Number]) -> tuple[Any, ...]:
        """The target's arguments for the input with these numbers."""
        return tuple(numbers)

    def numbers(self, part: Part, choices: dict[int, int]) -> tuple[Number, ...]:
        columns = self.columns[: prod(part.shape)]
        return tuple(values[choices.get(axis, 0)] for axis, values in columns)

    def holds(self, numbers: Sequence[Number]) -> bool:
        fits = any(prod(part.shape) == len(numbers) for part in self.parts)
        return fits and all(x in c.values for x, c in zip(numbers, self.columns, strict=False))


@dataclass(frozen=True)
class Box(Domain):
    """Every point whose inputs lie in these ranges."""

    ranges: tuple[range, ...]

    @property
    def columns(self) -> Sequence[Column]:
        return [Column(axis, values) for axis, values in enumerate(self.ranges)]


@dataclass(frozen=True)
class Listed(Domain):
    rows: tuple[tuple[Number, ...], ...]

    @property
    def columns(self) -> Sequence[Column]:
        return [Column(0, values) for values in zip(*self.rows, strict=True)]

    def calls(self, part: Part) -> Iterable[tuple[Any, ...]]:
        return self.rows

    def holds(self, numbers: Sequence[Number]) -> bool:
        return tuple(numbers) in self.rows


@dataclass(frozen=True)
class Sequences(Domain):
    names: tuple[str, ...]
    shortest: int
    longest: int

    @property
    def columns(self) -> Sequence[Column]:
        return [Column(position, range(len(self.names))) for position in range(self.longest)]

    @property
    def parts(self) -> Sequence[Part]:
        lengths = range(self.shortest, self.longest + 1)
        return [Part((length,), tuple(range(length)), None, length) for length in lengths]

    def calls(self, part: Part) -> Iterable[tuple[Any, ...]]:
        return zip(product(range(len(self.names)), repeat=len(part.axes)))

    def call(self, part: Part, numbers: Sequence[Number]) -> tuple[Any, ...]:
        return (tuple(numbers),)


@dataclass(frozen=True)
class Grids(Domain):
    rows: int
    width: int
    values: int
    reach: int | None

    @property
    def columns(self) -> Sequence[Column]:
        return [Column(cell, range(self.values)) for cell in range(self.rows * self.width)]

    @property
    def parts(self) -> Sequence[Part]:
        shape, cells = (1, self.rows, self.width), range(self.rows * self.width)
        if self.reach is None:
            return [Part(shape, tuple(cells))]
        return [
            Part(shape, tuple(c for row in self._seen(place) for c in row if c is not None), place)
            for place in sorted(cells, key=self._off_centre)
        ]

    def calls(self, part: Part) -> Iterable[tuple[Any, ...]]:
        values = range(self.values)
        rows = (
            product(*([0] if cell is None else values for cell in row))
            for row in self._seen(part.place)
        )
        return zip(product(*rows))

    def call(self, part: Part, numbers: Sequence[Number]) -> tuple[Any, ...]:
        seen = self._seen(part.place)
        return (tuple(tuple(0 if c is None else numbers[c] for c in row) for row in seen),)

    def _seen(self, place: int | None) -> Iterator[list[int | None]]:
        """The rows of cells that the target is given. None lies outside the board."""
        rows, columns = range(self.rows), range(self.width)
        if place is not None and self.reach is not None:
            rows, columns = (
                range(middle - self.reach, middle + self.reach + 1)
                for middle in divmod(place, self.width)
            )
        for r in rows:
            inside = 0 <= r < self.rows
            yield [r * self.width + c if inside and 0 <= c < self.width else None for c in columns]

    def _off_centre(self, place: int) -> int:
        row, column = divmod(place, self.width)
        return abs(2 * row + 1 - self.rows) + abs(2 * column + 1 - self.width)


def sequences(tokens: int | Sequence[str], longest: int, shortest: int = 1) -> Domain:
    """Every sequence up to a length. `tokens` is their number, or their names: `"()"`."""
    names = tuple(map(str, range(tokens) if isinstance(tokens, int) else tokens))
    if len(set(names)) < max(2, len(names)) or not 1 <= shortest <= longest:
        raise ValueError("sequences(...) needs 2 different tokens or more, and lengths from 1 up")
    return Sequences(names, shortest, longest)


def grids(rows: int, columns: int, values: int = 2, reach: int | None = None) -> Domain:
    """Every board whose cells hold 0 to `values - 1`.

    With a `reach`, the target is called for each cell, with the square of cells around it.
    """
    if min(rows, columns, values - 1) < 1 or (reach or 0) < 0:
        raise ValueError("grids(...) needs a row, a column, 2 values or more and a reach from 0 up")
    return Grids(rows, columns, values, reach)


def points(listed: Iterable[Iterable[Number]]) -> Domain:
    """Just these points: `points([(0, 1), (2, 0.5)])`."""
    rows = tuple(dict.fromkeys(tuple(map(plainly, point)) for point in listed))
    if len(set(map(len, rows))) != 1 or not rows[0]:
        raise ValueError("points(...) needs a list of points that all have the same length")
    return Listed(rows)


def plainly(value: Any) -> int | Fraction:
    """A number as it was typed, and as an int if it is whole. True is 1."""
    exact = as_written((value.item() if hasattr(value, "item") else value) + 0)
    return int(exact) if exact.denominator == 1 else exact
