"""A traced graph computes what torch computes, and what cannot be bounded is named."""

import numpy as np
import pytest
import torch
from torch import nn
from torch.nn import functional as F

from relu_riddles.authoring import Case, Claim, grids, integers, reals, sequences, within
from relu_riddles.catalogue.pack import Pack
from relu_riddles.common.errors import InputError
from relu_riddles.fixed.following import output_for
from relu_riddles.fixed.traces import graph_of, kept_graph, traced
from relu_riddles.fixed.verdict import require_provable
from relu_riddles.model.settings import Settings
from relu_riddles.packs.verify import verify
from support import write
from support.architectures import LIBRARY, filled, riddle_of

KINDS = {
    "reals": (Case(*[reals(-2, 2)] * 4, target=0), [0.5, -1.25, 2.0, 0.0]),
    "tokens": (Case(sequences(3, 4, shortest=4), target=len), [2, 0, 1, 2]),
    "board": (
        Case(grids(4, 4), target=len),
        [[[1.0, 0, 0, 1], [0, 1, 1, 0], [1, 1, 0, 1], [0] * 4]],
    ),
}
LATER = torch.ones(4, 4).triu(1).bool()


class Net(nn.Module):
    """`run(layer, x)`, where x is the input after a first layer."""

    def __init__(self, kind, run, layer):
        super().__init__()
        first = {
            "reals": nn.Linear(4, 4),
            "tokens": nn.Embedding(3, 4),
            "board": nn.Conv2d(1, 2, 1),
        }
        self.first, self.layer, self.run = first[kind], layer, run

    def forward(self, x):
        self.given = x
        return self.run(self, self.first(x))


def riddle_for(kind, run, layer=None):
    torch.manual_seed(0)
    return riddle_of(Net(kind, run, layer), Claim(KINDS[kind][0], tolerance=within(1)))


def through(m, x):
    return m.layer(x)


def first_result(m, x):
    return m.layer(x)[0]


def by_hand(m, x):
    out, state = torch.zeros(len(x), 4, 2), None
    for t in range(4):
        state = m.layer(x[:, t], state)
        out[:, t] += state[0] if isinstance(state, tuple) else state
    return out


def in_place(m, x):
    y = x.clone()
    y[:, :2].mul_(x[:, 2:]).relu_()
    y[:, 3] = 7
    return y


def attend(m, x, **options):
    return m.layer(x, x, x, **options)[0]


def scaled(x, **options):
    return F.scaled_dot_product_attention(*[x.unsqueeze(1)] * 3, **options)


def encoder(**options):
    return nn.TransformerEncoderLayer(4, 2, 3, batch_first=True, **options)


ALLOWED = {
    "arithmetic": ("reals", lambda m, x: (1 - x) * x / 3 - x**3 + 2 / (x.square() + 1)),
    "kinks": (
        "reals",
        lambda m, x: x.abs() + F.leaky_relu(x, 0.3) + x.clamp(-0.2, 0.4) + F.relu6(x),
    ),
    "extremes": ("reals", lambda m, x: x.max(1).values + x.amin(1) + torch.min(x[:, 0], x[:, 1])),
    "smooth": ("reals", lambda m, x: x.sigmoid() * x.tanh() + F.silu(x) + x.softmax(1)),
    "steps": ("reals", lambda m, x: (x > 0).float() + 2 * (x <= 0.1) + x.sign() + (x != 0)),
    "where": ("reals", lambda m, x: torch.where((x > 0) & ~(x > 0.5) | (x < -1), x, -x * x)),
    "logic": ("reals", lambda m, x: ((x > 0).any(1) ^ (x > -9).all(1) + (x[:, 0] > 9)).float()),
    "heaviside": ("reals", lambda m, x: torch.heaviside(x * 0, torch.tensor(0.25)) + x),
    "sums": (
        "reals",
        lambda m, x: x.cumsum(1) + x.mean(1, True) + x.prod(1, True) + x.std(1)[:, None],
    ),
    "moves": ("reals", lambda m, x: F.pad(x.flip(1).roll(1, 1)[:, [2, 0, 0]], (1, 2), value=3.0)),
    "in place": ("reals", in_place),
    "einsum": ("tokens", lambda m, x: torch.einsum("bid,bjd->bij", x, x).tril()),
    "one-hot": ("tokens", lambda m, x: F.one_hot(m.given, 3).float() @ m.first.weight),
    "indexing": ("tokens", lambda m, x: m.first.weight[m.given]),
    "layer norm": ("tokens", through, nn.LayerNorm(4)),
    "RNN": ("tokens", first_result, nn.RNN(4, 2, batch_first=True)),
    "ReLU RNN": ("tokens", first_result, nn.RNN(4, 2, 2, nonlinearity="relu", batch_first=True)),
    "LSTM": ("tokens", first_result, nn.LSTM(4, 2, batch_first=True, bidirectional=True)),
    "GRU": ("tokens", lambda m, x: m.layer(x.transpose(0, 1))[1][-1], nn.GRU(4, 2)),
    "RNNCell": ("tokens", by_hand, nn.RNNCell(4, 2)),
    "LSTMCell": ("tokens", by_hand, nn.LSTMCell(4, 2)),
    "GRUCell": ("tokens", by_hand, nn.GRUCell(4, 2)),
    "attention": (
        "tokens",
        lambda m, x: attend(m, x, attn_mask=LATER),
        nn.MultiheadAttention(4, 2, batch_first=True),
    ),
    "padding mask": (
        "tokens",
        lambda m, x: attend(m, x, key_padding_mask=(m.given == 0) & LATER[0], need_weights=False),
        nn.MultiheadAttention(4, 1, batch_first=True),
    ),
    "fused attention": (
        "tokens",
        lambda m, x: scaled(x, is_causal=True) + scaled(x, attn_mask=~LATER),
    ),
    "unfused attention": ("tokens", lambda m, x: F.scaled_dot_product_attention(x, x, x[..., :1])),
    "encoder": ("tokens", lambda m, x: m.layer(x, LATER), encoder()),
    "encoder stack": ("tokens", through, nn.TransformerEncoder(encoder(), 2)),
    "Conv1d": ("tokens", through, nn.Conv1d(4, 2, 2, padding="same", groups=2)),
    "pooling 1d": ("tokens", lambda m, x: F.max_pool1d(x, 2) + F.avg_pool1d(x, 2)),
    "Conv2d": (
        "board",
        through,
        nn.Conv2d(2, 3, (2, 3), stride=(2, 1), padding=1, dilation=(2, 1)),
    ),
    "safe division": ("reals", lambda m, x: x / (x.abs() + 1) + x / (x.std(1, keepdim=True) + 1)),
    "torus": ("board", through, nn.Conv2d(2, 1, 3, padding=1, padding_mode="circular")),
    "pooling": ("board", lambda m, x: F.max_pool2d(x, 3, 2, 1) + F.avg_pool2d(x, 3, 2, 1)),
    "adaptive": (
        "board",
        lambda m, x: F.adaptive_max_pool2d(x, 2) + F.adaptive_avg_pool2d(x, (1, 2)),
    ),
}


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("name", ALLOWED)
def test_the_graph_computes_what_torch_does(name):
    riddle, given = riddle_for(*ALLOWED[name]), KINDS[ALLOWED[name][0]][1]
    module = riddle.architecture.eval()
    ours = output_for(filled(riddle, module), given)
    assert np.allclose(ours, module(torch.tensor([given]))[0].detach(), atol=1e-5)


