# passes: accuracy
# says: Only a corner needs a neuron
"""One neuron for each place, also where the changes of slope cancel."""

from collections import defaultdict

import torch
from torch import nn

from relu_riddles import given

STUDENT = "sample"


class Bent(nn.Module):
    def __init__(self, start: float, slope: float, changes: dict[float, float]) -> None:
        super().__init__()
        self.start, self.slope, self.changes = start, slope, changes

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        line = self.start + self.slope * (x + 20)
        return sum((change * torch.relu(x - kink) for kink, change in self.changes.items()), line)


def build_shrink() -> tuple[str, nn.Module]:
    network = given("shrink", STUDENT)
    weights, biases, outgoing, _ = (tensor.flatten().tolist() for tensor in network.parameters())
    changes: dict[float, float] = defaultdict(float)
    for weight, bias, out in zip(weights, biases, outgoing, strict=True):
        changes[-bias / weight] += abs(weight) * out
    real = {kink: change for kink, change in changes.items() if abs(kink) < 20}
    start, following = network(torch.tensor([[-20.0], [-19.0]])).flatten().tolist()
    return STUDENT, Bent(start, following - start, real)
