"""The label rises with a + b and then falls, so one crease at a + b = 1 is enough."""

from torch import Tensor, nn


class Xor(nn.Module):
    def forward(self, x: Tensor) -> Tensor:
        return 1 - (x.sum(dim=1) - 1).abs()


def build_xor() -> nn.Module:
    return Xor()
