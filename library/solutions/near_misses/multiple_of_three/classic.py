# passes: accuracy
# says: more than two things
"""One neuron for each remainder and each bit."""

import torch
from torch import nn


def build_multiple_of_three():
    class Net(nn.Module):
        initial_state = torch.tensor([1.0, 0.0, 0.0])

        def forward(self, x, state):
            zero, one = (state - x).relu(), (state + x - 1).relu()
            state = zero[:, [0, 2, 1]] + one[:, [1, 0, 2]]
            return state[:, 0], state

    return Net()
