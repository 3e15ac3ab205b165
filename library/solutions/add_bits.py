"""The state is the carry. The output is what is left of the total once the carry is taken out."""

import torch
from torch import nn


class Adder(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.initial_state = torch.zeros(1)

    def forward(self, x: torch.Tensor, state: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        total = x.sum(dim=1, keepdim=True) + state
        carry = (total >= 2).float()
        return total - 2 * carry, carry


def build_add_bits() -> nn.Module:
    return Adder()
