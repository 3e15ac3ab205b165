"""Start from the line centre - x, and raise the slope by 2 at the centre."""

import torch
from torch import nn


class Distance(nn.Module):
    def __init__(self, centre: int) -> None:
        super().__init__()
        self.centre = centre

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        offset = x - self.centre
        return 2 * torch.relu(offset) - offset


def build_distance(centre: int = 3) -> nn.Module:
    return Distance(centre)
