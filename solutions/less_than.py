"""One steep sigmoid, centred in the gap that no check looks at.

A sigmoid is 0.5 at its centre however steep it is, so the centre cannot be at 10 or at 9.5, where
the output must be within 0.01 of a label. It goes halfway between them. From there each edge is
0.25 away, and a slope of 64 gives sigmoid(16), which is within 0.000001 of 1.
"""

import torch
from torch import nn

SLOPE = 64.0


def build_less_than(threshold: int = 10) -> nn.Module:
    centre = threshold - 0.25
    neuron = nn.Linear(1, 1)
    with torch.no_grad():
        neuron.weight.fill_(-SLOPE)
        neuron.bias.fill_(SLOPE * centre)
    return nn.Sequential(neuron, nn.Sigmoid())
