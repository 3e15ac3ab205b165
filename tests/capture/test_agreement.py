"""A module is either refused, or read just as torch runs it."""

import itertools
import random
from collections import Counter
from functools import cache

import numpy as np
import pytest
import torch
from torch import nn
from torch.nn import functional as F

from relu_riddles.capture.module import capture
from relu_riddles.model.blueprint import Blueprint
from relu_riddles.model.findings import Refusal
from relu_riddles.model.settings import Limits
from support import SOLVED, graded, min_answer
from support.modules import POINTS, Function, captured

MIN = "a - torch.relu(a - b)"
TOP = """
    import itertools, numpy
    import torch.nn.functional as F
    CALLS = itertools.count()
    def negated_through_numpy(y):
        shared = numpy.zeros(len(y), "float32")
        tensor = torch.from_numpy(shared).add_(y)
        shared *= -1
        return tensor
    def rare(a):
        return (0.125 - (a - 77.375).abs()).relu()
    KEPT = [0]
    def swapped(value):
        KEPT.append(value)
        return KEPT.pop(0)
"""


@pytest.mark.parametrize(
    ("forward", "words"),
    [
        (f"({MIN}).apply_(lambda v: -v)", "line 6: `apply` is not allowed"),
        (f"({MIN}).map_(a, max)", "line 6: `map` is not allowed"),
        (f"{MIN} + torch.tensor([(v - 100).relu() for v in a])", "use torch.stack"),
        (f"{MIN} + x.new_tensor([[(v - 100).relu()] for v in a])[:, 0]", "use torch.stack"),
        ("a - 0.999 * F.dropout(torch.relu(a - b), 0.001)", "line 6: `dropout` is not allowed"),
        (f"{MIN} + (torch.rand(1) < 1e-9)", "draws random numbers"),
        (f"{MIN} + len(x[x > 100])", "`>` (gt) is not allowed"),
        (f"{MIN} + 5 * (len(x) > 4)", "Rounding cannot explain that"),
        (f"{MIN} + 0.01 * (len(x) == 2)", "In a batch of 2 rows"),
        (f"{MIN} + (len(x) > 5000)", "In a batch of 10,001 rows"),
        (f"{MIN} + (next(CALLS) > 10)", "Rounding cannot explain that"),
        (f"negated_through_numpy({MIN})", "memory that numpy shares"),
        (f"{MIN} + (float(f'{{a.max()}}') > 1000)", "Rounding cannot explain that"),
        # These are wrong only between 77.25 and 77.5, where no sample lies.
        (f"{MIN} + float(f'{{rare(a).max()}}')", "not compute one fixed function"),
        (f"{MIN} + rare(a) * (len(x) > 4)", "not compute one fixed function"),
        (f"{MIN} + swapped(rare(a).sum())", "kept from an earlier call"),
    ],
)
def test_a_network_that_torch_runs_otherwise_earns_nothing(forward, words):
    report = graded({"min.py": min_answer(forward, top=TOP)}, "min", hidden=False)
    assert (report.score, report.notes, report.attention) == (0, [], [])
    assert words in report.checks[0].message


@pytest.mark.parametrize(
    ("forward", "score"),
    [
        ("a + torch.mul(c := -torch.ones(len(x)), torch.relu(a - b), out=c)", 30),
        ("a + torch.mul(c := 2 * torch.ones(len(x)), torch.relu(a - b), out=c)", 0),
        ("a - torch.clamp(a - b, min=0, out=torch.empty(0))", 30),
        ("a - torch.relu(torch.mv(x, torch.tensor([1.0, -1]), out=torch.zeros(len(x))))", 30),
        ("a - torch.relu(a - b) * nn.init.ones_(nn.Linear(1, 1).bias)", 30),
        ("a - torch.relu(a - b) + 0.0 * torch.randn_like(a)", 30),
        ("a - torch.relu(a - b) + nn.Linear(1, 1).bias.mul_(0)", 30),
        ("a - torch.relu(a - b) + 1e-30 * torch.randn_like(a)", 0),
        ("torch.stack([p - torch.relu(p - q) for p, q in x])", 30),
    ],
)
def test_unusual_spellings_get_the_score_that_they_deserve(forward, score):
    assert graded({"min.py": min_answer(forward)}, "min", hidden=False).score == score


@pytest.mark.parametrize(
    "function",
    [
        lambda a: (a.float() + 1e9) - 1e9,
        lambda a: a.bfloat16().double() * 3,
        lambda a: (a.half() * 6e4).double() / 6e4,
        lambda a: a.float() * 1e30 * 1e30 * 1e-30 * 1e-30,
        lambda a: a.float() * 1e-30 * 1e-30 * 1e30 * 1e30,
        lambda a: a + 0 * (a.float() * 3e38),
        lambda a: torch.sigmoid(1e9 * ((a.float() + 1e4) - 1e4 - a)),
        lambda a: 1e9 * torch.relu(a.float() / 3 * 3 - a),
        lambda a: F.leaky_relu(a.float(), 0.1) * 1e9 - F.leaky_relu(a, 0.1) * 1e9,
        lambda a: (
            torch.stack([a, a * 1e12, -a * 1e12], 1).float() @ torch.ones(3, 40) @ torch.ones(40)
        ),
    ],
)
def test_rounding_alone_is_never_refused(function):
    module = Function(lambda x: function(x[:, 0]))
    circuit, outputs, _ = capture(module, Blueprint(2), POINTS, Limits(), thorough=True)
    assert not np.allclose(circuit(POINTS), np.array(outputs, float), rtol=1e-4)


