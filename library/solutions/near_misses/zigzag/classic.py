# passes: accuracy
# says: three corners
"""A ReLU for each corner."""

from torch import nn


def build_zigzag():
    class Net(nn.Module):
        def forward(self, x):
            return x - 2 * (x - 1).relu() + 2 * (x - 2).relu() - 2 * (x - 3).relu()

    return Net()
