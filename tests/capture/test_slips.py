"""Each slip is told its own cause, at the student's own line."""

import re

import pytest

from relu_riddles.model.blueprint import Unit
from support import IMPORTS, PACK, graded, indented, min_accuracy, min_answer, result
from support.modules import refusal_of

LAYERS = "Net.one, Net.two = staticmethod(nn.Linear(1, 1)), staticmethod(nn.Linear(2, 1))"


@pytest.mark.parametrize(
    ("forward", "words"),
    [
        ("self.two(torch.cat([x[:, :1], x[:, 1:].relu()]))", "`cat` joins along the batch"),
        ("self.two(torch.cat([a, b], 0).relu())", "torch.stack([...], dim=1)"),
        ("self.two(torch.stack([a, b]))", "`stack` joins along the batch"),
        ("self.one(torch.cat([x[:, :1], x[:, 1:]]))", "Give it dim=1"),
        ("a - x.relu().sum()", "`sum` runs over the whole batch"),
        ("torch.sum(x.relu())", "Give it dim=1"),
        ("x.mean(dim=0)", "`mean` runs over the whole batch"),
        ("x[0] - torch.relu(x[0] - x[1])", "x[:, 0] is the first input"),
        ("x[0, :] * 2", "picks a row"),
        ("sum(x)", "x.sum(dim=1)"),
        ("x[1:] - x[:-1]", "picks rows"),
        ("self(x)", "calls `forward` again"),
        ("self.one(x)", "is given 2 numbers"),
        ("self.two(a)", "is given a 1-D tensor"),
        ("sum(x[:, i] for i in range(len(x)))", "x.shape[1] counts the inputs"),
        ("nn.Linear(2, 1)(x)", "makes a new layer, with random weights"),
        ("two(x)", "Write `self.two`"),
        ("F.relu(a)", "import torch.nn.functional as F"),
        ("torch.Relu(a)", "Did you mean `relu`?"),
        ("a[:, 1]", "`a` has the shape (3,)"),
        ("torch.linalg.solve(torch.eye(2), x.T)[0]", "is not supported here: it seems affine"),
        ("x.softmax(1)[:, 0]", "is not allowed here"),
        ("a ^ b", "2**k"),
        ("x[:, 2]", "Indices start at 0"),
        ("torch.sigmoid(self.two)", "you gave it a layer"),
        ("(a + b) // 2", "write `/`"),
        ("__import__('numpy').maximum(a, 0)", "torch.relu(z)"),
        ("float(a)", "z.float()"),
        ("a - self.two(x).relu()", "broadcasts them to (batch, batch)"),
        ("x[:, :1] + b", "broadcasts"),
        ("a - torch.max(a - b, 0)", "reads the 0 as a dimension"),
        ("a - torch.max(a - b, 0)[0]", "torch.relu(z)"),
        ("a + (b - a).min(0).values", "z.clamp(max=0)"),
        ("a - torch.maximum(a - b, 0)", "z.clamp(min=0)"),
        ("a - max(a - b, 0)", "Python's own `max`"),
        ("a - max(0, a - b)", "Python's own `max`"),
        ("a if a < b else b", "The comparison `<`"),
        ("min(a, b)", "Python's own `min`"),
        ("a - nn.ReLU(a - b)", "makes a new layer"),
        ("nn.ReLU(a - b)", "makes a new layer"),
        ("self.two(nn.LeakyReLU(x))", "nn.LeakyReLU()(z)"),
        ("nn.Sigmoid(a)", "torch.sigmoid(z)"),
        ("a.cuda()", "no GPU"),
        ("a.to('cuda')", "no GPU"),
        ("a.to('mps')", "no GPU"),
        ("(a.sigmoid() > 0.5).float()", "The grader rounds"),
        ("torch.where(a.sigmoid() >= 0.5, 1.0, 0.0)", "The grader rounds"),
        ("(a - (a - b).relu()).round()", "The grader rounds"),
        ("a.relu().long()", "The grader rounds"),
    ],
)
def test_a_slip_in_forward_is_named_at_its_line(forward, words):
    message = refusal_of(min_answer(forward, LAYERS)).message
    assert message.startswith("min.py, line 6: ") and words in message


