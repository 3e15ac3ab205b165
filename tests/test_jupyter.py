import re

import nbformat
import pytest
from nbclient import NotebookClient

from support import CLASSIC, SOLVED, min_answer, run, write
from support.saved_work import filled_in

pytestmark = pytest.mark.slow


def test_the_notebook_runs_in_a_real_kernel(tmp_path):
    run("riddles", "init", tmp_path, "--notebook")
    answers = {"less_than.py": CLASSIC["less_than.py"], "min.py": SOLVED["min.py"]}
    book = nbformat.reads(filled_in((tmp_path / "riddles.ipynb").read_text(), answers), 4)
    nbformat.validate(book)
    more = ["explain(build_min)", min_answer("a % 2"), "check(build_min)", "train('min', seeds=1)"]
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
