# passes:
# says: the other way
"""The sine of the inputs has the wrong sign."""

import torch


def build_clock() -> dict:
    angles = torch.arange(31) * 2 * torch.pi / 31
    cos, sin = angles.cos(), angles.sin()
    return {
        "tok.weight": torch.stack([cos, -sin], dim=1),
        "hidden.weight": [[1, 0], [0, 1], [1, -1]],
        # cos * (x² - y²) + sin * 2xy, where 2xy = x² + y² - (x - y)²
        "out.weight": torch.stack([sin + cos, sin - cos, -sin], dim=1),
    }
