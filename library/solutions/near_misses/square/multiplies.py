# passes:
# says: multiplies two values
"""A product is no neuron."""

from torch import nn


def build_square(m=3):
    class Net(nn.Module):
        def forward(self, x):
            return x * x

    return Net()
