import base64
import json
import re
import sys
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient
from selenium.webdriver import Keys

from support import CLASSIC, ROOT, SOLVED, graded, min_answer, near_miss, notebook, run, write
from support.browser import click, found, jupyter
from support.saved_work import WRONG_MIN, filled_in

pytestmark = pytest.mark.slow


def test_the_notebook_runs_in_a_real_kernel(tmp_path):
    run("riddles", "init", tmp_path, "--notebook")
    answers = {"less_than.py": CLASSIC["less_than.py"], "min.py": SOLVED["min.py"]}
    book = nbformat.reads(filled_in((tmp_path / "riddles.ipynb").read_text(), answers), 4)
    nbformat.validate(book)
    more = [
        "explain(build_min)",
        min_answer("a % 2"),
        "check(build_min)",
        "train('min', seeds=1, steps=20)",
    ]
    book.cells += map(nbformat.v4.new_code_cell, more)
    NotebookClient(book, resources={"metadata": {"path": write(tmp_path / "empty", {})}}).execute()

    data = [o.data for cell in book.cells for o in cell.get("outputs", []) if "data" in o]
    pages = [d["text/html"] for d in data if 'class="riddles' in d.get("text/html", "")]
    less_than, solved, stub, illegal, training = pages
    assert "20/25" in less_than and "<img" in less_than
    assert "30/30" in solved and "not attempted" in stub
    assert re.search(r"Cell In\[\d+\], line 6", illegal)
    assert "What each run learned" in training
    assert any("a − relu(a − b)" in d["text/plain"] for d in data)
    assert not list((tmp_path / "empty").iterdir())


def scores_shown(folder, cells, saved):
    """Run the cells in a kernel beside the saved ones. Return the last page and the last score."""
    write(folder, {"riddles.ipynb": notebook(*saved)} if saved else {})
    first = "import torch\nfrom torch import nn\nfrom relu_riddles import check"
    book = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, [first, *cells])))
    NotebookClient(book, resources={"metadata": {"path": folder}}).execute()
    checked = (cell.outputs for cell in book.cells if "check(" in cell.source)
    return [(page.data["text/html"], score.data["text/plain"]) for page, score in checked]


CHECK = "round(check(build_min).score)"
OTHER_NET = SOLVED["is_even.py"].replace("Parity", "Net")


def test_check_agrees_with_the_grader_or_says_why_not(tmp_path):
    untidy = min_answer(builder="display(1)").replace(
        "        return a", "        print(x.max().item()); assert x.sum() > 0\n        return a"
    )
    wrong_file = f"open('min.py', 'w').write({WRONG_MIN!r})"
    cells = [untidy, CHECK, wrong_file, CHECK, OTHER_NET, CHECK, WRONG_MIN, CHECK]
    plain, beside, replaced, unsaved = scores_shown(tmp_path, cells, [untidy, CHECK, OTHER_NET])
    assert graded(tmp_path, "min").score == 30
    assert [score for _, score in (plain, beside, replaced, unsaved)] == ["30", "30", "30", "0"]
    assert "saved files" not in plain[0] + beside[0]
    assert "now in this session scores 0 of 30" in replaced[0]
    assert "those score 30 of 30" in unsaved[0]


def test_with_no_saved_notebook_check_names_a_class_that_was_replaced(tmp_path):
    ((page, score),) = scores_shown(tmp_path, [min_answer(), OTHER_NET, CHECK], saved=None)
    assert (
        score == "0" and "<code>Net</code> was last defined in the cell of another riddle" in page
    )


def validated(folder):
    return run("nbgrader", "validate", "riddles.ipynb", cwd=folder).stdout


def test_validate_succeeds_just_when_the_self_check_gives_full_marks(course, tmp_path):
    run("riddles", "init", tmp_path / "plain", "--notebook")
    assert "min.budget does not pass. Not attempted" in validated(tmp_path / "plain")

    work = write(course / "release" / "riddles", SOLVED)
    book = nbformat.read(work / "riddles.ipynb", 4)
    gone = ("import check", "check(build_min)", "min.tight_budget")
    book.cells = [c for c in book.cells if not any(words in c.source for words in gone)]
    nbformat.write(book, work / "riddles.ipynb")
    assert "Success!" in validated(work)

    said = validated(write(work, {"min.py": CLASSIC["min.py"]}))
    assert "FAILED ON 1 CELL" in said and "min.tight_budget does not pass" in said
    assert "Partial credit" not in said and "NameError" not in said


