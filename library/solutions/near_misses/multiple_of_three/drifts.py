# passes:
# says: of the sequence
"""The state drifts a little, and each call doubles the drift."""

import torch
from torch import nn


def build_multiple_of_three():
    class Net(nn.Module):
        initial_state = torch.tensor([0.0])

        def forward(self, x, state):
            value = 2 * state + x + 1e-12
            remainder = value - 3 * (value > 2.5).float()
            return (remainder < 0.5).float(), remainder

    return Net()
