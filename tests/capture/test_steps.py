"""Steps are read as torch runs them, ties included."""

from itertools import product

import numpy as np
import pytest
import torch

from relu_riddles.capture.module import capture
from relu_riddles.model.blueprint import Blueprint, Unit
from relu_riddles.model.findings import Refusal
from relu_riddles.model.settings import Limits
from support.modules import Function

TIES = list(product([-1.0, 0.0, 1.0, 2.0], repeat=2))


def captured(function, *units):
    module = Function(lambda x: function(x[:, 0], x[:, 1]))
    return capture(module, Blueprint(2, units=units or (Unit.STEPS,)), TIES, Limits(), True)


@pytest.mark.parametrize(
    ("function", "neurons"),
    [
        (lambda a, b: a > b, 1),
        (lambda a, b: (a >= 1).float() - 2 * (b > 1) + (a - b <= 0) / 4, 3),
        (lambda a, b: torch.less(a, b).to(torch.int8) * 100 - 27, 1),
        (lambda a, b: torch.stack([a > 0, b >= 0], 1).sum(1) > 1.5, 3),
        (lambda a, b: a.clone().ge_(b), 1),
        (lambda a, b: torch.heaviside(a, a.new_ones(1)) + b.heaviside(b.new_zeros(1)), 2),
        (lambda a, b: torch.where(a < b, 3, -2) + a, 1),
        (lambda a, b: torch.zeros_like(a).masked_fill(a <= b, 2.5), 1),
        (lambda a, b: torch.where((a > 0).float().bool(), 0.0, 0.0), 1),
        (lambda a, b: [(a > 0) & (b > 0), a][1], 0),
    ],
)
def test_a_step_agrees_with_torch_at_every_tie(function, neurons):
    circuit, outputs, _ = captured(function)
    assert circuit.neuron_count == neurons
    assert np.array_equal(circuit(TIES), np.ravel(outputs))


@pytest.mark.parametrize(
    ("function", "words"),
    [
        (lambda a, b: (a > 0) & (b > 0), "logic on booleans"),
        (lambda a, b: ~(a > 0), "logic on booleans"),
        (lambda a, b: (a > 0) + (b > 0), "logic on booleans"),
        (lambda a, b: torch.stack([a > 0, b > 0], 1).any(1), "logic on booleans"),
        (lambda a, b: (a > 0) * (b > 0), "multiplies two values"),
        (lambda a, b: (a > 0) * a, "multiplies two values"),
        (lambda a, b: a == b, "`==`"),
        (lambda a, b: torch.where(a > b, a, b), "between two constants"),
        (lambda a, b: torch.heaviside(a, a.new_tensor(0.5)), "tie value of 0 or 1"),
        (lambda a, b: torch.heaviside(a, b), "tie value of 0 or 1"),
        (lambda a, b: (a > 0).to(torch.uint8) - 1, "casts"),
        (lambda a, b: ((a > 0) * 0.5).long(), "casts"),
        (lambda a, b: ((a > 0) * 2.0).bool(), "casts"),
        (lambda a, b: torch.stack([(a > 0) * 0.5] * 2, 1).sum(1, dtype=torch.long), "casts"),
        (lambda a, b: a.bool(), "casts"),
        (lambda a, b: torch.tensor([3.0, 5.0])[(a > 0).long()], "picks elements"),
        (lambda a, b: a.sign(), "`sign`"),
        (lambda a, b: a.relu(), "`relu`"),
        (lambda a, b: a if (a > 0)[0] else b, "`if`"),
    ],
)
def test_all_else_is_refused(function, words):
    with pytest.raises(Refusal) as refusal:
        captured(function)
    assert words in refusal.value.finding.message


def test_a_relu_is_any_kink_that_is_flat_on_one_side():
    assert captured(lambda a, b: a.clamp(0, 1) + b.clamp(max=2), Unit.RELU)[0].neuron_count == 3
    with pytest.raises(Refusal, match="`abs`"):
        captured(lambda a, b: a.abs(), Unit.RELU)


def test_a_tie_that_rounding_breaks_is_not_refused():
    circuit, outputs, _ = captured(lambda a, b: (a + 1e-30) - a > 0)
    assert set(circuit(TIES)) == {1} and [0] in outputs
