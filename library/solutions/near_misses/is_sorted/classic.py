# passes: accuracy generalization
# says: follow from the others
"""Every pair is compared."""

from torch import nn


def build_is_sorted(k=4):
    class Net(nn.Module):
        def forward(self, x):
            drops = sum((x[:, i] > x[:, j]).float() for j in range(k) for i in range(j))
            return (drops < 0.5).float()

    return Net()
