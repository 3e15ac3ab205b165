"""A class of model-written answers in which no two students share a file or a circuit."""

import json
from typing import NamedTuple

_IMPORTS = "import torch\nfrom torch import nn\n"

_LESS_THAN = """
def build_less_than(threshold=10):
    layer = nn.Linear(1, 1)
    with torch.no_grad():
        layer.weight.fill_(-{slope})
        layer.bias.fill_({slope} * (threshold + {shift}))
    return nn.Sequential(layer, nn.Sigmoid())
"""
_MIN = """
class Min(nn.Module):
    def __init__(self):
        super().__init__()
        self.relu = nn.ReLU()

    def forward(self, x):
        a, b = x[:, 0], x[:, 1]
        return {formula}

def build_min():
    return Min()
"""
_FOLDS = """
class Folds(nn.Module):
    def __init__(self, n, start):
        super().__init__()
        self.n, self.start, self.relu = n, start, nn.ReLU()

    def forward(self, x):
        s = x - self.start
        for k in reversed(range(self.n)):
            s = s - 2 * self.relu(s - 2**k)
        return {gain} * (s if self.start % 2 == {parity} else 1 - s)

def build_is_even(n=4, start=0):
    return Folds(n, start)
"""
_STACK = """
def linear(weight, bias):
    layer = nn.Linear(len(weight[0]), len(weight))
    layer.weight.data, layer.bias.data = torch.tensor(weight), torch.tensor(bias)
    return layer

def build_is_even(n=4, start=0):
    layers, width = [], 1
    for crease in [2.0**k for k in reversed(range(n))] + [1.0]:
        layers += [linear([[1.0] * width, [-1.0] * width], [-crease, crease]), nn.ReLU()]
        width = 2
    return nn.Sequential(*layers, linear([[{gain}, {gain}]], [0.0]), nn.ReLU())
"""


class Student(NamedTuple):
    id: str
    sources: dict[str, str]
    score: int


def student(number: int) -> Student:
    """Right, classic and wrong by turns."""
    slope, gain = 64 + number / 64, 1 + number / 2**16
    up, down = (f"self.relu({gain} * ({d})) / {gain}" for d in ("a - b", "b - a"))
    shift, formula, parity, score = [
        (-0.25, f"a - {up}", _FOLDS.format(gain=gain, parity=0), 100),
        (0, f"(a + b - {up} - {down}) / 2", _STACK.format(gain=gain), 75),
        (0.5, f"a + {down}", _FOLDS.format(gain=gain, parity=1), 0),
    ][number % 3]
    sources = {
        "less_than": _LESS_THAN.format(slope=slope, shift=shift),
        "min": _MIN.format(formula=formula),
        "is_even": parity,
    }
    return Student(f"sample-{number:04}", {k: _IMPORTS + s for k, s in sources.items()}, score)


def in_notebook(template: str, sources: dict[str, str]) -> str:
    notebook = json.loads(template)
    for cell in notebook["cells"]:
        name = cell["metadata"].get("nbgrader", {}).get("grade_id", "").removesuffix("_answer")
        cell["source"] = sources.get(name, cell["source"])
    return json.dumps(notebook, indent=1)


def untidy(files: dict[str, str], turn: int) -> dict[str, str]:
    """The same answers with the same score, as people also save them."""
    before, after = [
        ("import seaborn as sns\n", ""),
        ("", "print(build_min()(torch.tensor([3.0, 4.0])))\n"),
        ("get_ipython().run_line_magic('matplotlib', 'inline')\n", ""),
        ("", "torch.set_printoptions(precision=2)\n"),
    ][turn % 4]
    return files | {"min.py": (before + files["min.py"] + after).replace("\n", "\r\n")}
