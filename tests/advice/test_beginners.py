"""Model-written wrong answers in a beginner's style. Each message must lead to its fix."""

import pytest
import torch

from support import IMPORTS, PACK, graded, indented

SIGNATURES = {
    "less_than": "threshold=10",
    "is_even": "n=4, start=0",
    "distance": "centre=3",
    "bump": "centre=0, width=2",
    "square": "m=3",
    **dict.fromkeys(["max_of_many", "is_sorted", "parity_of_bits"], "k=4"),
}
FOLDS = "x = x - start\nfor k in reversed(range(n)):\n    x = x - 2 * (x - 2**k).relu()\n"
CARRY = "s = x[:, :1] + x[:, 1:] + state\ncarry = (s >= 2).float()\n"


def report_on(riddle, forward, setup="pass", check="accuracy", states=1):
    """The body of `forward` starts on line 7, if `setup` has one line."""
    is_cell = riddle in ("add_bits", "multiple_of_three")
    source = (
        f"{IMPORTS}def build_{riddle}({SIGNATURES.get(riddle, '')}):\n{indented(setup, 4)}\n"
        f"    class Net(nn.Module):\n        def forward(self, x{', state' * is_cell}):\n"
        f"{indented(forward, 12)}\n        initial_state = torch.zeros({states})\n"
        "    return Net()\n"
    )
    files, pack = {f"{riddle}.py": source}, PACK.choose([riddle])
    return graded(files, f"{riddle}.{check}", pack=pack, hidden=False)


def told(*answer, **options):
    return report_on(*answer, **options).checks[-1].message


@pytest.mark.parametrize(
    ("riddle", "forward", "words"),
    [
        ("min", "a, b = x.T\nreturn a - (b - a).relu()", "line 8: look at the order of the two"),
        ("min", "a, b = x.T\nprint(a.max().item())\nreturn a + b - (a - b).abs() / 2", "brackets"),
        (
            "min",
            "d = x[:, 0] - x[:, 1]\nd.relu()\nreturn x[:, 0] - d",
            "line 8: look at `d.relu()`",
        ),
        ("is_even", FOLDS + "    return x", "the indentation of `return x`"),
        ("is_even", FOLDS.replace("2**k", "(2 ^ k)") + "return x", "line 9: look at the `^`"),
        ("bump", "return (width - (x - centre).abs()).relu()", "lacks a factor"),
        (
            "zigzag",
            "y = x\nfor i in (1, 2, 3):\n    y += 2 * (-1) ** i * (x - i).relu()\nreturn y",
            "`y = x`, which makes no copy",
        ),
        (
            "sort_two",
            "a, b = x.T\na = a - (a - b).relu()\nb = b + (a - b).relu()\n"
            "return torch.stack([a, b], 1)",
            "changes a value that the next line still needs",
        ),
        (
            "max_of_many",
            "m = x[:, 0]\nwhile x.shape[1] > 1:\n    x = x[:, 1:]\n"
            "    m = m - (x[:, 0] - m).relu()\nreturn m",
            "line 10: look at the `-`",
        ),
        (
            "parity_of_bits",  # with k = 4 alone, another sign would do too
            "y = 0\nfor j in range(k):\n    y = y + (-1**j) * (x.sum(1) > j).float()\nreturn y",
            "the `**` comes first",
        ),
        (
            "multiple_of_three",
            "v = 2 * state + x\nr = v - 3 * (v >= 3).float()\nreturn state < 0.5, r",
            "line 9: look at whether you mean `state`",
        ),
        ("add_bits", CARRY + "return carry, s - 2 * carry", "the new state are swapped"),
        (
            "add_bits",
            CARRY + "return s - 2 * carry, x @ torch.ones(2) > 1",
            "cannot tell the two apart",
        ),
        ("multiple_of_three", "return x < 0.5, state + x", "does not depend on `state`"),
        ("is_sorted", "return (x.diff() >= 0).float().mean(1)", "needs one more neuron"),
        ("is_sorted", "return (x.roll(-1, 1) < x).sum(1) < 1", "h4 = step(x4 − x1 > 0) = 1"),
        ("min", "return -x.diff().abs() / 2", "The error is a straight line"),
        ("min", "return x.mean(1)", "has no neuron"),
        (
            "zigzag",
            "return (x - torch.arange(4)).relu() @ torch.tensor([1.0, -1, 1, -1])",
            "gives to h2, h3, h4. Neurons that are on together add up",
        ),
        (
            "sort_two",
            "s, d = x.sum(1), x.diff()[:, 0].abs()\nreturn torch.stack([s - d, s + d], 1)",
            "multiply your output by 1/2",
        ),
    ],
)
def test_the_message_leads_to_the_fix(riddle, forward, words):
    assert words in told(riddle, forward)


