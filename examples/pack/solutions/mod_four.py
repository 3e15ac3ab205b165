"""Take off each bit above the lowest two. On integers, a clamp of width 1 reads a bit."""

from torch import Tensor, nn


class LowBits(nn.Module):
    def __init__(self, n: int) -> None:
        super().__init__()
        self.n = n

    def forward(self, x: Tensor) -> Tensor:
        for k in reversed(range(2, self.n)):
            x = x - 2**k * (x - 2**k + 1).clamp(0, 1)
        return x


def build_mod_four(n: int = 4) -> nn.Module:
    return LowBits(n)
