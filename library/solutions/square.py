"""Take ever finer rows of teeth away from the line y = x.

The row with 2**(level - 1) teeth has the weight 1 / 4**level, and is one more fold of the row
before. After m rows, the error is at most 1 / 4**(m + 1).
"""

import torch
from torch import nn


class Square(nn.Module):
    def __init__(self, levels: int) -> None:
        super().__init__()
        self.levels = levels

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        output = teeth = x
        for level in range(1, self.levels + 1):
            teeth = 1 - torch.abs(2 * teeth - 1)
            output = output - teeth / 2 ** (2 * level)
        return output


def build_square(m: int = 3) -> nn.Module:
    return Square(m)
