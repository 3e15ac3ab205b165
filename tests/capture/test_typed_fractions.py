"""A network with steps is read once more, with each stored number as it was typed."""

import random
from fractions import Fraction

import numpy as np
import pytest
import torch
from torch.nn import functional as F

from relu_riddles.capture.module import capture
from relu_riddles.capture.typed_fractions import as_typed
from relu_riddles.model.blueprint import Blueprint, Unit
from relu_riddles.model.settings import Limits
from support.modules import POINTS, Function

UNITS = (Unit.KINKS, Unit.STEPS)
THIRDS = torch.tensor([[1 / 3, -2 / 7]])


@pytest.mark.parametrize("kind", [np.float16, np.float32, np.float64])
def test_the_simplest_fraction_with_that_nearest_float_is_found(kind):
    rng, dtype = random.Random(0), getattr(torch, kind.__name__)
    for turn in range(60):
        typed = rng.randint(-(10 ** (turn % 5)), 10 ** (turn % 5)) / rng.randint(1, 1500)
        stored = float(kind(typed))
        nearest = ((round(stored * q), q) for q in range(1, 1001))
        simplest = (Fraction(p, q) for p, q in nearest if float(kind(p / q)) == stored)
        assert as_typed(stored, dtype) == next(simplest, stored)


@pytest.mark.parametrize(
    ("weighted_sum", "weight"),
    [
        (lambda x: x[:, 0] * (1 / 3) * 0.6, Fraction(1, 5)),
        (lambda x: x[:, 0] / 0.3, Fraction(10, 3)),
        (lambda x: F.linear(x.float(), THIRDS) @ THIRDS[:, 1], Fraction(-2, 21)),
        (lambda x: F.conv1d(x[:, None].float(), THIRDS[None])[:, 0], Fraction(1, 3)),
        (lambda x: F.avg_pool1d(F.pad(x, (0, 1))[:, None], 3)[:, 0], Fraction(1, 3)),
        (lambda x: F.leaky_relu(x[:, 0], 0.1), Fraction(1, 10)),
        (lambda x: x[:, 0] * 0.3333333, Fraction(0.3333333)),
        (lambda x: x[:, 0] * (1 / 1001), Fraction(1 / 1001)),
    ],
)
def test_each_number_is_read_before_it_is_multiplied(weighted_sum, weight):
    module = Function(lambda x: weighted_sum(x) > 0)
    circuit = capture(module, Blueprint(2, units=UNITS), POINTS, Limits())[0]
    assert (circuit.typed or circuit).neurons[-1].z.coefficient(1) == weight


def test_a_cell_starts_from_the_typed_state():
    class Cell(torch.nn.Module):
        initial_state = torch.tensor([1 / 3])

        def forward(self, x, state):
            return 3 * state <= 1, state + x

    blueprint = Blueprint(1, units=UNITS, cell=True)
    cell = capture(Cell(), blueprint, [[0.0]] * 2, Limits())[0].typed
    (start,) = cell.initial_state
    assert cell.neurons[0].z.at([0, start]) == 0
    assert cell.heads[1].at([0, start, 1]) == start
