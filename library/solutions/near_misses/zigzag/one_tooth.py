# passes:
# says: error is in the second
"""Only one fold."""

from torch import nn


def build_zigzag():
    class Net(nn.Module):
        def forward(self, x):
            return 1 - (x - 1).abs()

    return Net()
