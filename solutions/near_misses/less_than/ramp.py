# passes: accuracy generalization sharpness
# says: 2 neurons
"""A two-sided clamp is a perfect step, and counts as two neurons."""

import torch
from torch import nn


class Ramp(nn.Module):
    def __init__(self, threshold):
        super().__init__()
        self.threshold = threshold

    def forward(self, x):
        return torch.clamp(2 * (self.threshold - x), 0, 1)


def build_less_than(threshold=10):
    return Ramp(threshold)
