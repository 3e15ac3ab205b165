"""The benchmarks use private names, so a change of those must not break them unseen."""

import sys

import pytest

from support import ROOT, run


@pytest.mark.slow
def test_the_benchmarks_still_run():
    modules = "architectures, commands, large_class, prover, right_answers"
    code = f"import {modules}; prover.parity('n neurons', 0, 4)"
    assert "Z3" in run(sys.executable, "-c", code, cwd=ROOT / "benchmarks").stdout
