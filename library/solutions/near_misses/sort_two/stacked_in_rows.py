# passes:
# says: dim=1
"""`stack` without a `dim`."""

import torch
from torch import nn


def build_sort_two():
    class Net(nn.Module):
        def forward(self, x):
            a, b = x.unbind(dim=1)
            gap = (a - b).relu()
            return torch.stack([a - gap, b + gap])

    return Net()
