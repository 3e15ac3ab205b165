# passes:
"""It takes the inputs for positive."""

from torch import nn


class Net(nn.Module):
    def forward(self, x):
        best = 0
        for value in x.unbind(dim=1):
            best = best + (value - best).relu()
        return best


def build_max_of_three():
    return Net()
