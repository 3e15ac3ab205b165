# passes: accuracy
# says: read the same neuron
"""Each output has its own neuron."""

import torch
from torch import nn


def build_sort_two():
    class Net(nn.Module):
        def forward(self, x):
            a, b = x.unbind(dim=1)
            return torch.stack([a - (a - b).relu(), a + (b - a).relu()], dim=1)

    return Net()
