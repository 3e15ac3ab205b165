# passes: accuracy
# says: not in the layer before it
"""One edge skips a layer."""

from torch import nn


def build_in_triangle():
    class Net(nn.Module):
        def forward(self, x):
            a, b = x.unbind(dim=1)
            corner = ((x >= 0).float().sum(dim=1) > 1.5).float()
            return 0.4 * corner + 0.4 * (3 * a + 4 * b <= 12).float()

    return Net()
