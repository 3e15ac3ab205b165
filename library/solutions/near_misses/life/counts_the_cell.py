# passes: births
# says: another weight than its neighbours
"""The cell counts as much as a neighbour."""

import torch


def build_life() -> dict:
    square = torch.ones(3, 3)
    return {
        "hidden.weight": square.expand(2, 1, 3, 3),
        "hidden.bias": [0, -3],
        "out.weight": torch.tensor([1, -2]).reshape(1, 2, 1, 1),  # s up to 3, and then 6 - s
        "out.bias": [-2.25],
    }
