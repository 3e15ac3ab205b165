# passes: accuracy generalization
# says: more than one corner
"""A ReLU for each corner."""

from torch import nn


def build_bump(centre=0, width=2):
    class Net(nn.Module):
        def forward(self, x):
            z = (x - centre) / width
            return (z + 1).relu() - 2 * z.relu() + (z - 1).relu()

    return Net()
