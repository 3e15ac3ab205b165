# passes:
# says: upside down
"""Both folds are right, and the output is not turned over."""

from torch import nn


def build_zigzag():
    class Net(nn.Module):
        def forward(self, x):
            return ((x - 2).abs() - 1).abs()

    return Net()
