"""The same riddles as an ordinary nbgrader assignment: hidden test cells that sample outputs."""

import json

from relu_riddles.catalogue.pack import bundled_pack
from relu_riddles.packs import cells

_HELPERS = """
import torch
from torch import nn

def out(model, *columns):
    with torch.no_grad():
        return model(torch.stack(columns, dim=1).float()).flatten()

def neurons(model, inputs):
    sizes = []
    for layer in model.modules():
        if isinstance(layer, (nn.ReLU, nn.Sigmoid)):
            layer.register_forward_hook(lambda _, __, y: sizes.append(y.numel()))
    model(torch.zeros(1, inputs))
    return sum(sizes)

def step(threshold, x):
    return torch.equal(out(build_less_than(threshold), x).round().bool(), x < threshold)

def smaller(a, b, allowed):
    return bool(((out(build_min(), a, b) - torch.minimum(a, b)).abs() < allowed).all())

def parity(n, start=0):
    x = start + torch.randint(2**n, (1000,))
    return torch.equal(out(build_is_even(n, start), x).round(), x.float() % 2)

NEAR, GRID = torch.arange(-20, 40), torch.cartesian_prod(*[torch.arange(-50, 50)] * 2).T
"""
_TESTS = {
    "less_than.accuracy": "step(10, NEAR)",
    "less_than.budget": "step(10, NEAR) and neurons(build_less_than(), 1) <= 1",
    "less_than.generalization": "all(step(t, torch.arange(-2000, 2000)) for t in (-999, 0, 7))",
    "less_than.sharpness": "torch.allclose(out(build_less_than(), torch.tensor([9.5, 10])), "
    "torch.tensor([1.0, 0]), atol=0.01)",
    "min.accuracy": "smaller(*GRID, 0.5)",
    "min.budget": "smaller(*GRID, 0.5) and neurons(build_min(), 2) <= 2",
    "min.tight_budget": "smaller(*GRID, 0.5) and neurons(build_min(), 2) <= 1",
    "min.generalization": "smaller(*(1000 * torch.randn(2, 1000)), 0.1)",
    "is_even.accuracy": "parity(4)",
    "is_even.budget": "all(parity(n) and neurons(build_is_even(n), 1) <= 2*n+3 for n in (2, 12))",
    "is_even.tight_budget": "all(parity(n) and neurons(build_is_even(n), 1) <= n for n in (2, 12))",
    "is_even.generalization": "all(map(parity, (2, 9, 17, 24)))",
    "is_even.window": "parity(3, -5) and parity(8, 1000)",
}


def source_notebook() -> str:
    content = [cells.code("helpers", _HELPERS)]
    for riddle in bundled_pack().riddles:
        content.append(cells.answer(riddle.id, "pass"))
        for check in riddle.checks:
            name = riddle.check_id(check)
            test = f"### BEGIN HIDDEN TESTS\nassert {_TESTS[name]}\n### END HIDDEN TESTS"
            content.append(cells.graded(name, test, check.points))
    return json.dumps(cells.notebook(content))