def test_what_the_default_network_is_refused_for_is_named_in_the_others_too():
    scaling = "s = x / vars(self).setdefault('top', x.abs().max())"
    source = SOLVED["is_even.py"].replace("s = x - self.start", scaling)
    failed = [c for c in graded({"is_even.py": source}, "is_even").checks if c.status == "failed"]
    assert len(failed) > 1
    assert all("`max`" in check.message for check in failed)


def constant(h, *shape):
    return fixed_noise(shape, h.dtype)


@cache
def fixed_noise(shape, dtype):
    return torch.arange(1, 1 + np.prod(shape)).mul(12.9898).sin().reshape(shape).to(dtype)


def into(h, operation):
    result = constant(h, 3).repeat(len(h), 1)
    operation(result)
    return result


calls = itertools.count()
# Each takes and gives three numbers for each row.
LEGAL = [
    lambda h: h @ constant(h, 3, 3) + 1,
    lambda h: F.linear(h, constant(h, 30, 3), constant(h, 30)).relu() @ constant(h, 30, 3),
    lambda h: (constant(h, 3, 20) @ (constant(h, 20, 3) @ h.T).abs()).T,
    lambda h: torch.einsum("bi,oi->bo", h, constant(h, 3, 3)),
    lambda h: torch.addmm(h, h, constant(h, 3, 3), beta=0.5, alpha=-2),
    lambda h: torch.bmm(h[:, None], constant(h, 3, 3).expand(len(h), 3, 3))[:, 0],
    lambda h: F.conv1d(h[:, None], constant(h, 1, 1, 3), constant(h, 1), padding=1)[:, 0],
    lambda h: F.avg_pool1d(h[:, None], 3, 1, 1)[:, 0],
    lambda h: F.batch_norm(h, constant(h, 3), 2 + constant(h, 3), constant(h, 3)),
    lambda h: F.pad(h, (1, 0), value=3.0)[:, :3],
    lambda h: h.cumsum(1) - h.mean(1, keepdim=True),
    lambda h: h.flip(1).roll(1, 1)[:, [0, 2, 2]],
    lambda h: h.gather(1, torch.tensor([2, 0, 0]).expand(len(h), 3)),
    lambda h: h.index_add(1, torch.tensor([0, 0, 2]), h),
    lambda h: h.masked_fill(torch.tensor([True, False, False]), 2.0),
    lambda h: torch.lerp(h, h.flip(1), 0.3),
    lambda h: F.leaky_relu(h, 0.1) - F.relu6(h) + F.hardtanh(h) + F.hardsigmoid(h),
    lambda h: h.clamp(min=constant(h, 3)),
    lambda h: h.clone().add_(h.flip(1), alpha=0.5).relu_(),
    lambda h: into(h, lambda c: c[:, 1:].copy_(h[:, :2])),
    lambda h: into(h, lambda c: (c[:, 0].add_(h[:, 1]), c.add_(c))),
    lambda h: into(h, lambda c: torch.mul(c, h, out=c)),
    lambda h: into(h, lambda c: torch.sub(h, c, out=c)),
    lambda h: into(h, lambda c: torch.cat([h[:, 1:], h[:, :1]], 1, out=c)),
    lambda h: (h.sin(), h.relu(), h.mean(), h)[-1],
    lambda h: F.dropout(h, 0.5, training=False),
]
ILLEGAL = [
    lambda h: F.dropout(h, 0.01),
    lambda h: F.rrelu(h, training=True),
    lambda h: h + 1e-3 * torch.randn_like(h),
    lambda h: h.clone().apply_(abs),
    lambda h: torch.tensor([list(row) for row in h.relu()]),
    lambda h: h * (len(h) < 50),
    lambda h: h + next(calls),
    lambda h: h.sort(1).values,
    lambda h: h.softmax(1),
    lambda h: F.layer_norm(h, [3]),
    lambda h: h - h.mean(0),
    lambda h: h.cumsum(0),
    lambda h: h.masked_fill(h < 0, 0),
    lambda h: h.gather(1, h.argsort(1)),
    lambda h: h.long().to(h.dtype),
    lambda h: into(h, lambda c: torch.mul(h, h, out=c)),
    lambda h: into(h, lambda c: c[:, 0].copy_(h[:, 0].sin())),
    lambda h: F.max_pool1d(h[:, None], 3, 1, 1)[:, 0],
]


def test_a_generated_module_is_refused_or_agrees_with_torch():
    rng, seen, count = random.Random(0), Counter(), 200
    others = np.random.default_rng(1).normal(0, 10, (77, 2))
    for turn in range(count):
        steps = rng.choices(LEGAL * 4 + ILLEGAL, k=rng.randint(1, 5))
        is_illegal = not set(steps).isdisjoint(ILLEGAL)

        def forward(x, steps=steps):
            h = x @ constant(x, 2, 3)
            for step in steps:
                h = step(h)
            return h @ constant(h, 3)

        try:
            circuit = captured(Function(forward), turn % 10 == 0 or is_illegal)
        except Refusal:
            assert is_illegal
            seen["refused"] += 1
        else:
            real = forward(torch.tensor(others))
            np.testing.assert_allclose(circuit(others), real, rtol=1e-7, atol=1e-7)
            seen["read"] += 1
    assert min(seen["refused"], seen["read"]) > count / 5


def test_a_module_in_float32_is_not_refused_for_its_rounding():
    for seed in range(30):
        torch.manual_seed(seed)
        layers = [nn.Linear(2, 20), nn.ReLU(), nn.Linear(20, 20), nn.PReLU(), nn.Linear(20, 1)]
        layers[0].bias.data *= 10.0 ** (seed % 10)
        assert captured(nn.Sequential(*layers), seed < 10).neuron_count == 40
