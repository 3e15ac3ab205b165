"""What advice asks a child to try, and what the child sees. None of it earns a point."""

from enum import StrEnum, auto
from typing import NamedTuple

from msgspec import Struct


class Probe(NamedTuple):
    """One output at one point, as it should be."""

    point: list[float]
    expected: float
    allowed: float
    strict: bool
    output: int

    def accepts(self, output: float | None) -> bool:
        if output is None:
            return False
        error = abs(output - self.expected)
        return error < self.allowed if self.strict else error <= self.allowed


class Alteration(StrEnum):
    """How a network is built. The others show whether one slip is all that is wrong with it."""

    AS_WRITTEN = auto()
    TRANSPOSED = auto()
    IN_FLOAT64 = auto()


class Trial(Struct, frozen=True):
    """Build a `variant`, or make the `edit` with this number in the student's code first.

    Then let torch run the module on the `examples`: a cell takes each as a sequence, and for other
    networks each is one probe. With `find_edits`, look for edits after which torch passes them all.
    """

    alteration: Alteration = Alteration.AS_WRITTEN
    edit: int | None = None
    examples: list[list[Probe]] = []
    find_edits: bool = False


class TorchMiss(Struct, frozen=True):
    """What torch gives at the first call of an example that it gets wrong."""

    example: int
    call: int
    output: float | None


class Observations(Struct, frozen=True):
    """`dtype` is the type that torch runs the module in, and `edits` says where each edit is.

    Only a thorough build looks for weights that are `unset`, and for trouble `on_one_row`.
    """

    dtype: str = "float32"
    trained: bool = False
    has_square_weight: bool = False
    unset: str = ""
    on_one_row: str = ""
    miss: TorchMiss | None = None
    edits: dict[int, str] = {}
