"""The state is the remainder. A new bit doubles it and adds itself, and a step takes 3 away."""

import torch
from torch import nn


class MultipleOfThree(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.initial_state = torch.zeros(1)

    def forward(self, x: torch.Tensor, state: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        value = 2 * state + x
        remainder = value - 3 * (value >= 3).float()
        return (remainder < 0.5).float(), remainder


def build_multiple_of_three() -> nn.Module:
    return MultipleOfThree()
