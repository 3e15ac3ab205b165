"""On a version of torch that has not been tried, capture tests itself."""

import pytest
import torch

from relu_riddles.capture import operations, self_test
from support import SOLVED, run, write

CHANGED_TORCH = """
import torch
torch.__version__ = torch.torch_version.TorchVersion("9.1.0")
torch.Tensor.abs = torch.Tensor.neg
"""


@pytest.fixture
def untried(monkeypatch):
    monkeypatch.setattr(torch, "__version__", "9.1.0")


def test_a_version_that_works_is_accepted(untried):
    assert self_test.trouble_with_torch() == ""


def test_a_misread_operation_is_noticed(untried, monkeypatch):
    monkeypatch.setitem(operations.RULES, "relu", operations.RULES["abs"])
    assert "torch 9.1.0: it fails on a linear layer" in self_test.trouble_with_torch()


@pytest.mark.slow
def test_a_version_that_fails_gives_a_graders_error_and_no_score(tmp_path):
    # A folder with a dist-info counts as a library, so the children import from it too.
    site = write(tmp_path / "site", {"sitecustomize.py": CHANGED_TORCH, "a.dist-info/a": ""})
    work = write(tmp_path / "work", SOLVED)
    done = run("riddles", "check", work, env={"PYTHONPATH": str(site)}, status=3)
    assert "cannot read networks with torch 9.1.0" in done.stderr and not done.stdout
