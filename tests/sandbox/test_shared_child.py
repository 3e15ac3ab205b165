"""A student's riddles share a child, and each scores as it would alone."""

import ast

import pytest

from relu_riddles.sandbox.child.tameness import is_tame
from relu_riddles.sandbox.host.launcher import shared_launcher
from support import CLASSIC, IMPORTS, SOLVED, graded, min_answer, near_miss, notebook

# Right, unless something that another riddle did has stayed behind.
FRAGILE = (
    SOLVED["is_even.py"]
    + """
import math, os, sys, threading
import numpy as np
original = build_is_even
def build_is_even(n=4, start=0):
    assert torch.get_default_dtype() == torch.float32 and torch.is_grad_enabled()
    assert torch.relu(torch.tensor(-1.0)) == 0 and math.pi > 3 and np.geterr()["over"] == "warn"
    assert nn.Linear.__name__ == "Linear" and not hasattr(nn.Linear, "mark")
    assert threading.active_count() == 1 and not os.path.exists("note") and "min" not in sys.modules
    assert len(sys.path) == len(set(sys.path)) + 1
    return original(n, start)
"""
)
# It looks as if it might open files, as FRAGILE does. Only such answers get the same files.
BESIDE_IT = "Net.file = None"
WILD = [
    "torch.set_default_dtype(torch.float64)",
    "torch.set_grad_enabled(False)",
    "from torch import set_default_dtype as d; d(torch.float64)",
    "torch.relu = abs",
    "t = torch; t.relu = abs",
    "for m in [nn.Linear]: m.mark = 1",
    "setattr(nn.Linear, 'mark', 1)",
    "type(nn.Linear(1, 1)).mark = 1",
    "nn.Linear(1, 1).__class__.mark = 1",
    "import math; math.pi = 3",
    "import numpy as np; np.seterr(over='raise')",
    "import numpy as np; np.zeros(1).tofile('note')",
    "open('note', 'w').close()",
    "torch.save(1, 'note')",
    "torch.no_grad().__enter__()",
    "def held():\n    with torch.no_grad(): yield\nkept = held(); next(kept)",
    "import threading, time; threading.Thread(target=time.sleep, args=[9]).start()",
    "from torch import *",
]


@pytest.fixture
def spawned(monkeypatch):
    """The process ids of the real children that are started."""
    launcher, pids = shared_launcher(), []
    spawn = launcher.spawn

    def counting():
        pid, channel = spawn()
        pids.append(pid)
        return pid, channel

    monkeypatch.setattr(launcher, "spawn", counting)
    return pids


@pytest.mark.parametrize("files", [SOLVED, CLASSIC, {"riddles.ipynb": notebook(*SOLVED.values())}])
def test_usual_answers_take_one_child_for_each_submission(spawned, files):
    assert graded(files).score == graded(files).score >= 75
    assert len(set(spawned)) == 2


@pytest.mark.parametrize("code", WILD)
def test_what_one_riddle_changes_does_not_reach_the_next(code):
    assert not is_tame(ast.parse(IMPORTS + code).body)
    files = {"min.py": min_answer(top=f"{BESIDE_IT}\n{code}"), "is_even.py": FRAGILE}
    assert graded(files, "min.accuracy", "is_even.accuracy").checks[1].status == "passed"


@pytest.mark.parametrize(
    ("code", "children"),
    [
        ("pass", 1),
        ("raise ValueError", 1),
        ("while True: pass", 2),
        ("Net.held = torch.ones(10**7)", 2),
        ("torch.ones(10**10)", 2),
    ],
)
def test_a_child_that_met_a_limit_or_holds_memory_is_replaced(spawned, code, children):
    files = {"min.py": min_answer(builder=code, top=BESIDE_IT), "is_even.py": FRAGILE}
    report = graded(files, "min.accuracy", "is_even.accuracy", call_seconds=1)
    assert (report.checks[1].status, len(spawned)) == ("passed", children)


def test_prints_and_training_stay_with_their_own_riddle():
    trains = "\nprint('first'); nn.Linear(1, 1)(torch.ones(1)).backward()\n"
    unset = min_answer(builder="return nn.Linear(2, 1)")
    files = {"less_than.py": near_miss("less_than", "off_by_one") + trains, "min.py": unset}
    together = graded(files, "less_than", "min")
    assert together.attempts["min"].printed == ""
    assert together.checks[4:] == graded(files, "min").checks
    assert "never set" in together.checks[4].message


@pytest.mark.parametrize("draws", [1, 311, 312, 624, 1248])
def test_weights_that_are_drawn_while_loading_are_noticed(draws):
    source = min_answer("a * DRAWN[0]", top=f"DRAWN = torch.rand({draws})")
    assert "never set" in graded({"min.py": source}, "min.accuracy").checks[0].message


@pytest.mark.parametrize(
    "trouble", ["while True: pass", "raise ValueError", "__import__('os').abort()"]
)
def test_trouble_in_one_build_is_blamed_on_its_own_arguments(trouble):
    source = SOLVED["is_even.py"] + (
        "\noriginal = build_is_even\ndef build_is_even(n=4, start=0):\n"
        f"    if n == 9:\n        {trouble}\n    return original(n, start)\n"
    )
    report = graded({"is_even.py": source}, "is_even", call_seconds=1)
    assert [check.status == "passed" for check in report.checks] == [1, 0, 0, 0, 1]
    assert report.checks[1].message.startswith("With n = 9, start = 0: ")


def test_a_builder_that_is_slow_for_some_arguments_keeps_its_points():
    source = SOLVED["is_even.py"] + (
        "\nimport time\noriginal = build_is_even\ndef build_is_even(n=4, start=0):\n"
        "    end = time.process_time() + 0.7 * (n == 9)\n"
        "    while time.process_time() < end: pass\n    return original(n, start)\n"
    )
    assert graded({"is_even.py": source}, "is_even").all_passed
