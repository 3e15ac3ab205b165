# passes: accuracy budget generalization
# says: halfway down
"""Centred on the threshold, where it gives exactly 0.5. That rounds to 0, but is not sharp."""

from torch import nn


def build_less_than(threshold=10):
    neuron = nn.Linear(1, 1)
    nn.init.constant_(neuron.weight, -100)
    nn.init.constant_(neuron.bias, 100 * threshold)
    return nn.Sequential(neuron, nn.Sigmoid())