@pytest.mark.parametrize(
    ("riddle", "forward", "words"),
    [
        (
            "sort_two",
            "s, d = x.mean(1), x.diff()[:, 0].abs()\nreturn torch.stack([s - d, s + 3 * d], 1)",
            "Look at the weight that it gives to h1.",
        ),
        (
            "parity_of_bits",
            "return sum((x.sum(1) > j).float() for j in range(k))",
            "Look at the weight that it gives to h2, h4.",
        ),
        (
            "square",
            "return sum((i / 2**m) ** 2 * (x - i / 2**m).relu() for i in range(2**m))",
            "Your neurons are enough",
        ),
        (
            "zigzag",
            "return x - 2 * (x - 1).relu() + 2 * (x - 2).relu()",
            "Between (x = 2) and (x = 4) the target bends, but your network is straight",
        ),
        (
            "zigzag",
            "return x - 2 * (x + 1).relu() + 2 * (x + 2).relu() - 2 * (x + 3).relu()",
            "where its sum is 0: h1 at x = -1, h2 at x = -2, h3 at x = -3.",
        ),
        (
            "in_triangle",
            "return (x >= 0).sum(1) + (x.sum(1) <= 4) >= 3",
            "Between (x = 0, y = 3) and (x = 0, y = 4) the target changes",
        ),
        (
            "in_triangle",
            "return (x >= 0).sum(1) + (3 * x[:, 0] + 4 * x[:, 1] <= 12) > 0",
            "Only the bias of your last neuron, h4, is off",
        ),
        ("less_than", "return (threshold - x).relu()", "It needs another activation"),
        ("is_sorted", "return (x.diff() < 0).sum(1)", "below 0.5 just where the label is 1"),
        ("add_bits", CARRY + "return (s >= 1).float() - carry, carry", "how you make the output"),
        (
            "multiple_of_three",
            "v = 2 * state + x\nreturn (v <= 0).float() + (v >= 3).float() - (v > 3).float(), v",
            "Make it come back to the same few. On the failing input",
        ),
        (
            "multiple_of_three",
            "v = 2 * state + x\nr = v - 3 * (v - 2).relu()\nreturn r < 0.5, r",
            "your state goes 0 → 1 → 2 → -2.",
        ),
    ],
)
def test_a_misunderstanding_is_traced_to_its_part_of_the_network(riddle, forward, words):
    assert words in told(riddle, forward)


@pytest.mark.parametrize(
    ("riddle", "forward", "check"),
    [
        # With a skip, other weights would do, but the fault is that steps are missing.
        ("parity_of_bits", "return sum((x.sum(1) > j).float() for j in (0, 2))", "accuracy"),
        # Two pieces are enough for m = 1, and for no larger m.
        ("square", "return 5 * m * (x - 0.5).relu() + 7 * x", "generalization"),
    ],
)
def test_too_few_neurons_are_not_called_enough(riddle, forward, check):
    message = told(riddle, forward, check=check)
    assert "expected" in message and "are enough" not in message and "are right" not in message


def test_a_state_that_decays_is_not_blamed_for_a_wrong_output():
    forward = "s = state / 2 + x.sum(1, True)\nreturn (s >= 1).float() + (s >= 1.5).float(), s"
    assert "come back" not in told("add_bits", forward)


def test_a_counter_in_the_state_is_not_blamed_for_a_wrong_output():
    forward = (
        "s = x.sum(1) + state[:, 0]\ncarry = (s >= 2).float()\n"
        "return (s >= 1).float() - carry, torch.stack([carry, state[:, 1] + 1], 1)"
    )
    assert "come back" not in told("add_bits", forward, states=2)


def test_an_edit_that_only_adds_neurons_does_not_hide_the_slip():
    forward = "return (x + 2 * (x - knots[1:-1]).relu().sum(1, keepdim=True)) * knots[1]"
    message = told("square", forward, "knots = torch.linspace(0, m, 2**m + 1)")
    assert "line 4: look at whether you mean `m` in `torch.linspace" in message


def test_layers_in_the_wrong_order_are_found():
    setup = (
        "one, two = nn.Linear(2, 3, bias=False), nn.Linear(3, 1, bias=False)\n"
        "one.weight.data = torch.tensor([[1.0, 0], [-1, 0], [1, -1]])\n"
        "two.weight.data = torch.tensor([[1.0, -1, -1]])\n"
        "return nn.Sequential(one, two, nn.ReLU())"
    )
    assert "line 7: look at the order of the arguments" in told("min", "pass", setup)


