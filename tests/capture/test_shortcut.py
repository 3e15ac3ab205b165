"""Where the short cut gives a circuit, the recorder gives the very same one."""

import random

import pytest
import torch
from torch import nn
from torch.nn import functional as F

from relu_riddles.capture.calling import Forward
from relu_riddles.capture.shortcut import follow_one_row
from relu_riddles.model.blueprint import Blueprint
from relu_riddles.model.settings import Limits
from support.modules import Function, recorded

M = torch.tensor([[1.0, -2.0], [0.0, 0.3]], dtype=torch.float64)

# Each takes and gives two numbers for each row.
USUAL = [
    lambda h: 2 - h * 0.1 + h / 3,
    lambda h: torch.sub(-h, M[0]) * M[1:] + M[0, 1],
    lambda h: M[0] / 2 + torch.mul(h[:, :1], M[0]),
    lambda h: F.linear(h, M, M[0]),
    lambda h: F.linear(h, M * 2),
    lambda h: h @ M + (h @ M[1]).unsqueeze(1),
    lambda h: F.relu(h) - abs(h[:, 1:]),
    lambda h: torch.relu(h.clone()) * 0 + h.abs(),
    lambda h: torch.stack([h[:, -1].relu(), h.sum(1) - h[:, 0]], dim=1),
    lambda h: torch.cat((h[:, 1:], h.sum(-1, keepdim=True)), -1).view(len(h), 2),
    lambda h: (h.relu(), h[:, 0].flatten().reshape(-1, 1).squeeze(1).view(-1, 1) + h)[1],
]
OTHER = [
    lambda h: h * h,
    lambda h: 1 / h,
    lambda h: h / 0,
    lambda h: h.add(h, alpha=2),
    lambda h: h.div(2, rounding_mode="floor"),
    lambda h: h - h.sum(0),
    lambda h: h + h[0],
    lambda h: h + (h[:, 0] + h[:, :1]).sum(1, True),
    lambda h: h + torch.arange(len(h))[:, None],
    lambda h: torch.cat([h[:, 0], h[:, 1]], -1).view(-1, 2),
    lambda h: (F.relu(h[:, 0], inplace=True), h)[1],
    lambda h: (torch.neg(h.clone(), out=h), h)[1],
    lambda h: h.float().double(),
    lambda h: h + torch.rand(1),
    lambda h: h + torch.DoubleTensor(h.relu()).sum(),
    lambda h: h.sigmoid(),
]


def followed(function):
    forward = Forward(Function(function), Blueprint(2))
    return follow_one_row(forward, torch.float64, Limits())


def test_both_give_the_same_circuit():
    rng = random.Random(0)
    for turn in range(150):
        steps = rng.choices(USUAL, k=rng.randint(1, 4))
        if turn % 3 == 0:
            steps.insert(rng.randrange(len(steps)), OTHER[turn // 3 % len(OTHER)])

        def forward(h, steps=steps, squashed=turn % 2):
            for step in steps:
                h = step(h)
            return torch.sigmoid(h.sum(1)) if squashed else h.sum(1)

        circuit = followed(forward)
        assert circuit or set(steps) & set(OTHER)
        assert circuit is None or circuit == recorded(Function(forward), Blueprint(2))


def swallowing(x):
    try:
        return x[:, 0].relu().floor()
    except BaseException:
        return x[:, 0]


@pytest.mark.filterwarnings("ignore")
def test_a_write_or_a_refusal_that_it_does_not_see_ends_it():
    negate = torch.jit.CompilationUnit("def negate(x):\n  x.neg_()\n  return 0\n").negate
    assert followed(lambda x: (negate(x), x.sum(1))[1]) is None
    assert followed(swallowing) is None
    assert followed(nn.Sequential(nn.Linear(2, 1), nn.ReLU()).double())
