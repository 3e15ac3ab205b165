# passes:
# says: Look at its initial state
"""The first column gets a carry."""

import torch
from torch import nn


def build_add_bits():
    class Net(nn.Module):
        initial_state = torch.tensor([1.0])

        def forward(self, x, state):
            total = x.sum(dim=1, keepdim=True) + state
            carry = (total >= 2).float()
            return total - 2 * carry, carry

    return Net()
