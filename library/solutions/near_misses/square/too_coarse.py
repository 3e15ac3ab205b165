# passes:
# says: You are close
"""Two rows of teeth too few."""

from torch import nn


def build_square(m=3):
    class Net(nn.Module):
        def forward(self, x):
            output = teeth = x
            for level in range(1, m - 1):
                teeth = 1 - (2 * teeth - 1).abs()
                output = output - teeth / 4**level
            return output

    return Net()
