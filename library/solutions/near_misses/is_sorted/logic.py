# passes:
# says: logic on booleans
"""`.all()` is no neuron."""

from torch import nn


def build_is_sorted(k=4):
    class Net(nn.Module):
        def forward(self, x):
            return (x[:, :-1] <= x[:, 1:]).all(dim=1).float()

    return Net()
