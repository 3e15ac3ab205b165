# passes: accuracy generalization
# says: double the number of pieces
"""One wide layer that joins points on the curve."""

import torch
from torch import nn


def build_square(m=3):
    class Net(nn.Module):
        def forward(self, x):
            pieces = 2 ** (m - 1)
            corners = torch.arange(1, pieces) / pieces
            return (x[:, 0] + 2 * (x - corners).relu().sum(dim=1)) / pieces

    return Net()
