# passes: accuracy window
# says: limit of 2,048 neurons
"""A kink at every integer: right, but it doubles with each n."""

import torch
from torch import nn


class Net(nn.Module):
    def __init__(self, n, start):
        super().__init__()
        self.n, self.start = n, start

    def forward(self, x):
        kinks = torch.arange(self.start, self.start + 2**self.n - 1)
        turns = torch.where(kinks % 2 == 0, 2.0, -2.0)
        turns[0] /= 2
        return (x - kinks).relu() @ turns + self.start % 2


def build_is_even(n=4, start=0):
    return Net(n, start)
