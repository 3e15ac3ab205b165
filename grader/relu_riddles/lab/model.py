"""The networks that `riddles train` starts from."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn


class Perceptron(nn.Module):
    """Layers of ReLUs. With `skips`, each layer and the output also read all that came before."""

    def __init__(self, inputs: int, hidden: Sequence[int], skips: bool, sigmoid: bool) -> None:
        super().__init__()
        self.skips, self.sigmoid = skips, sigmoid
        self.hidden = nn.ModuleList()
        width = inputs
        for size in hidden:
            self.hidden.append(nn.Linear(width, size))
            width = width + size if skips else size
        self.output = nn.Linear(width, 1)

    def head(self, x: Tensor) -> Tensor:
        for layer in self.hidden:
            fired = layer(x).relu()
            x = torch.cat((x, fired), dim=1) if self.skips else fired
        head: Tensor = self.output(x)
        return head[:, 0]

    def forward(self, x: Tensor) -> Tensor:
        return self.head(x).sigmoid() if self.sigmoid else self.head(x)
