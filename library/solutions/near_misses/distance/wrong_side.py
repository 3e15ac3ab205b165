# passes:
# says: corner is at x = -centre
"""The bias has the wrong sign."""

from torch import nn


def build_distance(centre=3):
    class Net(nn.Module):
        def forward(self, x):
            return 2 * (x + centre).relu() - (x + centre)

    return Net()
