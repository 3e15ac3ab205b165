import base64
import re
import sys
from pathlib import Path

import nbformat
import pytest
from selenium.webdriver import Keys

from relu_riddles.packs.cells import INSTALLER
from support import (
    CLASSIC,
    PACK,
    ROOT,
    SOLVED,
    graded,
    min_answer,
    near_miss,
    notebook,
    run,
    write,
    zipped,
)
from support.browser import click, found, jupyter
from support.kernel import started
from support.saved_work import MIN, WRONG_MIN, filled_in

pytestmark = pytest.mark.slow

FIRST = "import torch\nfrom torch import nn\nfrom relu_riddles import *"
CHECK = "round(check(build_min).score)"
OTHER_NET = SOLVED["is_even.py"].replace("Parity", "Net")


@pytest.fixture(scope="module")
def shared_kernel(tmp_path_factory):
    """With Colab's IPython, which `make test` installs. Validate and the browser use the newest."""
    old_ipython = str(Path(sys.prefix, "ipython-7"))
    with started(tmp_path_factory.mktemp("kernel"), PYTHONPATH=old_ipython) as kernel:
        assert kernel.run("import IPython; IPython.__version__").text == "'7.34.0'"
        yield kernel


@pytest.fixture
def kernel(shared_kernel, tmp_path):
    shared_kernel.begin_in(tmp_path)
    return shared_kernel


def code_cells(text):
    return [cell.source for cell in nbformat.reads(text, 4).cells if cell.cell_type == "code"]


def test_submit_reaches_its_assignment_with_what_was_saved_before_a_restart(kernel, tmp_path):
    course, exchange = tmp_path / "course", tmp_path / "exchange"
    chosen = ["--assignment", "hw1", "--riddle", "min", "--riddle", "distance"]
    run("riddles", "course", "init", course, *chosen, "--exchange", exchange)
    run("nbgrader", "release_assignment", "hw1", cwd=course)
    config = f"c.Exchange.root = {str(exchange)!r}\nc.CourseDirectory.course_id = 'course'"
    home = write(tmp_path / "home", {"nbgrader_config.py": config})
    run("nbgrader", "fetch_assignment", "hw1", cwd=home)
    work, blank = home / "hw1", (home / "hw1" / "riddles.ipynb").read_text()

    weights = "import pathlib\nK = torch.load(pathlib.Path('weights') / 'min.pt')"
    saved = filled_in(blank, {"min.py": min_answer("a - K * (a - b).relu()", top=weights)})
    kernel.begin_in(write(work, {"riddles.ipynb": saved}))
    kernel.run("import torch", "%mkdir weights", "torch.save(1, 'weights/min.pt')")
    kernel.restart()
    kernel.begin_in(work)
    distance = (ROOT / "library" / "solutions" / "distance.py").read_text()
    page, said = kernel.run(FIRST, distance, "submit()")
    assert said == "Handed in to course, assignment hw1."
    assert page.index("Handed in") < page.index("min: 30/30") < page.index("weights/min.pt")
    assert "For distance, this hand-in has code that you have run, but not saved" in page
    run("nbgrader", "collect", "hw1", cwd=course)
    assert graded(*course.glob("submitted/*/hw1"), pack=PACK.choose(["min", "distance"])).all_passed

    said = run("riddles", "submit", cwd=work).stdout
    assert "scores less than your last hand-in" in said and "distance had" in said
    kernel.begin_in(write(work, {"riddles.ipynb": blank}))
    page, said = kernel.run(FIRST, "submit()")
    assert "min had 30 points and now has 0." in said and "Warning:" in page
    assert "scores less" not in kernel.run("submit()").text


def test_the_notebook_runs_in_a_real_kernel(kernel, tmp_path):
    run("riddles", "init", tmp_path / "given", "--notebook")
    answers = {"less_than.py": CLASSIC["less_than.py"], "min.py": MIN}
    text = filled_in((tmp_path / "given" / "riddles.ipynb").read_text(), answers)
    nbformat.validate(nbformat.reads(text, 4))
    more = [min_answer("a % 2"), "check(build_min)", "train('min', seeds=1, steps=20)"]
    kernel.begin_in(write(tmp_path / "empty", {}))
    shown = [kernel.run(cell) for cell in [*code_cells(text), "explain(build_min)", *more]]

    less_than, solved, stub, illegal, training = filter(None, (each.html for each in shown))
    assert "20/25" in less_than and "<img" in less_than
    assert "30/30" in solved and "not attempted" in stub
    assert re.search(r"Cell In\[\d+\], line 6", illegal)
    assert "What each run learned" in training
    assert any("a − relu(a − b)" in each.text for each in shown)
    assert not any("Traceback" in each.text for each in shown)
    assert not list((tmp_path / "empty").iterdir())

    kernel.begin_in(tmp_path / "given")
    assert nbformat.reads(text, 4).cells[-1].metadata.nbgrader.grade
    assert "min.budget does not pass. Not attempted" in kernel.run(code_cells(text)[-1]).text


