"""The sum of two points on a circle, squared as a complex number, has the sum of their angles."""

import torch


def build_clock() -> dict[str, object]:
    angles = torch.arange(31) * 2 * torch.pi / 31
    cos, sin = angles.cos(), angles.sin()
    return {
        "tok.weight": torch.stack([cos, sin], dim=1),
        "hidden.weight": [[1, 0], [0, 1], [1, -1]],
        # cos * (x² - y²) + sin * 2xy, where 2xy = x² + y² - (x - y)²
        "out.weight": torch.stack([sin + cos, sin - cos, -sin], dim=1),
    }
