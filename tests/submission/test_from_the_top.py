"""A notebook that gives a right builder when Jupyter runs it from the top gets its points."""

import json
import sys

import pytest

from support import SOLVED, STUBS, graded, min_answer, notebook, run, write, zipped
from support.saved_work import MIN, WRONG_MIN

WITH_K = min_answer("a - K * (a - b).relu()")
LOADS_K = min_answer("a - K * (a - b).relu()", top="K = torch.load('k.pt')")
NET = min_answer().partition("def build_min")[0]
BESIDE = {"old.py": "K = 0", "parts/k.py": "K = 1", "min.py": STUBS["min.py"]}
BESIDE["nets.py"] = WITH_K.replace("build_min", "make") + "K = 0"
NOTEBOOKS = {
    "saved and loaded": ["import torch\ntorch.save(1, 'k.pt')", LOADS_K],
    "in a new folder": ["import torch\n!mkdir -p w\n%cd w", "torch.save(1, 'k.pt')", LOADS_K],
    "changed under another name": [
        "W = [0]\nV = W",
        "def mend(v): v[0] = 1",
        "mend(V)",
        min_answer("a - W[0] * (a - b).relu()"),
    ],
    "a class's attribute": [min_answer("a - self.k * (a - b).relu()"), "setattr(Net, 'k', 1)"],
    "a module written anew": ["%%writefile old.py\nK = 1", "from old import K", WITH_K],
    "a magic without its sign": ["cd parts", "run k.py", WITH_K],
    "the environment": ["%env SAMPLE_K=1", "import os\nK = int(os.environ['SAMPLE_K'])", WITH_K],
    "prompts": [">>> K = 0\n>>> if not K:\n...     K = 1", WITH_K],
    "timed": ["if True:\n    %time J = 1\nK = %time J\nx = !ls", f"%%capture\n%%time\n{WITH_K}"],
    "on one line": ["J = [\n0]; L = 1", "@(\n    lambda f: f()\n)\ndef K(): return L", WITH_K],
    "imported and mended": ["from nets import make as build_min", "import nets\nnets.K = 1"],
    "the last value": ["0", "3 - 2", "J = 0", "K = _", WITH_K],
    "indented": ["  K = 1\n  J = 2", WITH_K],
    "named by text": [STUBS["min.py"], NET, "for n in ['min']: globals()[f'build_{n}'] = Net"],
    "under a main guard": [NET, "if __name__ == '__main__':\n    def build_min(): return Net()"],
}
# Real IPython runs each notebook in a folder of its own, and tries its builder.
IN_IPYTHON = """
import json, os, sys, torch
from IPython.core.interactiveshell import InteractiveShell
shell = InteractiveShell.instance()
sys.path.insert(0, "")
for folder in sys.argv[1:]:
    os.chdir(folder)
    shell.reset()
    for cell in json.load(open("riddles.ipynb"))["cells"]:
        shell.run_cell(cell["source"]).raise_error()
    assert shell.user_ns["build_min"]()(torch.tensor([[3.0, 2.0], [1.0, 2.0]])).tolist() == [2, 1]
"""


def files_of(name):
    cells = [{"source": source} for source in NOTEBOOKS[name]]
    return BESIDE | {"riddles.ipynb": json.dumps({"cells": cells})}


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_what_works_from_the_top_gets_its_points(name):
    report = graded(files_of(name), "min")
    assert (report.score, report.attention) == (30, []), report.checks[0].message


@pytest.mark.slow
def test_those_notebooks_do_work_in_ipython(tmp_path):
    folders = [write(tmp_path / name, files_of(name)) for name in NOTEBOOKS]
    run(sys.executable, "-c", IN_IPYTHON, *folders)


def test_it_holds_beside_failing_cells_and_a_class_name_that_is_used_again():
    other = SOLVED["is_even.py"].replace("Parity", "Net")
    cells = ["1 / 0", *NOTEBOOKS["saved and loaded"], "check(build_min)", other]
    assert graded({"riddles.ipynb": notebook(*cells)}, "min").score == 30


def test_it_holds_below_more_versions_than_are_tried():
    wrong = [min_answer(f"a + {number}") for number in range(6)]
    files = {"riddles.ipynb": notebook(*wrong, *NOTEBOOKS["saved and loaded"])}
    assert graded(files | {"min.py": WRONG_MIN}, "min").score == 30


def test_a_wrong_network_is_not_blamed_on_the_file_that_a_cell_saves():
    files = {"riddles.ipynb": notebook("import torch\ntorch.save(2, 'k.pt')", LOADS_K)}
    assert graded(files, "min").checks[0].evidence == "refuted"


def test_a_right_builder_does_not_wait_for_the_other_cells():
    report = graded({"riddles.ipynb": notebook(*["while f(): pass"] * 9, MIN)}, "min")
    assert (report.score, report.notes) == (30, [])


@pytest.mark.slow
def test_a_notebook_that_cannot_be_run_to_its_end_is_no_earned_zero():
    cells = [*["while abs(1): pass"] * 5, *NOTEBOOKS["saved and loaded"]]
    report = graded({"riddles.ipynb": notebook(*cells)}, "min", call_seconds=0.1)
    assert "cell 5, line 1" in report.attention[0]


def test_outputs_do_not_count_towards_the_limit_on_size(tmp_path):
    cells = [{"source": MIN, "outputs": [{"text": "x" * 1_500_000}]}]
    text = json.dumps({"cells": cells})
    write(tmp_path, {"folder/riddles.ipynb": text, "w.zip": zipped({"riddles.ipynb": text})})
    for name in ("folder", "w.zip"):
        assert graded(tmp_path / name, "min", submission_mb=1).score == 30
    (why,) = graded(write(tmp_path / "huge", {"a.ipynb": text * 3}), submission_mb=1).attention
    assert "a.ipynb" in why and "Clear its outputs" in why
