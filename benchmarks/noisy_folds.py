"""Model-written answers to is_even whose folds are scaled by a number that floats cannot hold."""

import math

import torch
from torch import nn

SCALES = {"1/3": 1 / 3, "0.1": 0.1, "√2": math.sqrt(2), "π": math.pi}


def linear(weight: list[list[float]], bias: list[float], dtype: torch.dtype) -> nn.Linear:
    layer = nn.Linear(len(weight[0]), len(weight), dtype=dtype)
    layer.weight.data = torch.tensor(weight, dtype=dtype)
    layer.bias.data = torch.tensor(bias, dtype=dtype)
    return layer


class Skips(nn.Module):
    """One ReLU for each fold. Each scales its input up, and its output down again."""

    def __init__(self, n: int, c: float, dtype: torch.dtype) -> None:
        super().__init__()
        self.ups = nn.ModuleList(linear([[c]], [-c * 2**k], dtype) for k in reversed(range(n)))
        self.down = linear([[2 / c]], [0], dtype)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        for up in self.ups:
            x = x - self.down(up(x).relu())
        return x


def stack(n: int, c: float, dtype: torch.dtype) -> nn.Module:
    """Two ReLUs for each fold. All values shrink or grow by `c` in each layer."""
    layers: list[nn.Module] = []
    for fold in range(n):
        width, crease = 2 if fold else 1, 2 ** (n - 1 - fold) * c ** (fold + 1)
        layers += [linear([[c] * width, [-c] * width], [-crease, crease], dtype), nn.ReLU()]
    return nn.Sequential(*layers, linear([[-(c**-n)] * 2], [1], dtype))


class Dense(nn.Module):
    """Each ReLU has a scale of its own, and reads x and all ReLUs before it."""

    def __init__(self, n: int, c: float, dtype: torch.dtype) -> None:
        super().__init__()
        self.layers, reads = nn.ModuleList(), [1.0]
        for fold in range(n):
            own = c * (1 + fold / 7)
            bias = -own * 2 ** (n - 1 - fold)
            self.layers.append(linear([[own * weight for weight in reads]], [bias], dtype))
            reads.append(-2 / own)
        self.output = linear([reads], [0], dtype)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        for layer in self.layers:
            x = torch.cat([x, layer(x).relu()], dim=1)
        return self.output(x)


class Bits(nn.Module):
    """Two ReLUs read the highest bit, which is then taken off."""

    def __init__(self, n: int, c: float, dtype: torch.dtype) -> None:
        super().__init__()
        self.steps = nn.ModuleList(
            nn.Sequential(
                linear([[c], [c]], [c * (0.75 - 2**k), c * (0.25 - 2**k)], dtype),
                nn.ReLU(),
                linear([[2 * 2**k / c, -2 * 2**k / c]], [0], dtype),
            )
            for k in reversed(range(1, n))
        )

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        for step in self.steps:
            x = x - step(x)
        return x


STYLES = {"skips": Skips, "stack": stack, "dense": Dense, "bits": Bits}


class Mean(nn.Module):
    """The mean of several answers."""

    def __init__(self, *members: nn.Module) -> None:
        super().__init__()
        self.members = nn.ModuleList(members)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        return torch.stack([member(x) for member in self.members]).mean(0)


def wide(n: int, copies: int, dtype: torch.dtype) -> nn.Module:
    """Each layer has `copies` of its fold, each with its own scale, and passes on their mean."""
    scales = [sign * (0.3 + 0.1 * copy) for copy in range(copies) for sign in (1, -1)]
    layers: list[nn.Module] = []
    for k in reversed(range(n)):
        up = linear([[c] for c in scales], [-c * 2**k for c in scales], dtype)
        layers += [up, nn.ReLU(), linear([[1 / abs(c) / copies for c in scales]], [0], dtype)]
    return nn.Sequential(*layers, linear([[-1]], [1], dtype))
