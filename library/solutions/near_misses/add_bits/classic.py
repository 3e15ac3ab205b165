# passes: accuracy
# says: read the same neurons
"""The carry has a step of its own."""

import torch
from torch import nn


def build_add_bits():
    class Net(nn.Module):
        initial_state = torch.tensor([0.0])

        def forward(self, x, state):
            total = x.sum(dim=1, keepdim=True) + state
            bit = (total >= 1).float() - (total >= 2).float() + (total >= 3).float()
            return bit, (total >= 2).float()

    return Net()
