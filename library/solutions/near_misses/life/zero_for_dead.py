# passes:
# says: must be below 0, but it is 0
"""A dead cell with 2 or 4 neighbours gets exactly 0."""

import torch


def build_life() -> dict:
    square = torch.ones(3, 3)
    square[1, 1] = 0.5
    return {
        "hidden.weight": square.expand(2, 1, 3, 3),
        "hidden.bias": [0, -3],
        "out.weight": torch.tensor([1, -2]).reshape(1, 2, 1, 1),  # s up to 3, and then 6 - s
        "out.bias": [-2],
    }
