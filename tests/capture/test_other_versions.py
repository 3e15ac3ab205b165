"""On a version of torch that has not been tried, capture tests itself."""

import warnings

import pytest
import torch

from relu_riddles.capture import operations, self_test
from relu_riddles.sandbox.child.serving import warm_up
from support import SOLVED, run, write


@pytest.fixture
def untried(monkeypatch):
    monkeypatch.setattr(torch, "__version__", "9.1.0")


def test_a_version_that_works_is_accepted(untried):
    assert self_test.trouble_with_torch() == ""


def test_a_misread_operation_is_noticed(untried, monkeypatch):
    monkeypatch.setitem(operations.RULES, "relu", operations.RULES["abs"])
    assert "torch 9.1.0: it fails on a linear layer" in self_test.trouble_with_torch()


def test_a_version_that_fails_gives_a_graders_error_and_no_score(untried, monkeypatch, tmp_path):
    monkeypatch.setattr(torch.Tensor, "abs", torch.Tensor.neg)
    with warnings.catch_warnings(), pytest.raises(SystemExit) as ending:
        warm_up()
    # A child that ends with those words, without the wait for torch. A dist-info makes a library.
    files = {"torch.py": f"raise SystemExit({ending.value.code!r})", "a.dist-info/a": ""}
    site, work = write(tmp_path / "site", files), write(tmp_path / "work", SOLVED)
    done = run("riddles", "check", work, env={"PYTHONPATH": str(site)}, status=3, fresh=True)
    assert "cannot read networks with torch 9.1.0" in done.stderr and not done.stdout
