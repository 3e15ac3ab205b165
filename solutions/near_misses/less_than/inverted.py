# passes:
# says: inverted
"""It rises where it should fall."""

from torch import nn


def build_less_than(threshold=10):
    neuron = nn.Linear(1, 1)
    nn.init.constant_(neuron.weight, 80)
    nn.init.constant_(neuron.bias, -80 * (threshold - 0.25))
    return nn.Sequential(neuron, nn.Sigmoid())
