"""Keep the best so far, and raise it by as much as the next input exceeds it."""

from torch import Tensor, nn


class Largest(nn.Module):
    def forward(self, x: Tensor) -> Tensor:
        best, *others = x.unbind(dim=1)
        for other in others:
            best = best + (other - best).relu()
        return best


def build_max_of_three() -> nn.Module:
    return Largest()
