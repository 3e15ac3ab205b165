"""Model-written answers to max_of_many whose weights are noisy, leaky or trained."""

from collections.abc import Callable
from itertools import count

import torch
from torch import Tensor, nn
from torch.nn import functional

Match = Callable[[Tensor, Tensor, int], Tensor]  # two players, and the number of their match

PAIRS = {  # the hidden and the output weights of max(a, b) without skips
    3: ([[1.0, -1], [0, 1], [0, -1]], [1.0, 1, -1]),
    4: ([[1.0, 1], [-1, -1], [1, -1], [-1, 1]], [0.5, -0.5, 0.5, 0.5]),
}


class Tournament(nn.Module):
    """A knockout, or with `chain` one match after another."""

    def __init__(self, match: Match, chain: bool = False) -> None:
        super().__init__()
        self.match, self.chain = match, chain

    def forward(self, x: Tensor) -> Tensor:
        players, numbers = list(x.unbind(1)), count()
        while len(players) > 1:
            winner = self.match(players.pop(0), players.pop(0), next(numbers))
            players.insert(0 if self.chain else len(players), winner)
        return players[0]


def shaken(weights: object, noise: float, seed: int) -> Tensor:
    """A copy of the weights for each of 15 matches, each with noise of its own."""
    exact = torch.tensor(weights)
    return exact + noise * torch.randn(15, *exact.shape, generator=torch.manual_seed(seed))


def with_skips(noise: float, seed: int, chain: bool = False) -> nn.Module:
    w = shaken([0.0, 1, 1, 1, -1], noise, seed)

    def match(a: Tensor, b: Tensor, j: int) -> Tensor:
        return w[j, 0] * a + w[j, 1] * b + w[j, 2] * (w[j, 3] * a + w[j, 4] * b).relu()

    return Tournament(match, chain)


def without_skips(noise: float, seed: int, width: int = 3) -> nn.Module:
    hidden, out = (shaken(part, noise, seed + i) for i, part in enumerate(PAIRS[width]))
    return Tournament(lambda a, b, j: (torch.stack([a, b], 1) @ hidden[j].T).relu() @ out[j])


def dense(noise: float, seed: int) -> nn.Module:
    """Plain layers for 16 inputs. Even the weights that should be 0 have noise."""
    torch.manual_seed(seed)
    layers: list[nn.Module] = []
    for pairs in (8, 4, 2, 1):
        for part in PAIRS[3]:
            weight = torch.block_diag(*[torch.tensor(part)] * pairs)
            layers.append(layer := nn.Linear(*weight.shape[::-1]))
            layer.weight.data = weight + noise * torch.randn(weight.shape)
            layer.bias.data = noise * torch.randn(len(weight))
        layers.insert(-1, nn.ReLU())
    return nn.Sequential(*layers)


def leaky(leak: float, chain: bool = False) -> nn.Module:
    def match(a: Tensor, b: Tensor, _: int) -> Tensor:
        return b + (functional.leaky_relu(a - b, leak) - leak * (a - b)) / (1 - leak)

    return Tournament(match, chain)


def trained(width: int, seed: int) -> nn.Module:
    """One match is learned from random weights, and all matches share it."""
    torch.manual_seed(seed)
    pair = nn.Sequential(nn.Linear(2, width), nn.ReLU(), nn.Linear(width, 1)).double()
    x = 2.1 * torch.rand(3000, 2, dtype=torch.float64) - 1.05
    x[:1000, 1] = x[:1000, 0] + 0.01 * torch.randn(1000)  # near the crease
    x[1000:1600] = (3 * x[1000:1600]).clamp(-1.05, 1.05)  # on the edges
    optimizer = torch.optim.Adam(pair.parameters(), 0.02)
    schedule = torch.optim.lr_scheduler.ExponentialLR(optimizer, 0.9985)
    for done in range(5000):
        optimizer.zero_grad()
        size = sum(weights.abs().sum() for weights in pair.parameters())
        (functional.l1_loss(pair(x)[:, 0], x.amax(1)) + 1e-3 * 0.998**done * size).backward()
        optimizer.step()
        schedule.step()
    pair.float()
    return Tournament(lambda a, b, _: 100 * pair(torch.stack([a, b], 1) / 100)[:, 0])
