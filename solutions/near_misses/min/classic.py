# passes: accuracy budget generalization
# says: How many creases
"""The mean, less half the distance, with a ReLU for each sign of the distance."""

from torch import nn


class Net(nn.Module):
    def forward(self, x):
        a, b = x.unbind(dim=1)
        return 0.5 * (a + b) - 0.5 * ((a - b).relu() + (b - a).relu())


def build_min():
    return Net()
