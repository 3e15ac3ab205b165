# passes:
# says: only when all bits are 1
"""The last step is missing."""

from torch import nn


def build_parity_of_bits(k=4):
    class Net(nn.Module):
        def forward(self, x):
            count = x.sum(dim=1)
            return sum((-1) ** j * (count > j).float() for j in range(k - 1))

    return Net()
