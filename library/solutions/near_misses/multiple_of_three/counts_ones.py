# passes:
# says: count of ones
"""The remainder is not doubled."""

import torch
from torch import nn


def build_multiple_of_three():
    class Net(nn.Module):
        initial_state = torch.tensor([0.0])

        def forward(self, x, state):
            value = state + x
            remainder = value - 3 * (value >= 3).float()
            return (remainder < 0.5).float(), remainder

    return Net()
