"""Modules for the tests of capture."""

import numpy as np
import torch
from torch import nn

from relu_riddles.capture.module import capture
from relu_riddles.model.blueprint import Blueprint
from relu_riddles.model.settings import Limits

POINTS = np.random.default_rng(0).uniform(-5, 5, (40, 2)).tolist()
W = torch.tensor([[1.0, -2.0], [0.5, 3.0]], dtype=torch.float64)


class Function(nn.Module):
    def __init__(self, function):
        super().__init__()
        self.function = function
        self.register_buffer("says_float64", W)

    def forward(self, x):
        return self.function(x)


def captured(module, **limits):
    return capture(module, Blueprint(2), POINTS, Limits(**limits), thorough=True)[0]
