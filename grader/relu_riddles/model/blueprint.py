"""What a riddle's networks must look like, whatever they compute."""

from enum import StrEnum
from typing import Literal

from msgspec import Struct

from relu_riddles.model.neuron import Activation, Neuron

MOST_STATE = 16


class Unit(StrEnum):
    """A kind of neuron that a riddle can allow. A ReLU is a kink that is flat on one side."""

    RELU = "relu"
    KINKS = "kinks"
    SIGMOID = "sigmoid"
    STEPS = "steps"


USUAL_UNITS = (Unit.KINKS, Unit.SIGMOID)


class Tensors(Struct, frozen=True):
    """The tensors that a student gives a fixed architecture. Its `constants` are the author's."""

    shapes: dict[str, tuple[int, ...]]
    constants: tuple[str, ...] = ()


class Blueprint(Struct, frozen=True):
    """The numbers that go in and come out for each example, and the neurons that may lie between.

    A `cell` also takes and returns its state, which these counts leave out.
    """

    inputs: int
    outputs: int = 1
    units: tuple[Unit, ...] = USUAL_UNITS
    cell: bool = False
    tensors: Tensors | None = None  # for a fixed architecture, which needs nothing else
    answer: Literal["module", "point"] | None = None  # if it comes in a pair, after a student id

    def allows(self, neuron: Neuron) -> bool:
        if neuron.activation is Activation.KINK:
            return Unit.KINKS in self.units or (Unit.RELU in self.units and neuron.leak == 0)
        return (Unit.STEPS if neuron.is_step else Unit.SIGMOID) in self.units
