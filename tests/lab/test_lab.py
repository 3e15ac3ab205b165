"""Formulas and training."""

import json

import numpy as np
import pytest
import torch

from relu_riddles.cli.workbench import train
from relu_riddles.lab.formula import read_back
from relu_riddles.lab.model import Perceptron
from relu_riddles.lab.stuck import why_stuck
from support import CLASSIC, PACK, run, write
from support.circuits import Wiring, folded, one_relu_folds


@pytest.mark.slow
def test_the_classic_threshold_reads_back(tmp_path):
    said = run("riddles", "explain", "less_than", write(tmp_path, CLASSIC)).stdout
    assert "sigmoid(100·(10 − x))" in said
    assert "approximate" not in said


def test_trained_weights_read_back_in_simple_numbers():
    w = Wiring(2)
    a, b = w.inputs
    w.relu(a - 1000)
    head = 0.9996 * a + 0.0002 * b - 1.41 * w.relu(0.71 * a - 0.7098 * b + 0.001) + 0.003
    formula = read_back(w.circuit(head), PACK.riddle("min"))
    assert formula.short == "output = a − relu(a − b)"
    assert [line.split()[0] for line in formula.lines] == ["h1", "h2", "output"]
    assert "1 dead neuron" in str(formula) and "approximate" in str(formula)


def test_a_deep_network_gets_a_line_for_each_neuron():
    assert read_back(folded(one_relu_folds, 2), PACK.riddle("is_even")).lines == [
        "h1 = relu(x − 2)",
        "h2 = relu(x − 2·h1 − 1)",
        "output = x − 2·h1 − 2·h2",
    ]


def test_a_stuck_network_has_its_dead_and_its_straight_neurons_named():
    w, examples = Wiring(1), np.arange(4.0)[:, None]
    (x,) = w.inputs
    first = w.relu(x - 2) + w.relu(x + 1) + w.relu(-x)
    assert why_stuck(w.circuit(first), examples) == (
        "1 of 3 ReLUs switch on and off among the examples. Dead, and so without a gradient: h3. "
        "Always on, and so just a straight line: h2."
    )
    assert "layer 2 is dead (h4)" in why_stuck(w.circuit(w.relu(-first)), examples)


def trained(capsys, riddle, *flags):
    """In this process, as torch's optimizers take seconds to load."""
    train([riddle, "--json", *map(str, flags)], standalone_mode=False)
    said = capsys.readouterr()
    return json.loads(said.out), said.err


@pytest.mark.slow
def test_the_trained_sigmoid_steepens_about_the_middle(capsys, tmp_path):
    experiment, warned = trained(
        capsys, "less_than", "--steps", 3000, "--html", tmp_path / "page.html"
    )
    history = experiment["runs"][0]["history"]
    assert history[5]["slope"] < history[40]["slope"] < history[-1]["slope"]
    assert history[-1]["centre"] == pytest.approx(9.5, abs=0.1)
    assert history[-1]["loss"] > 0
    assert "Spoiler" in warned
    assert (tmp_path / "page.html").read_text().count("<img") == 4


@pytest.mark.slow
def test_some_seed_rediscovers_min_with_one_neuron(capsys):
    formulas = [run["formula"] for run in trained(capsys, "min", "--seeds", 1)[0]["runs"]]
    assert ["output = a − relu(a − b)"] in formulas or ["output = b − relu(b − a)"] in formulas


@pytest.mark.slow
def test_training_on_parity_is_stuck_although_zero_loss_exists(capsys):
    experiment, warned = trained(capsys, "is_even", "--seeds", 2, "--steps", 300)
    assert experiment["flat_loss"] == 0.25 and "Spoiler" not in warned
    assert [run["loss"] > 0.15 for run in experiment["runs"]] == [True, True]
    assert all(run["why_stuck"] for run in experiment["runs"])

    plan = PACK.riddle("is_even").training
    model = Perceptron(1, plan.hidden, plan.skips, plan.sigmoid)
    for layer, crease in zip(model.hidden, [8, 4, 2, 1, 1], strict=True):
        layer.weight.data = torch.tensor([[1.0], [-1.0]]).expand_as(layer.weight)
        layer.bias.data = torch.tensor([-1.0, 1.0]) * crease
    model.output.weight.data, model.output.bias.data = torch.ones(1, 2), torch.zeros(1)
    x = torch.arange(16.0)
    assert torch.equal(model(x[:, None]), x % 2)
