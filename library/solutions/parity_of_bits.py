"""Step j fires when at least j bits are 1. The output adds and subtracts them by turns."""

import torch
from torch import nn


class Parity(nn.Module):
    def __init__(self, bits: int) -> None:
        super().__init__()
        self.counts = torch.arange(1.0, bits + 1)
        self.signs = torch.tensor([1.0, -1.0] * bits)[:bits]

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return (x.sum(dim=1, keepdim=True) >= self.counts).float() @ self.signs


def build_parity_of_bits(k: int = 4) -> nn.Module:
    return Parity(k)