REFUSED = {
    "`gelu` in `layer`": ("reals", through, nn.GELU()),
    "`sin`": ("reals", lambda m, x: x.sin()),
    "`log_softmax`": ("reals", lambda m, x: x.log_softmax(1)),
    "`div` with these options": ("reals", lambda m, x: x.div(2, rounding_mode="floor")),
    "a cast to integers": ("reals", lambda m, x: x.long()),
    "`sum` of floats as integers": ("reals", lambda m, x: x + x.sum(1, True, dtype=torch.long)),
    "a division by what may be 0": ("reals", lambda m, x: x / (x * x).sum(1, True).sqrt()),
    "the root of what may be negative": ("reals", lambda m, x: (x + 1).sqrt()),
    "a power whose exponent": ("reals", lambda m, x: 2**x),
    "an `if` on it": ("reals", lambda m, x: x if x.sum() > 0 else -x),
    r"\.tolist\(\)": ("reals", lambda m, x: torch.tensor(x.tolist())),
    "random numbers": ("reals", lambda m, x: F.dropout(x, training=True)),
    "the further results of `max`": ("reals", lambda m, x: x.max(1).indices),
    "-inf other than as a mask": ("reals", lambda m, x: x.masked_fill(LATER[0], -torch.inf)),
    "other rows of a batch": ("reals", lambda m, x: x - x.mean(0)),
    "with the batch as the first axis": ("reals", lambda m, x: x.sum()),
    "raises RuntimeError: mat1": ("reals", through, nn.Linear(3, 1)),
}


@pytest.mark.parametrize("words", REFUSED)
def test_what_cannot_be_judged_is_named(words):
    with pytest.raises(InputError, match=words):
        graph_of(riddle_for(*REFUSED[words]))


def test_a_frozen_tensor_is_the_authors_unless_it_is_random():
    def frozen(fill):
        module = nn.Linear(4, 1)
        fill(module.bias.requires_grad_(False))
        return module

    claim = Claim(KINDS["reals"][0], tolerance=within(1))
    riddle = riddle_of(lambda: frozen(nn.init.ones_), claim)
    assert graph_of(riddle).tensors == {"weight": (1, 4)}
    assert output_for(filled(riddle, {"bias": [5]}), [0] * 4) == 1
    with pytest.raises(InputError, match="a random tensor that is no parameter"):
        graph_of(riddle_of(lambda: frozen(nn.init.normal_), claim))


def test_verify_refuses_an_instance_with_a_random_constant(tmp_path):
    definition = """
from torch import nn
from relu_riddles.authoring import *
module = nn.Linear(1, 1)
module.bias.requires_grad_(False)
claim = Claim(Case(reals(0, 1), target=0), tolerance=within(9))
check = Check(name="small", points=1, rule="", claim=lambda: claim)
RIDDLE = Riddle(id="own", title="", statement="", architecture=module, checks=[check])
"""
    solution = "def build_own(): return {}"
    write(tmp_path, {"exercises/definitions/own.py": definition, "solutions/own.py": solution})
    problems = [text for outcome in verify(Pack(tmp_path), Settings()) for text in outcome.problems]
    assert "Take out any random constant" in problems[0]


def test_too_few_labels_are_refused_unless_they_are_for_a_sequences_last_position():
    claim = Claim(Case(integers(0, 1), integers(0, 1), target=lambda a, b: a & b))
    with pytest.raises(InputError, match="the target gives 1 label"):
        require_provable(graph_of(riddle_of(lambda: nn.Linear(2, 2), claim)), claim, 10**6)


@pytest.mark.parametrize("riddle", [r for r in LIBRARY.riddles if r.is_fixed], ids=lambda r: r.id)
def test_the_librarys_graphs_are_those_of_its_modules(riddle):
    assert kept_graph(riddle) == traced(riddle)
