"""The recorder alone reads each operation, in each type, as torch runs it, or else refuses it.

Capture also compares a few outputs with torch's. That would hide a misreading here, and it does not
find one that shows only on rare inputs.
"""

import random
from collections import Counter
from itertools import product

import numpy as np
import pytest
import torch
from torch.nn import functional as F

from relu_riddles.model.blueprint import Blueprint, Unit
from relu_riddles.model.findings import Refusal
from support.modules import Function, recorded

BLUEPRINT = Blueprint(3, 3, (Unit.KINKS, Unit.STEPS))
SIGNS = torch.tensor(list(product([-1.0, 1.0], repeat=3)), dtype=torch.float64)
TYPES = [torch.bool, torch.uint8, torch.int8, torch.int16, torch.long, torch.float, torch.double]
# All are short in binary, so that no float rounds them.
NUMBERS = [True, 0, 1, 1, 2, -1, 0.5, 1.5, -2.5, 100, 127, 128, 255, 256, -129]


def added_through(view, h):
    view.add_(h[:, :2])
    return h


# Each is given a tensor with three columns, a number and a type.
OPERATIONS = [
    lambda h, n, t: h.to(t),
    lambda h, n, t: h + n,
    lambda h, n, t: n - h,
    lambda h, n, t: h * n,
    lambda h, n, t: -h,
    lambda h, n, t: h + h,
    lambda h, n, t: h.add(h.flip(1), alpha=n),
    lambda h, n, t: h.add(h, alpha=n),
    lambda h, n, t: torch.rsub(h, h.roll(1, 1), alpha=n),
    lambda h, n, t: h.clone().add_(torch.tensor(n).to(t)),
    lambda h, n, t: h.clone().mul_(n),
    lambda h, n, t: h.addcmul(h, torch.ones(3, dtype=t), value=n),
    lambda h, n, t: h.div(2, rounding_mode=["floor", "trunc", None][int(n) % 3]),
    lambda h, n, t: h > n,
    lambda h, n, t: h <= n,
    lambda h, n, t: h >= torch.tensor(n),
    lambda h, n, t: h < h.flip(1).to(t),
    lambda h, n, t: h.clone().ge_(n),
    lambda h, n, t: h.heaviside(torch.tensor(n).to(h.dtype)),
    lambda h, n, t: torch.where(h, n, 1),
    lambda h, n, t: torch.where(h.byte() + h.byte(), n, 0),
    lambda h, n, t: torch.ones(h.shape, dtype=t).masked_fill(h, n),
    lambda h, n, t: h.masked_fill(torch.tensor([True, False, False]), n),
    lambda h, n, t: h.clamp(max=n),
    lambda h, n, t: h.abs(),
    lambda h, n, t: h.cumsum(1, dtype=t),
    lambda h, n, t: h.sum(1, keepdim=True, dtype=t).expand(-1, 3),
    lambda h, n, t: F.pad(h.double(), (2, 0), value=n).cumsum(1, dtype=t)[:, 2:],
    lambda h, n, t: torch.cumsum(h * 0.5 * n, 1, out=torch.empty(h.shape, dtype=t)),
    lambda h, n, t: torch.cumsum(torch.cat([h, h], 1) / 2, 1, out=h.new_empty(0))[:, 3:],
    lambda h, n, t: torch.zeros(h.shape, dtype=t).copy_(h),
    lambda h, n, t: torch.cat([h[:, 1:], torch.full((len(h), 1), n).to(t)], 1),
    lambda h, n, t: h.index_add(1, torch.tensor([0, 1, 2]), h, alpha=n),
    lambda h, n, t: h @ torch.full((3, 3), n).to(h.dtype),
    lambda h, n, t: h.contiguous().view(t)[:, :3],
    lambda h, n, t: torch.view_copy(h, t)[:, :3],
    lambda h, n, t: torch._neg_view(h),
    lambda h, n, t: added_through((h := h.clone())[:, 1:], h),
    lambda h, n, t: added_through((h := h.contiguous().clone()).as_strided((len(h), 2), (3, 0)), h),
]


def outcome(function):
    try:
        real = function(SIGNS > 0)
    except (RuntimeError, TypeError, IndexError, OverflowError):
        return "torch fails"
    try:
        circuit = recorded(Function(lambda x: function(x > 0)), BLUEPRINT)
    except Refusal:
        return "refused"
    read = circuit.trace(SIGNS.tolist())[circuit.neuron_indices.stop :].T
    return "read" if np.allclose(read, real.tolist(), rtol=1e-6) else "misread"


@pytest.mark.filterwarnings("ignore")
def test_a_chain_of_operations_in_any_types_is_never_misread():
    rng, seen, count = random.Random(0), Counter(), 700
    for turn in range(count):
        chosen = [OPERATIONS[0], *rng.choices(OPERATIONS, k=turn % 2)]
        chosen.append(OPERATIONS[turn // 2 % len(OPERATIONS)])
        calls = [(operation, rng.choice(NUMBERS), rng.choice(TYPES)) for operation in chosen]

        def chain(h, calls=calls):
            for operation, number, dtype in calls:
                h = operation(h, number, dtype)
            return h

        seen[result := outcome(chain)] += 1
        assert result != "misread", [(f.__code__.co_firstlineno, n, t) for f, n, t in calls]
    assert min(seen["read"], seen["refused"]) > count / 8


def through_an_earlier_view(h):
    floats = torch.zeros(h.shape)
    bits = floats.view(torch.int32)
    floats.copy_(h)
    return bits


def shifted(h, source, target):
    h = h.double()
    h[:, target] = h[:, source]
    return h


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("function", "wanted"),
    [
        (lambda h: torch.where(h.byte() + h.byte(), 1.0, 0.0), "refused"),
        (lambda h: torch.where(h.byte(), 1.0, 0.0), "read"),
        (lambda h: h.byte() > -1, "refused"),
        (lambda h: h.char() < 200, "refused"),
        (lambda h: h.byte() > 0.5, "read"),
        (lambda h: h.add(h, alpha=-1), "refused"),
        (lambda h: F.pad(h.float(), (2, 0), value=0.5).cumsum(1, dtype=int)[:, 2:], "refused"),
        (through_an_earlier_view, "refused"),
        (lambda h: shifted(h, slice(0, 2), slice(1, 3)), "refused"),
        (lambda h: shifted(h, slice(0, 2), [1, 2]), "refused"),
        (lambda h: shifted(h, slice(1, 3), slice(0, 2)), "read"),
        (lambda h: shifted(h, 0, 1), "read"),
    ],
)
def test_what_torch_does_in_silence_is_not_passed_over(function, wanted):
    assert outcome(function) == wanted
