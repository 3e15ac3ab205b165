"""One ReLU measures how far the inputs are out of order. Both outputs move by that much."""

import torch
from torch import nn


class SortTwo(nn.Module):
    def forward(self, x: torch.Tensor) -> torch.Tensor:
        a, b = x[:, 0], x[:, 1]
        disorder = torch.relu(a - b)
        return torch.stack([a - disorder, b + disorder], dim=1)


def build_sort_two() -> nn.Module:
    return SortTwo()
