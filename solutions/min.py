"""Guess a, then take off what the guess is too high by: min(a, b) = a - relu(a - b).

The surface has one crease, along a = b, so it takes one neuron. The linear part reaches the output
by a skip connection, which is free.
"""

import torch
from torch import nn


class Min(nn.Module):
    def forward(self, x: torch.Tensor) -> torch.Tensor:
        a, b = x[:, 0], x[:, 1]
        return a - torch.relu(a - b)


def build_min() -> nn.Module:
    return Min()
