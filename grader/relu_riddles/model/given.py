"""A network that a riddle gives to a student, to take apart."""

from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise
from typing import Literal, NamedTuple

from msgspec import Struct

from relu_riddles.model.affine import ONE, Affine, Number, combine, variable

SHOWN_BY = 'To see your network, run `riddles given {0} --student ID`, or `given("{0}", ID)`.'
_MOST_VARIANTS = 10_000


class Layer(NamedTuple):
    """As in torch's Linear: `weight` has a row for each output."""

    weight: tuple[tuple[float, ...], ...]
    bias: tuple[float, ...]


class GivenNetwork(Struct, frozen=True, array_like=True):
    """Linear layers with a ReLU between each two. Call it on a point for the exact output."""

    layers: tuple[Layer, ...]

    def __call__(self, *point: Number) -> Fraction | tuple[Fraction, ...]:
        outputs = self.outputs_at(point)
        return outputs[0] if len(outputs) == 1 else outputs

    @property
    def widths(self) -> list[int]:
        """The number of its inputs, and of each layer's outputs."""
        return [len(self.layers[0].weight[0]), *(len(layer.bias) for layer in self.layers)]

    def outputs_at(self, point: Sequence[Number]) -> tuple[Fraction, ...]:
        sums, heads = self.forms()
        values = list(point)
        for form in sums:
            values.append(max(form.at(values), Fraction(0)))
        return tuple(head.at(values) for head in heads)

    def forms(self) -> tuple[list[Affine], list[Affine]]:
        """The sum of each ReLU and of each output, with variables as a Circuit numbers them."""
        forms: list[Affine] = []
        first, following = 1, 1 + self.widths[0]
        for weight, bias in self.layers:
            read = [*map(variable, range(first, following)), ONE]
            rows = zip(weight, bias, strict=True)
            forms += (combine(zip((*row, shift), read, strict=True)) for row, shift in rows)
            first, following = following, following + len(bias)
        return forms[: -self.widths[-1]], forms[-self.widths[-1] :]


@dataclass(frozen=True, kw_only=True)
class Given:
    """Each student gets one of so many `variants` of a network, with `hidden` layers this wide.

    The `answer` is a "module", which must meet a check's claim, or a "point" at which the given
    network does not meet it.
    """

    hidden: Sequence[int]
    answer: Literal["module", "point"] = "module"
    variants: int = 1000

    def __post_init__(self) -> None:
        if self.answer not in ("module", "point"):
            raise ValueError('the answer is "module" or "point"')
        if not 1 <= self.variants <= _MOST_VARIANTS or not all(width > 0 for width in self.hidden):
            raise ValueError(f"give 1 to {_MOST_VARIANTS:,} variants, and widths from 1 up")

    def blank(self, inputs: int, outputs: int) -> GivenNetwork:
        """A network of zeros, which stands in until a student's id is known."""
        sizes = pairwise([inputs, *self.hidden, outputs])
        return GivenNetwork(tuple(Layer(((0,) * n,) * m, (0,) * m) for n, m in sizes))
