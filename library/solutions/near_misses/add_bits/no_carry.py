# passes:
# says: nothing is carried
"""The state never changes."""

import torch
from torch import nn


def build_add_bits():
    class Net(nn.Module):
        initial_state = torch.tensor([0.0])

        def forward(self, x, state):
            total = x.sum(dim=1, keepdim=True) + state
            return total - 2 * (total >= 2).float(), state

    return Net()