def checked(kernel, *cells):
    """Run the cells and then `check`. Give its page and its score."""
    page, text = kernel.run(*cells, CHECK)
    return page, int(re.search(r"\d+$", text)[0])


def test_check_agrees_with_the_grader_or_says_why_not(kernel, tmp_path):
    untidy = min_answer(builder="display(1)").replace(
        "        return a", "        print(x.max().item()); assert x.sum() > 0\n        return a"
    )
    write(tmp_path, {"riddles.ipynb": notebook(untidy, CHECK, OTHER_NET)})
    plain = checked(kernel, FIRST, untidy)
    beside = checked(kernel, f"open('min.py', 'w').write({WRONG_MIN!r})")
    replaced, not_run = checked(kernel, OTHER_NET), checked(kernel, WRONG_MIN)
    assert graded(tmp_path, "min").score == 30
    assert [score for _, score in (plain, beside, replaced, not_run)] == [30, 30, 30, 0]
    assert "saved files" not in plain[0] + beside[0]
    assert "now in this session scores 0 of 30" in replaced[0]
    assert "those score 30 of 30" in not_run[0] and "run the cell" in not_run[0]
    assert "Save this notebook" not in not_run[0]

    write(tmp_path, {"riddles.ipynb": notebook(WRONG_MIN)})
    assert "Save this notebook" in checked(kernel, MIN)[0]


def test_with_no_saved_notebook_check_names_a_class_that_was_replaced(kernel):
    page, score = checked(kernel, FIRST, min_answer(), OTHER_NET)
    assert score == 0 and "<code>Net</code> was last defined in the cell of another riddle" in page


def test_the_first_cell_installs_a_wheel_that_the_browser_has_renamed(tmp_path):
    about = {
        "METADATA": "Metadata-Version: 2.1\nName: relu-riddles\nVersion: 9+c1\n",
        "WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "RECORD": "",
    }
    wheel = zipped({f"relu_riddles-9+c1.dist-info/{name}": about[name] for name in about})
    name = "relu_riddles-9 c1-py3-none-any"
    write(tmp_path, {f"{name} (1).whl": wheel})
    write(tmp_path, {f"{name}.whl": wheel[:-30]})
    script = INSTALLER.replace('find_spec("relu_riddles")', 'find_spec("not_installed")')
    run(sys.executable, "-c", script, cwd=tmp_path, env={"PIP_TARGET": str(tmp_path / "site")})
    assert (tmp_path / "site" / "relu_riddles-9+c1.dist-info").is_dir()


def validated(folder):
    return run("nbgrader", "validate", "riddles.ipynb", cwd=folder).stdout


def test_validate_succeeds_just_when_the_self_check_gives_full_marks(course):
    work = write(course / "release" / "riddles", SOLVED)
    book = nbformat.read(work / "riddles.ipynb", 4)
    gone = ("import check", "check(build_min)", "min.tight_budget")
    book.cells = [c for c in book.cells if not any(words in c.source for words in gone)]
    nbformat.write(book, work / "riddles.ipynb")
    assert "Success!" in validated(work)

    said = validated(write(work, {"min.py": CLASSIC["min.py"]}))
    assert "FAILED ON 1 CELL" in said and "min.tight_budget does not pass" in said
    assert "Partial credit" not in said and "NameError" not in said


def test_submit_hands_in_a_session_that_has_no_notebook_file(kernel, tmp_path):
    helper = "def smaller(a, b): return a - K * (a - b).relu()\nK = float(open('k.txt').read())"
    write(tmp_path, {"helper.py": helper, "k.txt": "1", "sample_data/big": bytes(3 * 10**7)})
    cells = [
        FIRST,
        WRONG_MIN,
        "!true\nfrom helper import smaller\n" + min_answer("smaller(a, b)"),
        "1 / 0",
        OTHER_NET,
        CLASSIC["less_than.py"].replace("-100", "SLOPE"),
        "SLOPE = -100 * len(In) // len(In)",  # only a session has `In`
    ]
    page, said = kernel.run(*cells, "submit('sample')")
    assert "less_than scores 20 in this session, but only 0" in said
    assert "is_even scores" not in said and "NOT handed in yet" in said
    assert "were left out, such as sample_data" in page

    offered = base64.b64decode(re.search(r'base64,([^"]+)">Download', page)[1])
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
