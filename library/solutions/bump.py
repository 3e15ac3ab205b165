"""Fold the line at the centre. One ReLU on the distance then makes both feet."""

import torch
from torch import nn


class Bump(nn.Module):
    def __init__(self, centre: int, width: int) -> None:
        super().__init__()
        self.centre, self.width = centre, width

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return torch.relu(1 - torch.abs(x - self.centre) / self.width)


def build_bump(centre: int = 0, width: int = 2) -> nn.Module:
    return Bump(centre, width)
