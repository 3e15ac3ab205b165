# passes:
# says: sorted the other way
"""The larger comes first."""

import torch
from torch import nn


def build_sort_two():
    class Net(nn.Module):
        def forward(self, x):
            a, b = x.unbind(dim=1)
            gap = (a - b).relu()
            return torch.stack([b + gap, a - gap], dim=1)

    return Net()
