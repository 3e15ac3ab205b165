"""One neuron: its weighted sum, and its activation."""

from enum import IntEnum
from typing import Any

from msgspec import Struct

from relu_riddles.model.affine import Affine


class Activation(IntEnum):
    KINK = 0  # z if z > 0 else leak * z
    ABOVE = 1  # the step that is 1 where z > 0
    AT_LEAST = 2  # the step that is 1 where z >= 0
    SIGMOID = 3


_STEPS = (Activation.ABOVE, Activation.AT_LEAST)


class Neuron(Struct, frozen=True, array_like=True):
    """One neuron. The leak of a kink is 0 for a ReLU and -1 for `abs`."""

    z: Affine
    leak: float = 0.0
    activation: Activation = Activation.KINK

    @property
    def is_step(self) -> bool:
        return self.activation in _STEPS

    @property
    def kind(self) -> str:
        """The activation's name, as students see it."""
        if self.activation is not Activation.KINK:
            return "step" if self.is_step else "sigmoid"
        return {0.0: "relu", -1.0: "abs"}.get(self.leak, "leaky_relu")

    @property
    def kind_with_tie(self) -> str:
        """The same, but for a step also what it gives at a sum of 0."""
        ties = {Activation.ABOVE: "step >", Activation.AT_LEAST: "step ≥"}
        return ties.get(self.activation, self.kind)

    def fires(self, z: Any) -> Any:
        """Whether a step gives 1 at this sum, or at each of an array of sums."""
        return z >= 0 if self.activation is Activation.AT_LEAST else z > 0
