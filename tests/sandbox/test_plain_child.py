"""The child that macOS and Windows get: a fresh interpreter, timed by the clock."""

import re
from contextlib import closing

import pytest

from relu_riddles.grading.config import GradingConfig
from relu_riddles.model.settings import Limits, Settings
from relu_riddles.sandbox.host import children
from relu_riddles.sandbox.host.launcher import PlainLauncher
from relu_riddles.student.self_check import self_check
from relu_riddles.submission.files import Submission
from support import PACK, encoded, min_answer
from support.misbehaviour import MISBEHAVING

pytestmark = pytest.mark.slow


def checked(monkeypatch, code):
    plain = PlainLauncher()
    monkeypatch.setattr(children, "shared_launcher", lambda: plain)
    settings = Settings(limits=Limits(call_seconds=1, memory_mib=100))
    config = GradingConfig(PACK, settings, confinement=None, only=("min.accuracy",))
    with closing(plain):  # or the interpreter that it starts ahead would go on loading torch
        report = self_check(Submission(encoded({"min.py": min_answer(builder=code)})), config)
    return report.checks[0]


@pytest.mark.parametrize("name", ["endless loop", "sleep", "segfault"])
def test_misbehaviour_gets_the_same_message_as_in_a_fork(monkeypatch, name):
    code, cause = MISBEHAVING[name]
    assert re.fullmatch(rf"{cause}\.", checked(monkeypatch, code).finding.cause)


def test_memory_is_limited_too(monkeypatch):
    code = "import time; held = b'x' * 3 * 10**8; time.sleep(9)"
    assert "memory limit of 100 MiB" in checked(monkeypatch, code).message
