"""The test for a check that a riddle declares: all of the self-check, and any hidden check that
has no test of its own under solutions/."""

import pytest

from relu_riddles.grading.network import Networks
from relu_riddles.grading.plugin import BENCH
from relu_riddles.grading.rules import Draw, declared_checks
from relu_riddles.riddle import Check


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    checks = declared_checks(metafunc.config.stash[BENCH].rules.pack.riddles)
    marked = [
        pytest.param(name, marks=pytest.mark.check(name, points=check.points))
        for name, check in checks.items()
    ]
    metafunc.parametrize("name", marked)


def test_declared(name: str, network: Networks, rule: Check, draw: Draw | None) -> None:
    for arguments in [*rule.examples, *(draw.instances(rule) if draw else [])]:
        network(**arguments).assert_passes(rule)
