"""A step for each edge, and one that asks whether all three have fired."""

import torch
from torch import nn


class InTriangle(nn.Module):
    def forward(self, point: torch.Tensor) -> torch.Tensor:
        x, y = point[:, 0], point[:, 1]
        sides = torch.stack([x, y, 12 - 3 * x - 4 * y], dim=1)
        return ((sides >= 0).float().sum(dim=1) > 2.5).float()


def build_in_triangle() -> nn.Module:
    return InTriangle()
