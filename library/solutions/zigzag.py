"""Fold the line at 2. What is left is one tooth, which takes one more fold."""

import torch
from torch import nn


class Zigzag(nn.Module):
    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return 1 - torch.abs(torch.abs(x - 2) - 1)


def build_zigzag() -> nn.Module:
    return Zigzag()