def test_submit_hands_in_a_session_that_has_no_notebook_file(tmp_path):
    """With Colab's IPython, which `make test` installs."""
    old_ipython = Path(sys.prefix, "ipython-7")
    helper = "def smaller(a, b): return a - K * (a - b).relu()\nK = float(open('k.txt').read())"
    write(tmp_path, {"helper.py": helper, "k.txt": "1", "sample_data/big": bytes(3 * 10**7)})
    cells = [
        "import IPython, torch\nfrom relu_riddles import *\nIPython.__version__",
        WRONG_MIN,
        "from helper import smaller\n" + min_answer("smaller(a, b)"),
        "1 / 0",
        OTHER_NET,
        CLASSIC["less_than.py"].replace("-100", "SLOPE"),
        "globals()['SLOPE'] = -100",
        "submit('sample')",
    ]
    (tmp_path / "cells").write_text(json.dumps(cells))
    script, env = ROOT / "platforms" / "in_kernel.py", {"PYTHONPATH": str(old_ipython)}
    outputs = json.loads(run(sys.executable, script, "cells", cwd=tmp_path, env=env).stdout)
    assert outputs[0] == "'7.34.0'"
    assert "less_than scores 20 in this session, but only 0" in outputs[-1]
    assert "is_even scores" not in outputs[-1] and "NOT handed in yet" in outputs[-1]

    offered = base64.b64decode(re.search(r'base64,([^"]+)">Download', outputs[-1])[1])
    assert offered == (tmp_path / "riddles-submission.zip").read_bytes()
    assert graded(tmp_path / "riddles-submission.zip").score == 75
    assert not list(tmp_path.glob("*.ipynb"))


def test_the_notebook_in_a_browser(browser, tmp_path):
    cells = [
        f"from relu_riddles import *\n{near_miss('less_than', 'fixed_threshold')}",
        "check(build_less_than, threshold=3)",
        "explain(build_less_than, threshold=3, at=4)",
        "for call in [check, lambda: check(build_less_than, n=1), lambda: hint(1, 'x')]:\n"
        "    try: call()\n"
        "    except Exception: get_ipython().showtraceback()",
        min_answer(builder="while True: pass") + "check(build_min)",
    ]
    book = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    book.metadata["kernelspec"] = {"name": "python3", "display_name": "Python 3"}
    nbformat.write(book, write(tmp_path / "work", {}) / "a.ipynb")
    with jupyter(tmp_path / "work", tmp_path / "runtime") as address:
        browser.set_window_size(1300, 4000)
        browser.get(address("lab/tree/a.ipynb"))
        found(browser, ".jp-StatusBar-TextItem", "Idle")
        click(browser, ".lm-MenuBar-item", "Run")
        click(browser, ".lm-Menu-item", "Run All Cells")
        found(browser, ".jp-OutputArea", "build_min() is still running")
        click(browser, "[data-command='notebook:interrupt-kernel']")
        assert found(browser, ".jp-OutputArea-output", "Stopped").text == "Stopped."
        errors = found(browser, ".jp-OutputArea", "No check uses n = 1").text.splitlines()
        assert len(errors) == 3 and all(line.startswith("Error: ") for line in errors)
        assert found(browser, ".jp-OutputArea", "expected 0, after rounding: WRONG")
        assert found(browser, ".riddles code", "explain(build_less_than, threshold=3, at=")

        found(browser, ".readout", "wrong here")
        found(browser, ".inputs [type=range]").send_keys(Keys.DOWN * 9)
        found(browser, ".readout", "expected 1: right here")
        click(browser, ".lm-MenuBar-item", "Settings")
        click(browser, ".lm-Menu-item", "Theme")
        click(browser, "[data-command='apputils:change-theme']", "JupyterLab Dark")
        output = found(browser, "[data-jp-theme-light=false] .riddles")
        assert "(18, 18, 18" in output.value_of_css_property("background-color")
