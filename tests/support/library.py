"""Model-written answers to the library's riddles, in the many ways that students write them."""

from typing import NamedTuple

from support import PACK, indented

LIBRARY = PACK.choose(offer.riddle.id for offer in PACK.on_offer[len(PACK.own) :])
ALL, OVER_BUDGET = "accuracy budget generalization", "accuracy generalization"

_HELPERS = """\
import torch
from torch import nn
from torch.nn import functional as F
def linear(weight, bias=0.0):
    weight = torch.as_tensor(weight, dtype=torch.float32)
    layer = nn.Linear(weight.shape[1], weight.shape[0])
    with torch.no_grad():
        layer.weight.copy_(weight)
        layer.bias.copy_(torch.as_tensor(bias))
    return layer
def at_least(z):
    return torch.heaviside(z, torch.ones_like(z))
def above(z):
    return torch.heaviside(z, torch.tensor(0.0))
def knockout(x, match):
    players = list(x.unbind(1))
    while len(players) > 1:
        odd = players[-1:] * (len(players) % 2)
        players = [match(a, b) for a, b in zip(players[::2], players[1::2])] + odd
    return players[0]
"""


class Answer(NamedTuple):
    """`passes` names the checks that it earns, as far as the riddle has them."""

    riddle: str
    name: str
    passes: str
    forward: str
    builder: str = "pass"
    state: str = ""

    @property
    def files(self):
        riddle = LIBRARY.riddle(self.riddle)
        source = (
            f"{_HELPERS}def {riddle.builder}({', '.join(riddle.parameters)}):\n"
            f"{indented(self.builder, 4)}\n"
            "    class Net(nn.Module):\n"
            f"        initial_state = {f'torch.tensor({self.state})' if self.state else None}\n"
            f"        def forward(self, x{', s' if riddle.is_cell else ''}):\n"
            f"{indented(self.forward, 12)}\n"
            "    return Net()\n"
        )
        return {riddle.filename: source}


def spike(z):
    """Code for kinks that are 1 where `z` is 0, and 0 from a millionth away."""
    return f"(1 - 1e6 * ({z}).relu() - 1e6 * (-({z})).relu()).relu()"


