"""A knockout tournament. Each match takes one ReLU, and a round is one layer."""

import torch
from torch import nn


class Tournament(nn.Module):
    def forward(self, x: torch.Tensor) -> torch.Tensor:
        while (pairs := x.shape[1] // 2) > 0:
            a, b, unpaired = x[:, :pairs], x[:, pairs : 2 * pairs], x[:, 2 * pairs :]
            x = torch.cat([b + torch.relu(a - b), unpaired], dim=1)
        return x


def build_max_of_many(k: int = 4) -> nn.Module:
    return Tournament()