@pytest.mark.parametrize(
    ("forward", "words", "untrue"),
    [
        ("torch.stack([a, b]).T", "has the shape (3, 2)", "joins along"),
        ("torch.stack([x[i] for i in range(len(x))])", "has the shape (3, 2)", "picks a row"),
        ("a - 2 * (a / 2).round()", "`round` is not allowed", "grader rounds"),
        ("torch.where(a < b, a, b)", "`<` (lt) is not allowed", "grader rounds"),
        ("(a < b) * a", "`<` (lt) is not allowed", "grader rounds"),
        ("x @ torch.ones(5, 1)", "shapes cannot be multiplied", "nn.Linear"),
        ("(a < 10).float()", "may add values", "Leave"),
        ("torch.max(a, b)", "compares two values", "Python's own"),
    ],
)
def test_a_slip_that_was_not_made_is_not_named(forward, words, untrue):
    message = refusal_of(min_answer(forward)).message
    assert words in message and untrue not in message


def test_unpacking_the_batch_is_named():
    source = min_answer().replace("a, b = x[:, 0], x[:, 1]", "a, b = x")
    assert "line 5: this takes the tensor apart by rows" in refusal_of(source).message


@pytest.mark.parametrize("parameters", ["self, x, y", "x"])
def test_the_parameters_of_forward_are_named(parameters):
    message = refusal_of(min_answer().replace("self, x", parameters)).message
    assert "line 4" in message and "`forward(self, x)`" in message and "x[:, 0]" in message


@pytest.mark.parametrize(
    ("riddle", "parameters"),
    [("min", "x"), ("min", "a, b"), ("less_than", "x"), ("less_than", "x, threshold=10")],
)
def test_a_builder_that_takes_the_input_is_named(riddle, parameters):
    source = f"{IMPORTS}def build_{riddle}({parameters}):\n    return torch.relu(10 - x)\n"
    message = graded({f"{riddle}.py": source}, f"{riddle}.accuracy").checks[0].message
    assert f"line 3: your builder takes `{parameters[0]}`" in message


@pytest.mark.parametrize(
    "bias", ["layer.bias.data.fill_(%s)", "layer.bias.data = torch.tensor([%s]).float()"]
)
def test_a_bias_that_float32_lost_is_not_called_off_by_one(bias):
    body = f"""
        layer = nn.Linear(1, 1)
        layer.weight.data.fill_(-2.0**20)
        {bias % "2.0**20 * (threshold - 1) + 5"}
        return nn.Sequential(layer, nn.Sigmoid())
    """
    source = f"{IMPORTS}def build_less_than(threshold=10):\n{indented(body, 4)}"
    report = graded({"less_than.py": source}, "less_than", hidden=False)
    message = result(report, "less_than.generalization").message
    assert (
        "float32 cannot hold the bias of neuron h1: 1047527429 is stored as 1047527424" in message
    )
    assert "off by one" not in message


def library_message(riddle, source, check):
    pack = PACK.choose([riddle])
    return result(
        graded({f"{riddle}.py": IMPORTS + source}, pack=pack), f"{riddle}.{check}"
    ).message


def test_a_wrong_output_under_a_budget_gets_no_advice_on_size():
    source = """
class Net(nn.Module):
    def forward(self, x):
        return ((x[:, 1:] >= x[:, :-1]).float().sum(dim=1) > 2.5).float()
def build_is_sorted(k=4):
    return Net()
"""
    message = library_message("is_sorted", source, "budget")
    assert "right with k = 4" in message and "follow from the others" not in message


def test_a_cell_that_takes_its_state_first_is_told_so():
    source = """
class Cell(nn.Module):
    initial_state = torch.zeros(3)
    def forward(self, state, x):
        return state[:, 2], x
def build_multiple_of_three():
    return Cell()
"""
    assert "takes the state first" in library_message("multiple_of_three", source, "accuracy")


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("def forward", "def foward", "line 4: nothing calls the method `foward`"),
        (
            "x):\n",
            "x):\n        self.w\n    def _init_(self):\n",
            "line 6: nothing calls the method",
        ),
        ("x):\n", "x):\n        return x\n    def __init__(self):\n        return\n", "line 6: "),
        ("    pass", "    from relu_riddles import solve", "from 'relu_riddles'. "),
    ],
)
def test_a_slip_outside_of_forward_is_named_at_its_line(old, new, words):
    assert words in refusal_of(min_answer().replace(old, new)).message


def test_a_default_device_is_blamed_on_the_line_that_sets_it():
    source = min_answer(builder="nn.Linear(1, 1)", top="torch.set_default_device('cuda')")
    assert min_accuracy(source).message.startswith("min.py, line 10: torch.set_default_device")


@pytest.mark.parametrize("forward", ["a.sigmoid().sigmoid()", "max(a, 0)", "torch.maximum(a, 0)"])
def test_advice_stays_within_the_units(forward):
    message = refusal_of(min_answer(forward), units=(Unit.SIGMOID,)).message
    assert "end in one torch.sigmoid" in message
    assert not re.search("relu|clamp", message, re.IGNORECASE)
