"""Where the short cut gives a circuit, the recorder gives the very same one."""

import random

import pytest
import torch
from torch import nn
from torch.nn import functional as F

from relu_riddles.capture.calling import Forward
from relu_riddles.capture.module import capture
from relu_riddles.capture.shortcut import follow_one_row
from relu_riddles.model.affine import Affine
from relu_riddles.model.blueprint import Blueprint
from relu_riddles.model.findings import Refusal
from relu_riddles.model.settings import Limits
from support.modules import POINTS, Function, recorded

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
    found = follow_one_row(forward, torch.float64, Limits())
    return found and found.circuit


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


# Each takes two earlier results of any shape. torch itself refuses many of these calls.
ANY_SHAPE = [
    lambda a, b: a + b,
    lambda a, b: 0.5 - a - b,
    lambda a, b: a * M[0],
    lambda a, b: a / M[0, :1],
    lambda a, b: M[:1] - a,
    lambda a, b: M[0, 1] * a.relu(),
    lambda a, b: a + torch.ones(len(a), dtype=a.dtype),
    lambda a, b: a - torch.tensor(list(range(len(a)))),
    lambda a, b: a @ M.T,
    lambda a, b: a @ M[0],
    lambda a, b: a @ torch.tensor([[3.0, -1.0]], dtype=a.dtype),
    lambda a, b: F.linear(a, M, M[1, :1]),
    lambda a, b: F.linear(a, M[0]),
    lambda a, b: a[:, 0],
    lambda a, b: a[:, 1:],
    lambda a, b: a[:, None],
    lambda a, b: torch.cat([a, b], -1),
    lambda a, b: torch.cat([a, b], dim=1),
    lambda a, b: torch.stack([a, b], -1),
    lambda a, b: a.sum(-1),
    lambda a, b: a.sum(1, keepdim=True),
    lambda a, b: a.squeeze(),
    lambda a, b: a.unsqueeze(-1),
    lambda a, b: a.unsqueeze(0),
    lambda a, b: a.reshape(-1, 2),
    lambda a, b: a.flatten(),
]


def test_it_knows_the_shapes_that_torch_would_give():
    rng, read = random.Random(0), 0
    for _ in range(1500):
        calls = [(rng.choice(ANY_SHAPE), rng.randrange(1 + n)) for n in range(rng.randint(1, 4))]

        def forward(x, calls=calls):
            results = [x]
            for call, other in calls:
                results.append(call(results[-1], results[other]))
            return results[-1] if results[-1].dim() == 1 else results[-1].sum(1)

        if circuit := followed(forward):
            read += 1
            assert circuit == recorded(Function(forward), Blueprint(2))
    assert read > 200


class SetsItsWeightsLate(nn.Module):
    def __init__(self):
        super().__init__()
        self.layer, self.is_set = nn.Linear(2, 1, bias=False), False

    def forward(self, x):
        if not self.is_set:
            self.is_set = True
            for _ in range(11_000):
                self.layer.weight[0, 0] = 0
            self.layer.weight.copy_(x.new_tensor([[2.0, -1.0]]))
        return self.layer(x)


def test_a_pass_that_it_cannot_follow_is_not_cut_off():
    circuit = capture(SetsItsWeightsLate(), Blueprint(2), POINTS, Limits()).circuit
    assert circuit.head == Affine({1: 2, 2: -1})


def test_a_loop_that_waits_for_a_stand_in_ends_in_the_usual_refusal():
    def halving(x):
        while not (x < 1).all():
            x = x / 2
        return x[:, 0]

    with pytest.raises(Refusal, match="compar"):
        capture(Function(halving), Blueprint(2), POINTS, Limits())


def test_weights_count_as_autocast_rounds_them():
    layer = nn.Linear(2, 1, bias=False)
    layer.weight.data = torch.tensor([[257.0, 0.0]])
    layer.forward = torch.autocast("cpu")(layer.forward)
    assert capture(layer, Blueprint(2), POINTS, Limits()).circuit.head == Affine({1: 256})


@pytest.mark.parametrize(
    "function", [lambda x: (x.T if len(x) == 2 else x)[:, 0], lambda x: x[:, 0] / x.shape[0]]
)
def test_a_pass_that_asks_for_the_size_is_tried_on_another(function):
    with pytest.raises(Refusal, match="not one fixed function"):
        capture(Function(function), Blueprint(2), POINTS[:7], Limits())


def test_a_narrow_state_does_not_round_the_output():
    cell = Function(None)
    cell.initial_state = torch.zeros(1)
    cell.forward = lambda x, state: (torch.full((len(x),), 100_001), state.half())
    found = capture(cell, Blueprint(1, cell=True), [[0.0], [1.0]], Limits())
    assert found.outputs == [[100_001], [100_001]]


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
