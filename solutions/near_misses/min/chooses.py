# passes:
# says: `<` (lt) is not allowed
"""A comparison is no neuron."""

import torch
from torch import nn


class Net(nn.Module):
    def forward(self, x):
        a, b = x.unbind(dim=1)
        return torch.where(a < b, a, b)


def build_min():
    return Net()
