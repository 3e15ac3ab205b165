"""Count the neighbours that are out of order, and ask whether there are none."""

import torch
from torch import nn


class IsSorted(nn.Module):
    def forward(self, x: torch.Tensor) -> torch.Tensor:
        drops = (x[:, :-1] > x[:, 1:]).float().sum(dim=1)
        return (drops < 0.5).float()


def build_is_sorted(k: int = 4) -> nn.Module:
    return IsSorted()
