# passes: accuracy budget generalization
# says: too soft
"""In the right place, but too gentle."""

from torch import nn


def build_less_than(threshold=10):
    neuron = nn.Linear(1, 1)
    nn.init.constant_(neuron.weight, -4)
    nn.init.constant_(neuron.bias, 4 * (threshold - 0.25))
    return nn.Sequential(neuron, nn.Sigmoid())
