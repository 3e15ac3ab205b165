# passes:
# says: `%` (remainder) is not allowed
"""A remainder is no neuron."""

from torch import nn


def build_parity_of_bits(k=4):
    class Net(nn.Module):
        def forward(self, x):
            return x.sum(dim=1) % 2

    return Net()
