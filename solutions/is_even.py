"""Fold the number line in half n times, with one ReLU for each fold.

Why n neurons are enough. `s - 2 * relu(s - c)` leaves s alone up to c and mirrors it beyond, to
2c - s. For a whole c that keeps the parity. Folding 0 ... 2**n at 2**(n-1) leaves 0 ... 2**(n-1),
and so on down to the fold at 1, which leaves only 0 and 1: the parity itself.

Why they are needed. A new neuron is linear on each piece that the earlier ones have made, so it can
bend each piece at most once. m neurons thus make at most 2**m pieces. An output that goes up and
down over 2**n integers changes direction at each inner one, which takes 2**n - 1 pieces. For
n >= 2 that is more than 2**(n-1), so m >= n. A final sigmoid is monotone and adds no turn.
"""

import torch
from torch import nn


class Parity(nn.Module):
    def __init__(self, n: int, start: int) -> None:
        super().__init__()
        self.n, self.start = n, start

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        s = x - self.start
        for k in reversed(range(self.n)):
            s = s - 2 * torch.relu(s - 2**k)
        # Shifting by an odd start has swapped even and odd.
        return 1 - s if self.start % 2 else s


def build_is_even(n: int = 4, start: int = 0) -> nn.Module:
    return Parity(n, start)
