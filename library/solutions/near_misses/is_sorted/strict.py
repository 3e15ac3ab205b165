# passes:
# says: Only the ties are wrong
"""Equal neighbours count as a drop."""

from torch import nn


def build_is_sorted(k=4):
    class Net(nn.Module):
        def forward(self, x):
            return ((x[:, :-1] >= x[:, 1:]).float().sum(dim=1) < 0.5).float()

    return Net()
