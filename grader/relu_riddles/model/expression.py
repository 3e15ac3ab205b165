"""The expressions that a pack's author writes targets and conditions with.

An expression is a list of branches, each with the walls within which it holds. So `abs(x) + 1` is
`x + 1` where x >= 0, and `1 - x` where -x >= 0. The provers only ever see single branches.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from itertools import islice, product
from numbers import Real
from typing import NamedTuple, NoReturn

from relu_riddles.model.affine import ONE, Affine, Number, affine, as_written, variable
from relu_riddles.model.targets import Cycle, Product, Target, Wall

_MOST_BRANCHES = 1024
_ZERO = Affine({})
_WHAT_WORKS = (
    "An expression may use numbers, + - * / % **2, abs(...), largest(...), smallest(...) and "
    "comparisons"
)


class Branch(NamedTuple):
    walls: tuple[Wall, ...]
    value: Target


@dataclass(frozen=True)
class Expression:
    """A function of the inputs. Its branches cover all points, and agree where they meet."""

    branches: tuple[Branch, ...]

    @property
    def as_affine(self) -> Affine | None:
        (walls, value), *_ = self.branches
        return value if isinstance(value, Affine) and not walls else None

    def __add__(self, other: "Operand") -> "Expression":
        return _pairwise(self, other, _sum)

    def __mul__(self, other: "Operand") -> "Expression":
        return _pairwise(self, other, _product)

    def __neg__(self) -> "Expression":
        return self * -1

    def __pos__(self) -> "Expression":
        return self

    def __sub__(self, other: "Operand") -> "Expression":
        return self + -expression(other)

    def __rsub__(self, other: "Operand") -> "Expression":
        return -self + other

    def __truediv__(self, divisor: Number) -> "Expression":
        if not isinstance(divisor, Real) or not divisor:
            raise TypeError("an expression can be divided only by a number other than 0")
        return self * (1 / as_written(divisor))

    def __pow__(self, exponent: int) -> "Expression":
        if exponent not in (1, 2):
            raise TypeError("the only power of an expression that can be proved is **2")
        if exponent == 1:
            return self
        return _of(Branch(walls, _product(value, value)) for walls, value in self.branches)

    def __mod__(self, period: int) -> "Expression":
        if not isinstance(period, int) or not 0 < period <= _MOST_BRANCHES:
            raise TypeError(f"after %, write a whole number from 1 to {_MOST_BRANCHES}")
        return _of(Branch(walls, Cycle(*range(period), of=v)) for walls, v in self.branches)

    def __abs__(self) -> "Expression":
        return largest(self, -self)

    def __ge__(self, other: "Operand") -> "Condition":
        return _sign(self - other, strict=False)

    def __gt__(self, other: "Operand") -> "Condition":
        return _sign(self - other, strict=True)

    def __le__(self, other: "Operand") -> "Condition":
        return expression(other) >= self

    def __lt__(self, other: "Operand") -> "Condition":
        return expression(other) > self

    def __bool__(self) -> NoReturn:
        raise TypeError(
            "an expression has no single truth value. For max(a, b) and min(a, b), write "
            "largest(a, b) and smallest(a, b). For `and`, `or` and `not`, write &, | and ~, as in "
            "(0 <= x) & (x <= 3). For an `if`, write one Case for each side"
        )

    def _unprovable(self, *_: object) -> NoReturn:
        raise TypeError(f"that cannot be done to an input. {_WHAT_WORKS}")

    def _no_condition(self, *_: object) -> NoReturn:
        raise TypeError("&, | and ~ join comparisons, each in its own brackets: (a > 0) & (b > 0)")

    __radd__, __rmul__ = __add__, __mul__
    __rtruediv__ = __floordiv__ = __rfloordiv__ = __rpow__ = __rmod__ = _unprovable
    __float__ = __int__ = __index__ = __round__ = __floor__ = __ceil__ = _unprovable
    __rand__ = __ror__ = __xor__ = __rxor__ = _no_condition

    def __and__(self, other: "Expression") -> "Condition":
        if not (isinstance(self, Condition) and isinstance(other, Condition)):
            self._no_condition()
        failed = [branch for branch in self.branches if branch.value == _ZERO]
        rest = (Branch(a + b, value) for a in self.regions for b, value in other.branches)
        return Condition(_of([*failed, *rest]).branches)

    def __or__(self, other: "Expression") -> "Condition":
        return ~(~self & ~expression(other))

    def __invert__(self) -> "Condition":
        if not isinstance(self, Condition):
            self._no_condition()
        return Condition((1 - self).branches)


class Condition(Expression):
    """A comparison, or several. As a number it is 1 where it holds, and 0 elsewhere."""

    @property
    def regions(self) -> list[tuple[Wall, ...]]:
        return [walls for walls, value in self.branches if value == ONE]


Operand = Expression | Affine | Cycle | Number


def inputs(count: int) -> list[Expression]:
    """The inputs as symbols, to write targets and conditions with: `a, b = inputs(2)`."""
    return [expression(variable(index + 1)) for index in range(count)]


def largest(*values: Operand) -> Expression:
    """The largest of some expressions or numbers: `largest(0, x)`, or `largest(*inputs(5))`."""
    if not values:
        raise TypeError("largest(...) and smallest(...) need at least one value")

    def branches() -> Iterable[Branch]:
        for choice in product(*(expression(value).branches for value in values)):
            walls = tuple(wall for branch in choice for wall in branch.walls)
            forms = [_straight(branch.value) for branch in choice]
            for form in forms:
                yield Branch((*walls, *(Wall(form - other) for other in forms)), form)

    return _of(branches())


def smallest(*values: Operand) -> Expression:
    """The smallest of some expressions or numbers: `smallest(a, b)`."""
    return -largest(*(-expression(value) for value in values))


def expression(value: object) -> Expression:
    if isinstance(value, Expression):
        return value
    if isinstance(value, bool):
        raise TypeError("== and != do not work on inputs. For x == 3, write (x >= 3) & (x <= 3)")
    if not isinstance(value, Affine | Cycle | Real):
        raise TypeError(
            f"a {type(value).__name__} is no expression. Take the inputs apart first: "
            "`(x,) = inputs(1)`, and give several to a function with a star: largest(*xs)"
        )
    known = value if isinstance(value, Affine | Cycle) else affine(Fraction(str(value)))
    return Expression((Branch((), known),))


def condition(value: object) -> Condition:
    """A comparison as it is. Any other expression is the condition that it is at least 0."""
    return value if isinstance(value, Condition) else expression(value) >= 0


def _of(branches: Iterable[Branch]) -> Expression:
    """Leave out the walls that read no input, and the branches that those rule out."""
    found = list(islice(branches, _MOST_BRANCHES + 1))
    if len(found) > _MOST_BRANCHES:
        raise ValueError(f"this expression has more than {_MOST_BRANCHES:,} pieces")
    kept = (
        Branch(tuple(dict.fromkeys(wall for wall in walls if wall.form.weights)), value)
        for walls, value in found
        if all(wall.form.weights or wall.admits(()) for wall in walls)
    )
    return Expression(tuple(branch for branch in kept if not _contradicts(branch.walls)))


def _contradicts(walls: tuple[Wall, ...]) -> bool:
    return any(wall.strict and wall.other_side in walls for wall in walls)


def _pairwise(
    first: Expression, second: Operand, join: Callable[[Target, Target], Target]
) -> Expression:
    pairs = product(first.branches, expression(second).branches)
    return _of(Branch(a.walls + b.walls, join(a.value, b.value)) for a, b in pairs)


def _sign(value: Expression, strict: bool) -> Condition:
    sides = []
    for walls, form in value.branches:
        wall = Wall(_straight(form), strict)
        sides += [Branch((*walls, wall), ONE), Branch((*walls, wall.other_side), _ZERO)]
    return Condition(_of(sides).branches)


def _straight(value: Target) -> Affine:
    if not isinstance(value, Affine):
        raise TypeError("a product of inputs, a remainder or a Cycle cannot be compared")
    return value


def _sum(first: Target, second: Target) -> Target:
    if isinstance(second, Affine):
        first, second = second, first
    if isinstance(first, Affine):
        if isinstance(second, Affine):
            return first + second
        if isinstance(second, Product):
            return second._replace(rest=first + second.rest)
        if not first.weights:
            return Cycle(*(label + first.at(()) for label in second.labels), of=second.of)
    raise TypeError(
        "a target may hold only one product of inputs, and only a number can be added to a "
        "remainder or a Cycle"
    )


def _product(first: Target, second: Target) -> Target:
    if isinstance(second, Affine) and not second.weights:
        first, second = second, first
    if isinstance(first, Affine) and not first.weights:
        factor = first.at(())
        if isinstance(second, Cycle):
            return Cycle(*(factor * label for label in second.labels), of=second.of)
        if isinstance(second, Product):
            return Product(second.first * factor, second.second, second.rest * factor)
        return second * factor
    if isinstance(first, Affine) and isinstance(second, Affine):
        return Product(first, second, _ZERO)
    raise TypeError("a target may multiply two sums of inputs, such as x * x or a * b, but no more")
