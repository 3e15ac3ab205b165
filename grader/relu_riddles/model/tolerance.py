"""How close to its target an output must be."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any, Literal, NamedTuple

from relu_riddles.model.affine import Number, as_written


class Tolerance(NamedTuple):
    """The error that is allowed: `absolute + relative * sum(abs(inputs))`.

    The other kinds ask only for a sign: that of each output, or of its lead over all others.
    """

    absolute: Fraction
    relative: Fraction = Fraction(0)
    strict: bool = False
    rounding: bool = False
    kind: Literal["error", "sign", "wins"] = "error"

    def at(self, point: Sequence[Number]) -> Fraction:
        if not self.relative:
            return self.absolute
        return self.absolute + self.relative * sum(abs(Fraction(x)) for x in point)

    def compared(self, outputs: Sequence[Any]) -> Sequence[Any]:
        """What `accepts` is asked about, for each output."""
        if self.kind != "wins":
            return outputs
        return [x - max([*outputs[:i], *outputs[i + 1 :]]) for i, x in enumerate(outputs)]

    def accepts(self, output: Fraction, target: Fraction, point: Sequence[Number]) -> bool:
        if self.kind != "error":
            return output > 0 if target > 0 else output < 0
        error, allowed = abs(output - target), self.at(point)
        return error < allowed if self.strict_for(target) else error <= allowed

    def strict_for(self, label: Fraction) -> bool:
        """Whether an error of exactly the tolerance fails. Ties round to the even neighbour."""
        return label % 2 == 1 if self.rounding else self.strict


ROUNDS = Tolerance(Fraction(1, 2), rounding=True)
RIGHT_SIGN = Tolerance(Fraction(0), kind="sign")
WINS = Tolerance(Fraction(0), kind="wins")


def within(absolute: Number, relative: Number = 0) -> Tolerance:
    """Allow an error of at most `absolute + relative * sum(abs(inputs))`: `within(0.001)`."""
    return Tolerance(as_written(absolute), as_written(relative))


def below(absolute: Number) -> Tolerance:
    """Allow an error of less than `absolute`: `below(0.5)`."""
    return Tolerance(as_written(absolute), strict=True)