def test_an_error_for_other_arguments_points_to_the_argument():
    forward = "m = x[:, 0]\nfor i in (1, 2, 3):\n    m = m + (x[:, i] - m).relu()\nreturn m"
    message = told("max_of_many", forward, check="generalization")
    assert "IndexError" in message and "should follow `k`" in message


def test_an_error_gets_the_place_of_its_cause():
    forward = "half = x.shape[1] / 2\na, b = x[:, :half], x[:, half:]\nreturn a - (a - b).relu()"
    message = told("min", forward)
    assert message.startswith("min.py, line 8: TypeError") and "line 7: look at the `/`" in message


def test_code_that_can_write_a_file_is_never_run_with_an_edit():
    forward = "a, b = x.T\nreturn a - (b - a).relu()"
    assert "small change" not in told("min", forward, "torch.save(torch.ones(1), 'weights.pt')")


def test_labels_are_called_inverted_only_if_a_flip_mends_them():
    assert "labels are inverted" in told("is_even", FOLDS + "return 1 - x")
    only_for_2 = FOLDS + "return 1 - x if n == 2 else x + 7 * (x - 0.5).abs()"
    message = told("is_even", only_for_2, check="generalization")
    assert message.startswith("With n = 2") and "inverted" not in message


def test_an_argument_that_is_used_is_not_called_ignored():
    forward = (
        FOLDS.replace("x - start", "x - start + start % 2").replace("(n)", "(n - 1)") + "return x"
    )
    message = told("is_even", forward, check="window")
    assert "start = 1" in message and "ignore" not in message


def test_an_even_start_is_not_told_of_odd_ones():
    message = told("is_even", FOLDS + "return 1 - x", check="window")
    assert "odd number" not in message and "start = -1000000" in message


@pytest.mark.parametrize(("slope", "words"), [(2**40, "idea is right"), (2**20, "Another fault")])
def test_an_offset_that_float32_has_lost_is_named(slope, words):
    setup = f"edge = torch.tensor(threshold - 2**-30 * {1 + (slope == 2**20) * 8})"
    forward = f"return ({slope} * (edge - x)).sigmoid()"
    message = told("less_than", forward, setup, check="sharpness")
    assert "float32 cannot hold the bias of neuron h1" in message and words in message


def test_a_tie_that_float32_breaks_gets_a_note():
    slant = "x[:, 0] * (3 / 70) + x[:, 1] * (4 / 70) <= 12 / 70"
    report = report_on("in_triangle", f"return (x >= 0).sum(1) + ({slant}) > 2.5")
    assert report.score == 5 and "in float32, torch computes 0, not 1" in report.notes[0]


def test_a_state_that_overflows_in_floats_costs_nothing():
    forward = (
        "s = x.sum(1) + state[:, 0]\ncarry = (s >= 2).float()\n"
        "return s - 2 * carry, torch.stack([carry, 1e30 * state[:, 1] + 1], 1)"
    )
    assert report_on("add_bits", forward, states=2).score == 5


def test_a_cell_that_drifts_in_float32_gets_a_note_with_a_sequence():
    forward = "v = 2 * state + x / 3\nr = v - (v > 0.9).float()\nreturn r < 0.1, r"
    report = report_on("multiple_of_three", forward)
    (note,) = report.notes
    assert report.score == 5 and "in float32, torch computes" in note

    state, wanted = torch.zeros(1), 0
    for bit in map(int, note.partition("bit = ")[2].partition(":")[0].split(", ")):
        state, wanted = 2 * state + state.new_tensor(bit) / 3, (2 * wanted + bit) % 3
        state -= (state > 0.9).float()
    assert bool(state < 0.1) != (wanted == 0)


@pytest.mark.parametrize(
    ("forward", "words"),
    [
        ("x = x.squeeze()\nreturn x[:, 0] - (x[:, 0] - x[:, 1]).relu()", "fails: min.py, line 8"),
        ("a, b = x.T\nreturn a - (a - b).relu() + 500 * (len(x) == 1)", "In a larger batch"),
        ("a, b = x.T\nreturn (a - (a - b).relu()).squeeze()", None),
    ],
)
def test_trouble_on_a_batch_of_one_row_gets_a_note_and_costs_nothing(forward, words):
    report = report_on("min", forward)
    assert report.score == 10
    assert [words in note for note in report.notes] == [True] * bool(words)
