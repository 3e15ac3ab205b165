# passes:
# says: the bias of this nn.Linear(1, 1) was never set
"""The weight is set and the bias is forgotten."""

from torch import nn


def build_less_than(threshold=10):
    neuron = nn.Linear(1, 1)
    nn.init.constant_(neuron.weight, -80)
    return nn.Sequential(neuron, nn.Sigmoid())