ANSWERS = [
    Answer("distance", "clamp", ALL, "return x - centre - 2 * (x - centre).clamp(max=0)"),
    Answer("distance", "layers", OVER_BUDGET, "return net(x)",
        "net = nn.Sequential(linear([[1], [-1]], [-centre, centre]), nn.ReLU(), linear([[1, 1]]))"),
    Answer("distance", "one spot", "", f"return 2 * (x - centre).relu() - x + centre + {spike('x - 77.7')}"),
    Answer("bump", "layers", ALL, "return second(first(x).abs()).relu()",
        "first, second = linear([[1 / width]], -centre / width), linear([[-1]], 1)"),
    Answer("bump", "leaky", ALL, "return (F.leaky_relu(centre - x, -1.0) / -width + 1).clamp(min=0)"),
    Answer("bump", "one spot", "", f"return (1 - (x - centre).abs() / width).relu() + {spike('x + 999.1')}"),
    Answer("zigzag", "tents", ALL, "h = x - 2 * (x - 2).relu()\nreturn h - 2 * (h - 1).relu()"),
    Answer("zigzag", "layers", OVER_BUDGET, "return net(x)",
        "net = nn.Sequential(linear([[1]] * 4, [0, -1, -2, -3]), nn.ReLU(), linear([[1, -2, 2, -2]]))"),
    Answer("zigzag", "one spot", "", f"return 1 - ((x - 2).abs() - 1).abs() + {spike('x - 3.3')}"),
    Answer("sort_two", "layers", ALL, "return out(torch.cat([x, gap(x).abs()], 1))",
        "gap, out = linear([[1, -1]]), linear([[0.5, 0.5, -0.5], [0.5, 0.5, 0.5]])"),
    Answer("sort_two", "in place", ALL, "d = (x[:, 0] - x[:, 1]).relu()\nx[:, 0] -= d\nx[:, 1] += d\nreturn x"),
    Answer("sort_two", "one spot", "",
        f"a, b = x.unbind(1)\nd = (a - b).relu()\nbad = ({spike('a - 7.7')} + {spike('b + 31')} - 1).relu()\n"
        "return torch.stack([a - d, b + d + bad], 1)"),
    Answer("max_of_many", "abs", ALL, "return knockout(x, lambda a, b: (a + b + (a - b).abs()) / 2)"),
    Answer("max_of_many", "noisy", ALL, "return knockout(x, lambda a, b: b + ten * (tenth * (a - b)).relu())",
        "tenth, ten = torch.tensor(0.1), torch.tensor(10.0)"),
    Answer("max_of_many", "no skips", OVER_BUDGET,
        "return knockout(x, lambda a, b: match(torch.stack([a, b], 1))[:, 0])",
        "match = nn.Sequential(linear([[1, -1], [0, 1], [0, -1]]), nn.ReLU(), linear([[1, 1, -1]]))"),
    Answer("max_of_many", "four for a pair", OVER_BUDGET,
        "return knockout(x, lambda a, b: ((a + b).relu() - (-a - b).relu() + (a - b).relu() + (b - a).relu()) / 2)"),
    Answer("max_of_many", "shifted", OVER_BUDGET, "return knockout(x, lambda a, b: (a - b).relu() + (b + 100).relu() - 100)"),
    Answer("max_of_many", "noisy chain", OVER_BUDGET,
        "m = x[:, 0]\nfor i in range(1, k):\n    m = m + 3 * (third * (x[:, i] - m)).relu()\nreturn m",
        "third = torch.tensor(1 / 3)"),
    Answer("max_of_many", "one spot", "accuracy",
        "m = knockout(x, lambda a, b: b + (a - b).relu())\n"
        "return m if k < 16 else m + (1 - 1e3 * (x - 0.37 * torch.arange(k)).abs().sum(1)).relu()"),
    Answer("square", "relu tents", ALL,
        "y = g = x\nfor s in range(1, m + 1):\n    g = 2 * g - 4 * (g - 0.5).relu()\n    y = y - g / 4**s\nreturn y"),
    Answer("square", "just enough", ALL,
        "y = g = x\nfor s in range(1, m):\n    g = 1 - fold(g).abs()\n    y = y - g / 4**s\nreturn y",
        "fold = linear([[2]], -1)"),
    Answer("square", "twice as many tents", OVER_BUDGET,
        "y = g = x\nfor s in range(1, 2 * m + 1):\n    g = 1 - (2 * g - 1).abs()\n    y = y - g / 4**s\nreturn y"),
    Answer("square", "layers", OVER_BUDGET, "return net(x)",
        "n = 2**m - 1\nfirst = linear([[1]] * n, [-i / n for i in range(n)])\n"
        "net = nn.Sequential(first, nn.ReLU(), linear([[1 / n] + [2 / n] * (n - 1)]))"),
    Answer("square", "one spot", "",
        "y = g = x\nfor s in range(1, m + 1):\n    g = 1 - (2 * g - 1).abs()\n    y = y - g / 4**s\n"
        f"return y + {spike('x - 0.777')}"),
    Answer("is_sorted", "heaviside", ALL, "return at_least(out(at_least(gaps(x))))",
        "gaps, out = linear(torch.eye(k)[1:] - torch.eye(k)[:-1]), linear([[1] * (k - 1)], 1 - k)"),
    Answer("is_sorted", "where", ALL, "return torch.where(torch.where(x.diff() < 0, -1.0, 0.0).sum(1) < 0, 0.0, 1.0)"),
    Answer("is_sorted", "integers", ALL, "return ((x[:, 1:] >= x[:, :-1]).sum(1) >= k - 1).long()"),
    Answer("is_sorted", "no last step", ALL, "return 0.6 - 0.15 * (x[:, 1:] < x[:, :-1]).sum(1)"),
    Answer("is_sorted", "with a margin", "", "return 1.0 * ((x.diff() > -1e-9).sum(1) > k - 1.5)"),
    Answer("is_sorted", "one point", "",
        "here = (x >= 12.5).sum(1) + (x <= 12.5).sum(1) >= 2 * k\n"
        "return ((x.diff() < 0).sum(1) < 1).float() - here.float()"),
    Answer("in_triangle", "layers", ALL, "return above(out(at_least(edges(x))))",
        "edges, out = linear([[1, 0], [0, 1], [-3, -4]], [0, 0, 12]), linear([[1, 1, 1]], -2)"),
    Answer("in_triangle", "where", ALL,
        "a, b = x.T\nout = torch.where(a < 0, 1, 0) + torch.where(b < 0, 1, 0) + torch.where(a / 4 + b / 3 > 1, 1, 0)\n"
        "return torch.where(out > 0, 0.0, 1.0)"),
    Answer("in_triangle", "a third in two layers", ALL, "return above(at_least(edges(unit(x))).sum(1) - 2)",
        "unit, edges = linear([[1 / 4, 0], [0, 1 / 3]]), linear([[1, 0], [0, 1], [-1, -1]], [0, 0, 1])"),
    Answer("in_triangle", "one layer", ALL, "a, b = x.T\nreturn 0.25 * (a >= 0) + 0.25 * (b >= 0) + 0.25 * (b <= 3 - 0.75 * a)"),
    Answer("in_triangle", "too deep", OVER_BUDGET,
        "a, b = x.T\nh = ((x >= 0).sum(1) + (3 * a + 4 * b <= 12) > 2).float()\nreturn (h > 0).float()"),
    Answer("in_triangle", "one corner", "",
        "a, b = x.T\nreturn (x >= 0).sum(1) + (3 * a + 4 * b <= 12).long() + (a + b > 0).long() > 3"),
    Answer("parity_of_bits", "layers", ALL, "return out(above(counts(x)))",
        "counts = linear(torch.ones(k, k), -torch.arange(k) - 0.5)\nout = linear([[(-1) ** j for j in range(k)]])"),
    Answer("parity_of_bits", "means", ALL,
        "return sum(torch.where(x.mean(1) > (j + 0.5) / k, (-1.0) ** j, 0.0) for j in range(k))"),
    Answer("parity_of_bits", "uneven weights", ALL, "return out(above(counts(x)))",
        "counts = linear(1 + 0.01 * torch.rand(k, k), -torch.arange(k) - 0.5)\nout = linear([[(-1) ** j for j in range(k)]])"),
    Answer("parity_of_bits", "tree of gates", OVER_BUDGET,
        "return knockout(x, lambda a, b: at_least(at_least(a + b - 1) - at_least(a + b - 2) - 1))"),
    Answer("parity_of_bits", "one input", "accuracy",
        "y = sum((-1) ** j * (x.sum(1) > j).float() for j in range(k))\n"
        "return y if k < 20 else y + (x @ signs >= (signs > 0).sum()).float()",
        "signs = torch.tensor([1.0, -1, -1, 1, 1] * 4)"),
    Answer("add_bits", "layers", ALL, "h = at_least(sums(torch.cat([x, s], 1)))\nreturn out(h), h[:, 1:2]",
        "sums, out = linear(torch.ones(3, 3), [-1, -2, -3]), linear([[1, -1, 1]])", "[0.0]"),
    Answer("add_bits", "steps as the state", ALL,
        "t = x.sum(1, keepdim=True) + s[:, 1:2]\nh = torch.where(t > torch.arange(3), 1.0, 0.0)\nreturn h[:, 0] - h[:, 1] + h[:, 2], h",
        state="[0.0, 0, 0]"),
    Answer("add_bits", "a state that never repeats", ALL,
        "t = x.sum(1, keepdim=True) + s\nreturn 1.0 * (t >= 1) - 1.0 * (t >= 2) + 1.0 * (t >= 3), t / 2", state="[0.0]"),
    Answer("add_bits", "a leaky state", ALL,
        "t = x.sum(1, keepdim=True) + s\nc = 1.0 * (t > 1.5)\nreturn t - 2 * c, c + 0.01 * t", state="[0.0]"),
    Answer("add_bits", "with a clock", ALL,
        "t = x.sum(1) + s[:, 0]\nc = 1.0 * (t > 1.5)\nreturn t - 2 * c, torch.stack([c, s[:, 1] + 1], 1)", state="[0.0, 0]"),
    Answer("add_bits", "the fortieth bit", "",
        "t = x.sum(1) + s[:, 0]\nc = 1.0 * (t > 1.5)\n"
        "return t - 2 * c + (s[:, 1] >= 39), torch.stack([c, s[:, 1] + 1], 1)", state="[0.0, 0]"),
    Answer("multiple_of_three", "kinks", ALL,
        "t = 2 * s + x\nr = t - 3 * (t - 2).clamp(0, 1)\nreturn (1 - r).relu(), r", state="[0.0]"),
    Answer("multiple_of_three", "one-hot", ALL,
        "v = s @ torch.tensor([0.0, 2, 4]) + x[:, 0]\nr = v - 3 * at_least(v - 3)\n"
        "a, b = above(r), above(r - 1)\nreturn 1 - a, torch.stack([1 - a, a - b, b], 1)", state="[1.0, 0, 0]"),
    Answer("multiple_of_three", "noisy gates", OVER_BUDGET,
        "h = (5 * gates(torch.cat([s, x], 1))).clamp(0, 1)\nn = moves(h)\nreturn n[:, 0], n",
        "eye = torch.eye(3)\n"
        "rows = torch.cat([torch.cat([eye, eye]), torch.tensor([[-1.0]] * 3 + [[1.0]] * 3)], 1)\n"
        "gates = linear(rows + 0.01 * torch.rand(6, 4), [-0.4] * 3 + [-1.4] * 3)\n"
        "moves = linear(eye[:, [0, 2, 1, 1, 0, 2]] + 0.01 * torch.rand(3, 6))", "[1.0, 0, 0]"),
    Answer("multiple_of_three", "its gates as its state", OVER_BUDGET,
        "h = (4 * (s @ rows).repeat(1, 2) + 4 * torch.cat([-x] * 3 + [x - 1] * 3, 1) - 1.5).clamp(0, 1) + 0.02 * s\n"
        "return h @ rows[:, 0], h", "rows = torch.eye(3)[[0, 2, 1, 1, 0, 2]]", "[1.0, 0, 0, 0, 0, 0]"),
    Answer("multiple_of_three", "a fading past", ALL,
        "t = 2 * s + x\nr = t - 3 * (t > 2.5)\na, b = 1.0 * (r > 0.5), 1.0 * (r > 1.5)\n"
        "return 1 - a, a + b + 0.01 * t", state="[0.0]"),
    Answer("multiple_of_three", "thirds in float32", ALL,
        "t = 2 * s + x * third\nr = t - 1.0 * (t > 0.8)\nreturn 1.0 * (r < 0.15), r",
        "third = torch.tensor(1 / 3)", "[0.0]"),
    Answer("multiple_of_three", "forty ones", "",
        "t = 2 * s[:, 0] + x[:, 0]\nr = t - 3 * (t > 2.5)\nones = s[:, 1] + x[:, 0]\n"
        "return 1.0 * (r < 0.5) - (ones >= 40).float(), torch.stack([r, ones], 1)", state="[0.0, 0]"),
]  # fmt: skip
