"""Mistakes that are particular to one riddle are tested by its near misses."""

import pytest

from support import IMPORTS, SOLVED, graded, indented, min_accuracy, min_answer, near_miss, result
from support.modules import refusal_of

RIGHT = """
    first, last = nn.Linear(2, 3, bias=False), nn.Linear(3, 1, bias=False)
    model = nn.Sequential(first, nn.ReLU(), last)
    W = torch.tensor([[1.0, 0.0], [-1.0, 0.0], [1.0, -1.0]])
    first.weight.data, last.weight.data = W, torch.tensor([[1.0, -1.0, -1.0]])
"""


def spoiled(line):
    return f"{IMPORTS}def build_min():{RIGHT}{indented(line, 4)}\n    return model\n"


def test_the_unspoiled_answer_passes():
    assert min_accuracy(spoiled("pass")).status == "passed"


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("first.weight.data = W.T", "is transposed"),
        ("last.weight.data = torch.ones(3, 1)", "is transposed"),
        ("first.weight.data = torch.ones(2)", "is 1-D"),
        ("first.weight = nn.Parameter(W.long())", "holds integers"),
        ("first.weight.data = W.long()", "holds integers"),
        ("first.weight.data = W.double()", "one float dtype"),
        ("first.weight = W", "nn.Parameter"),
        ("first.weight[0, 0] = 1", "torch.no_grad()"),
        ("first.weight.copy_(W)", "torch.no_grad()"),
        ("return model.load_state_dict(model.state_dict())", "result of load_state_dict"),
        ("return", "returned nothing"),
        ("return first", "shape (3, 3)"),
        ("with torch.no_grad(): last.weight.copy_(W)", "`last.weight` has the shape (1, 3)"),
        ("first.bias.data.zero_()", "bias=False"),
    ],
)
def test_a_mistake_that_leaves_no_network_is_named(line, words):
    assert words in refusal_of(spoiled(line)).message


@pytest.mark.parametrize(
    ("line", "words"),
    [
        (
            "model[2] = nn.Linear(3, 1); model[2].weight = last.weight",
            "line 8: the bias of this nn.Linear(3, 1) was never set",
        ),
        ("W[2] = 0", "Neuron h3 is dead"),
    ],
)
def test_the_mistake_is_named(line, words):
    check = min_accuracy(spoiled(line))
    assert check.status == "failed"
    assert words in check.message


def test_a_square_weight_the_wrong_way_round_is_found():
    source = min_answer(
        "self.f(x)[:, 0] - self.f(x)[:, 1].relu()",
        "Net.__init__ = made",
        """
        def made(self):
            nn.Module.__init__(self)
            self.f = nn.Linear(2, 2, bias=False)
            self.f.weight.data = torch.tensor([[1.0, 1.0], [0.0, -1.0]])
        """,
    )
    assert "square weight matrix is transposed" in min_accuracy(source).message


def test_a_trained_answer_is_not_scolded_for_random_weights():
    check = min_accuracy(spoiled("first.reset_parameters(); model(torch.ones(1, 2)).backward()"))
    assert check.status == "failed"
    assert "random" not in check.message


def test_the_smallest_failing_n_is_shown():
    source = SOLVED["is_even.py"].replace("Parity(n, start)", "Parity(min(n, 14), start)")
    check = result(
        graded({"is_even.py": source}, "is_even.generalization"), "is_even.generalization"
    )
    assert check.counterexample.arguments == {"n": 15, "start": 0}
    assert 2**14 < check.counterexample.input[0] < 2**15


def test_the_tight_budget_points_to_skip_connections():
    report = graded(
        {"is_even.py": near_miss("is_even", "classic")}, "is_even.accuracy", "is_even.tight_budget"
    )
    check = result(report, "is_even.tight_budget")
    assert "Skip connections are free, and your network uses none" in check.message
    assert (check.status, check.evidence) == ("failed", None)


def test_one_who_uses_skip_connections_is_not_told_to():
    doubled = min_answer("a - torch.relu(a - b) / 2 - torch.relu(a - b) / 2")
    message = result(graded({"min.py": doubled}, "min"), "min.tight_budget").message
    assert "it has 2 neurons" in message and "Skip" not in message


def test_float32_cancellation_gets_a_note_and_costs_nothing():
    report = graded({"min.py": min_answer("(a + 1e9) - torch.relu(a - b) - 1e9")}, "min")
    assert report.score == 30
    assert "float rounding loses digits" in " ".join(report.notes)


def test_the_rounding_trick_gets_a_note_and_earns_nothing():
    report = graded({"is_even.py": near_miss("is_even", "rounding_trick")}, "is_even")
    assert report.score == 0
    assert "only through float rounding" in " ".join(report.notes)


def test_a_layer_that_is_made_while_the_file_loads_is_seen_to_be_random():
    source = min_answer(builder="return MODEL", top="MODEL = nn.Linear(2, 1)")
    assert (
        "line 10: the weight and the bias of this nn.Linear(2, 1)" in min_accuracy(source).message
    )
