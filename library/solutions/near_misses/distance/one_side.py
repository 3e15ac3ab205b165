# passes:
# says: must rise too
"""A plain ReLU."""

from torch import nn


def build_distance(centre=3):
    class Net(nn.Module):
        def forward(self, x):
            return (x - centre).relu()

    return Net()
