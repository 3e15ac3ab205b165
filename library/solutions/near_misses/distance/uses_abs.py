# passes:
# says: `abs` is not allowed
"""`abs` is not flat on either side."""

from torch import nn


def build_distance(centre=3):
    class Net(nn.Module):
        def forward(self, x):
            return (x - centre).abs()

    return Net()
