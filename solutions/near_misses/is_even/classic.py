# passes: accuracy budget generalization
# says: ignore `start`
"""A plain stack with two ReLUs for each fold, and 2n + 3 neurons in all."""

import torch
from torch import nn


def build_is_even(n=4, start=0):
    creases = [2 ** (n - fold) for fold in range(1, n + 1)] + [1]
    stack = nn.Sequential()
    for crease in creases:
        fold = nn.Linear(2 if stack else 1, 2)
        with torch.no_grad():
            fold.weight[0], fold.bias[0] = 1, -crease
            fold.weight[1], fold.bias[1] = -1, crease
        stack.extend([fold, nn.ReLU()])
    total = nn.Linear(2, 1, bias=False)
    nn.init.ones_(total.weight)
    return stack.extend([total, nn.ReLU()])
