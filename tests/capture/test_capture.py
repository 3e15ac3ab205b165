import random

import numpy as np
import pytest
import torch
from torch import nn
from torch.nn import functional as F

from relu_riddles.model.findings import Refusal
from support import min_accuracy, min_answer
from support.modules import POINTS, Function, W, captured, refusal_of


def assert_same(circuit, module):
    real = module(torch.tensor(POINTS, dtype=torch.float64)).detach().flatten()
    np.testing.assert_allclose(circuit(POINTS), real, rtol=1e-5, atol=1e-5)


def written_in_place(x):
    out = torch.zeros(len(x), 3, dtype=x.dtype)
    out[:, 1:] = x
    view = out[:, 1]
    view.sub_(out[:, 2]).relu_()
    return out.sum(1)


def printing(x):
    print(x, f"{x[0, 0]:.2f}", x.shape)
    return x[:, 0]


def in_inference_mode(x):
    with torch.inference_mode():
        return F.linear(x, W).relu().sum(1)


LEGAL = {
    "matmul": (0, lambda x: x @ W[0]),
    "einsum": (0, lambda x: torch.einsum("bi,oi->b", x, W)),
    "transposes": (0, lambda x: (W @ x.T).T[:, :1]),
    "cat and stack": (0, lambda x: torch.cat([x, torch.stack(x.unbind(1)[::-1], 1)], 1).mean(1)),
    "casts": (0, lambda x: x.float().double()[:, 0] / 3),
    "indexing": (0, lambda x: x[:, [1, 0, 1]].cumsum(1)[:, -1]),
    "diff": (0, lambda x: -torch.diff(x, dim=1)),
    "convolution": (0, lambda x: F.conv1d(x[:, None], W[:1, None], W[0, :1])[:, 0]),
    "dead filters": (2, lambda x: F.conv1d(x[:, None], 0 * W[:, None]).relu().sum((1, 2))),
    "sparse": (0, lambda x: torch.sparse.mm(W.to_sparse(), x.T)[0]),
    "legacy constructor": (0, lambda x: torch.DoubleTensor(x)[:, 0]),
    "maximum with 0 * x": (1, lambda x: torch.maximum(x[:, 0], 0 * x[:, 1])),
    "padding": (0, lambda x: F.pad(x, (1, 1), value=2.0).sum(1)),
    "constant mask": (0, lambda x: torch.where(torch.tensor([True, False]), x, 2 * x).sum(1)),
    "dropout": (0, lambda x: F.dropout(x, training=False)[:, 0]),
    "ones_like": (0, lambda x: torch.ones_like(x[:, 0])),
    "printing": (0, printing),
    "relu": (2, lambda x: F.relu(x).sum(1)),
    "weight of zero": (2, lambda x: F.relu(x) @ torch.eye(2).double()[0]),
    "unused neuron": (1, lambda x: F.relu(x)[:, 0]),
    "leaky": (1, lambda x: F.leaky_relu(x[:, 0], 0.25)),
    "prelu": (2, lambda x: F.prelu(x, W[0]).sum(1)),
    "abs": (1, lambda x: abs(x[:, 0] - x[:, 1])),
    "one-sided clamp": (1, lambda x: x[:, 0].clamp(max=1)),
    "two-sided clamp": (2, lambda x: x[:, 0].clamp(-1, 1)),
    "relu6": (2, lambda x: F.relu6(3 * x[:, 0])),
    "maximum": (1, lambda x: torch.maximum(x[:, 0], torch.zeros_like(x[:, 0]))),
    "torch.min": (1, lambda x: torch.min(x[:, 0], W[0, 0])),
    "sigmoid": (3, lambda x: 1 - 2 * x.relu().sum(1).sigmoid()),
    "in place": (1, written_in_place),
    "inference mode": (2, in_inference_mode),
}


@pytest.mark.parametrize("name", LEGAL)
def test_each_legal_spelling_is_read_and_counted(name):
    neurons, function = LEGAL[name]
    circuit = captured(Function(function))
    assert circuit.neuron_count == neurons
    assert_same(circuit, Function(function))


