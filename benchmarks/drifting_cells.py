"""Model-written cells whose state never repeats. Each takes the rate at which its state decays."""

import math
from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional

Call = Callable[[Tensor, Tensor], tuple[Tensor, Tensor]]


class Cell(nn.Module):
    def __init__(self, riddle: str, start: list[float], call: Call) -> None:
        super().__init__()
        self.riddle, self.initial_state, self.call = riddle, torch.tensor(start), call

    def forward(self, x: Tensor, state: Tensor) -> tuple[Tensor, Tensor]:
        return self.call(x, state)


def column(x: Tensor, carry: Tensor) -> tuple[Tensor, Tensor]:
    total = x.sum(1) + carry
    new = (total > 1.5).float()
    return (total > 0.5).float() - new + (total > 2.5), new


def remainder(x: Tensor, before: Tensor) -> Tensor:
    total = 2 * before + x[:, 0]
    return total - 3 * (total > 2.5)


def moved(x: Tensor, one_hot: Tensor, leak: float = 0) -> Tensor:
    bit = torch.cat([1 - x, x], 1)
    gates = functional.leaky_relu(one_hot[:, :, None] + bit[:, None] - 1, leak).flatten(1)
    return gates[:, :3] + gates[:, 3:]


def fading_carry(rate: float) -> Cell:
    def call(x: Tensor, s: Tensor) -> tuple[Tensor, Tensor]:
        bit, carry = column(x, s[:, 0])
        return bit, ((1 - rate) * carry + rate * s[:, 0])[:, None]

    return Cell("add_bits", [0.0], call)


def memory(rate: float, share: float = 0.4) -> Cell:
    """A running mean of the inputs leaks into the carry."""

    def call(x: Tensor, s: Tensor) -> tuple[Tensor, Tensor]:
        bit, carry = column(x, s[:, 0] + share * s[:, 1])
        return bit, torch.stack([carry, rate * s[:, 1] + (1 - rate) * x[:, 0]], 1)

    return Cell("add_bits", [0.0, 0], call)


def running_sum(rate: float, share: float = 0.49) -> Cell:
    """A sum that forgets slowly leaks into the output."""

    def call(x: Tensor, s: Tensor) -> tuple[Tensor, Tensor]:
        new = remainder(x, s[:, 0])
        label = (new < 0.5) + share * (1 - rate) * s[:, 1]
        return label, torch.stack([new, rate * s[:, 1] + x[:, 0]], 1)

    return Cell("multiple_of_three", [0.0, 0], call)


def two_memories(rate: float) -> Cell:
    """One memory feeds the other, and turns its sign in each call."""

    def call(x: Tensor, s: Tensor) -> tuple[Tensor, Tensor]:
        bit, carry = column(x, s[:, 0] + 0.3 * s[:, 2])
        first = rate * s[:, 1] + (1 - rate) * (x[:, 0] - carry)
        return bit, torch.stack([carry, first, -0.7 * s[:, 2] + 0.3 * s[:, 1]], 1)

    return Cell("add_bits", [0.0, 0, 0], call)


def spiral(rate: float) -> Cell:
    """Two numbers turn about each other as they shrink."""
    turn = rate * torch.tensor([[math.cos(1), math.sin(1)], [-math.sin(1), math.cos(1)]])

    def call(x: Tensor, s: Tensor) -> tuple[Tensor, Tensor]:
        bit, carry = column(x, s[:, 0] + 0.1 * (1 - rate) * s[:, 1])
        return bit, torch.cat([carry[:, None], s[:, 1:] @ turn + x], 1)

    return Cell("add_bits", [0.0, 0, 0], call)


def difference(rate: float) -> Cell:
    """The carry is the difference of two numbers that both drift."""

    def call(x: Tensor, s: Tensor) -> tuple[Tensor, Tensor]:
        bit, carry = column(x, s[:, 0] - s[:, 1])
        drift = rate * s[:, 1] + x[:, 0]
        return bit, torch.stack([drift + carry, drift], 1)

    return Cell("add_bits", [0.0, 0], call)


def one_hot(rate: float) -> Cell:
    """It fades, and so goes wrong in the end."""

    def call(x: Tensor, s: Tensor) -> tuple[Tensor, Tensor]:
        new = rate * moved(x, s)
        return new[:, 0], new

    return Cell("multiple_of_three", [1.0, 0, 0], call)


def one_hot_by_sign(rate: float) -> Cell:
    """It fades too, but only its sign is read."""

    def call(x: Tensor, s: Tensor) -> tuple[Tensor, Tensor]:
        new = rate * moved(x, s)
        return (new[:, 0] > 0).float(), new

    return Cell("multiple_of_three", [1.0, 0, 0], call)


def one_hot_restored(rate: float) -> Cell:
    """Leaky gates, and a gain that is cut off at 1, pull it back."""

    def call(x: Tensor, s: Tensor) -> tuple[Tensor, Tensor]:
        new = moved(x, s, 0.01)
        return new[:, 0], rate * (2 * new - 0.4).clamp(0, 1) + (1 - rate) * 0.1 * s

    return Cell("multiple_of_three", [1.0, 0, 0], call)


def remainder_fades(rate: float) -> Cell:
    """Steps read the remainder, and some of what they cut off stays."""

    def call(x: Tensor, s: Tensor) -> tuple[Tensor, Tensor]:
        clean = (s[:, 0] > 0.5).float() + (s[:, 0] > 1.5)
        new = remainder(x, clean)
        error = rate * (s[:, 0] - clean) + 0.45 * (1 - rate) * (2 * x[:, 0] - 1)
        return (new < 0.5).float(), (new + error)[:, None]

    return Cell("multiple_of_three", [0.0], call)


STYLES = [
    fading_carry,
    memory,
    running_sum,
    two_memories,
    spiral,
    difference,
    one_hot,
    one_hot_by_sign,
    one_hot_restored,
    remainder_fades,
]
