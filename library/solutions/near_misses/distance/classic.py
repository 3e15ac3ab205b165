# passes: accuracy generalization
# says: only one corner
"""A ReLU for each side."""

from torch import nn


def build_distance(centre=3):
    class Net(nn.Module):
        def forward(self, x):
            return (x - centre).relu() + (centre - x).relu()

    return Net()
