"""The kinds of target that the provers know, and the walls of the region where one holds."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

from relu_riddles.model.affine import Affine, Number, as_written, variable
from relu_riddles.model.given import GivenNetwork

FIRST_INPUT = variable(1)


class Wall(NamedTuple):
    """The condition `form >= 0`, or `form > 0` if it is strict."""

    form: Affine
    strict: bool = False

    def admits(self, point: Sequence[Number]) -> bool:
        value = self.form.at(point)
        return value > 0 if self.strict else value >= 0

    @property
    def other_side(self) -> "Wall":
        return Wall(-self.form, not self.strict)


@dataclass(frozen=True, init=False)
class Cycle:
    """A target that is looked up in a list: `labels[of % len(labels)]`.

    `of` is the first input, or another whole sum of them: `Cycle(0, 0, 1, 1, of=a + b + c)`.
    """

    labels: tuple[Fraction, ...]
    of: Affine

    def __init__(self, *labels: Number, of: object = FIRST_INPUT) -> None:
        form = getattr(of, "as_affine", of)
        if not labels or not isinstance(form, Affine) or form.scale != 1:
            raise ValueError("a Cycle needs labels, and `of` is a sum of inputs with whole weights")
        values = tuple(map(as_written, labels))
        if form.terms.keys() <= {0, 1}:  # count along the first input itself
            start, stride = form.terms.get(0, 0), form.terms.get(1, 0)
            turns = range(len(values) if stride else 1)
            values = tuple(values[(start + stride * x) % len(values)] for x in turns)
            form = FIRST_INPUT
        object.__setattr__(self, "labels", values)
        object.__setattr__(self, "of", form)

    def at(self, point: Sequence[Number]) -> Fraction:
        if len(self.labels) == 1:
            return self.labels[0]
        return self.labels[int(self.of.at(point)) % len(self.labels)]


class Product(NamedTuple):
    """The curved target `first * second + rest`."""

    first: Affine
    second: Affine
    rest: Affine

    def at(self, point: Sequence[Number]) -> Fraction:
        return self.first.at(point) * self.second.at(point) + self.rest.at(point)


class OutputOf(NamedTuple):
    """The target is what a given network computes."""

    network: GivenNetwork
    output: int

    def at(self, point: Sequence[Number]) -> Fraction:
        return self.network.outputs_at(point)[self.output]


Target = Affine | Cycle | Product