class Generated(nn.Module):
    def __init__(self, rng):
        super().__init__()
        self.layers, self.skips, self.neurons, width = nn.ModuleList(), [], 0, 2
        for _ in range(rng.randint(0, 4)):
            size = rng.randint(1, 4)
            norm = nn.BatchNorm1d(size)
            norm.running_mean.normal_()
            kinks, activation = rng.choice(
                [
                    *((1, a) for a in (nn.ReLU(True), nn.LeakyReLU(0.3), nn.PReLU(size))),
                    *((2, a) for a in (nn.Hardtanh(), nn.Hardsigmoid())),
                    *((0, a) for a in (nn.Identity(), nn.Dropout(), norm)),
                ]
            )
            self.layers.append(
                nn.Sequential(nn.Linear(width, size, rng.random() < 0.8), activation)
            )
            self.skips.append(rng.random() < 0.5)
            self.neurons += kinks * size
            width = size + width * self.skips[-1]
        squashed = rng.random() < 0.3
        self.last = nn.Sequential(nn.Linear(width, 1), *[nn.Sigmoid(), nn.Linear(1, 1)] * squashed)
        self.neurons += squashed

    def forward(self, x):
        for layer, skip in zip(self.layers, self.skips, strict=True):
            x = torch.cat([x, layer(x)], dim=1) if skip else layer(x)
        return self.last(x)


def test_generated_modules_are_read_as_torch_computes_them():
    for seed in range(100):
        torch.manual_seed(seed)
        module = Generated(random.Random(seed))
        circuit = captured(module.double() if seed % 2 else module, thorough=seed % 10 == 0)
        assert circuit.neuron_count == module.neurons
        assert_same(circuit, module.double())


def test_a_shared_module_counts_each_time_and_a_hook_is_seen():
    relu = nn.ReLU()
    module = nn.Sequential(nn.Linear(2, 1), relu, relu, relu).double()
    module.register_forward_hook(lambda _, __, y: y.abs() + 1)
    assert captured(module).neuron_count == 4
    assert_same(captured(module), module)


def test_float_rounding_is_not_part_of_the_circuit():
    rounding = captured(Function(lambda x: (x[:, 0].float() + 2**24) - 2**24))
    assert rounding == captured(Function(lambda x: x[:, 0]))


@pytest.mark.parametrize(
    ("expression", "named"),
    [
        ("a % 2", "`%`"),
        ("(a < b).float()", "`<`"),
        ("torch.where(a > b, b, a)", "`>`"),
        ("a.floor()", "floor"),
        ("a.round()", "round"),
        ("a.sign()", "sign"),
        ("torch.sin(a)", "sin"),
        ("nn.Tanh()(a)", "tanh"),
        ("a.long().float()", "int64"),
        ("a // 1", "//"),
        ("a * b", "multiplies"),
        ("a / b", "divides"),
        ("a ** 2", "**"),
        ("torch.minimum(a, b)", "minimum"),
        ("x.min(dim=1).values", "min"),
        ("a * torch.stack([a, torch.zeros_like(a)], 1).max(1).indices", "index of a maximum"),
        ("x.sort(dim=1).values[:, 0]", "sort"),
        ("a if a[0] else b", "`if`"),
        ("a + a[0].item()", ".item()"),
        ("torch.tensor(a.numpy())", ".numpy()"),
        ("torch.tensor(a.tolist())", ".tolist()"),
        ("a - a.mean()", "runs over the whole batch"),
        ("a.sigmoid().relu()", "sigmoid"),
        ("a.sigmoid() + b", "sigmoid"),
        ("a * float('inf')", "finite"),
    ],
)
def test_each_illegal_operation_is_named_with_its_line(expression, named):
    cause = refusal_of(min_answer(expression)).cause
    assert "min.py, line 6" in cause
    assert named in cause


def test_a_stock_layer_is_cited_where_it_was_made():
    source = "from torch import nn\ndef build_min():\n  t = nn.Tanh()\n  return nn.Sequential(t)"
    check = min_accuracy(source)
    assert (check.status, check.evidence) == ("failed", None)
    assert "min.py, line 3: `tanh`" in check.message


def swallowing(x):
    try:
        return x[:, 0] % 2
    except Exception:
        return x[:, 0]


@pytest.mark.parametrize(
    "function",
    [
        swallowing,
        lambda x: x[:, 0].flip(0),
        lambda x: x[:, 0] * len(x),
        lambda x: x[:, 0] + torch.rand(len(x)),
    ],
)
def test_what_is_no_fixed_function_of_a_row_is_refused(function):
    with pytest.raises(Refusal):
        captured(Function(function))


@pytest.mark.parametrize(
    ("limit", "named"), [({"neurons": 9}, "9 neurons"), ({"weights": 29}, "29 non-zero")]
)
def test_the_size_limits_are_exact(limit, named):
    module = nn.Sequential(nn.Linear(2, 10), nn.ReLU(), nn.Linear(10, 1))
    assert captured(module, neurons=10, weights=30).neuron_count == 10
    with pytest.raises(Refusal, match=named):
        captured(module, **limit)
