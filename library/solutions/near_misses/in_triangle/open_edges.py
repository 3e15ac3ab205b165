# passes:
# says: wrong only on an edge
"""The edges are left out."""

import torch
from torch import nn


def build_in_triangle():
    class Net(nn.Module):
        def forward(self, x):
            a, b = x.unbind(dim=1)
            sides = torch.stack([a, b, 12 - 3 * a - 4 * b], dim=1)
            return ((sides > 0).float().sum(dim=1) > 2.5).float()

    return Net()
