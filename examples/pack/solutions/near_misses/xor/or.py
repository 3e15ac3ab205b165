# passes:
"""This is a OR b."""

from torch import nn


class Net(nn.Module):
    def forward(self, x):
        return x.sum(dim=1).clamp(max=1)


def build_xor():
    return Net()
