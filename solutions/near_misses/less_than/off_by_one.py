# passes:
# says: off by one
"""This is x <= threshold."""

from torch import nn


def build_less_than(threshold=10):
    neuron = nn.Linear(1, 1)
    nn.init.constant_(neuron.weight, -80)
    nn.init.constant_(neuron.bias, 80 * (threshold + 0.5))
    return nn.Sequential(neuron, nn.Sigmoid())
