"""Notebook cells as plain data. Importing nbformat would take longer than `riddles init` may."""

from typing import Any

from relu_riddles.model.check_id import CheckId
from relu_riddles.model.question import PLACEHOLDER
from relu_riddles.model.variants import Variants, file_name

NotebookCell = dict[str, Any]
Output = dict[str, Any]

STATEMENT_SUFFIX = "-statement"
_PIXELS = 420  # the formgrader does not shrink a picture to fit

# It starts the hand-out's first cell. pip wants the wheel under the name that it was made with,
# and browsers and learning platforms change that name.
INSTALLER = """\
import importlib.util


def install_riddles():
    \"\"\"Install the .whl file of your course, which must lie beside this notebook.\"\"\"
    import glob, os, shutil, subprocess, sys, tempfile, zipfile

    def newest_wheel():
        whole = filter(zipfile.is_zipfile, glob.glob("relu_riddles*.whl*"))
        return max(whole, key=os.path.getmtime, default=None)

    if "google.colab" in sys.modules and not newest_wheel():
        importlib.import_module("google.colab.files").upload()
    if not (wheel := newest_wheel()):
        sys.exit("Put your course's .whl file beside this notebook, and run this again.")
    about = next(name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" in name)
    with tempfile.TemporaryDirectory() as folder:
        name = about.partition(".dist-info/")[0] + "-py3-none-any.whl"
        pip = [sys.executable, "-m", "pip", "install", shutil.copy(wheel, f"{folder}/{name}")]
        done = subprocess.run(pip, capture_output=True, text=True)
    if done.returncode:
        if "google.colab" in sys.modules:
            os.remove(wheel)  # so that the next run asks for it again
        sys.exit(done.stderr)
    importlib.invalidate_caches()


if not importlib.util.find_spec("relu_riddles"):
    install_riddles()"""


def answer_id(riddle_id: str) -> str:
    return f"{riddle_id}_answer"


def grade_id(check_id: str) -> str:
    return CheckId(check_id).cell_name


def check_id(cell_name: str) -> str:
    return cell_name.replace("-", ".", 1)


def notebook(cells: list[NotebookCell]) -> dict[str, Any]:
    kernel = {"display_name": "Python 3", "language": "python", "name": "python3"}
    metadata = {"kernelspec": kernel, "language_info": {"name": "python"}}
    return {"cells": cells, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}


def markdown(name: str, source: str) -> NotebookCell:
    return {"cell_type": "markdown", "id": name, "metadata": {}, "source": source.splitlines(True)}


def code(name: str, source: str) -> NotebookCell:
    return markdown(name, source) | {"cell_type": "code", "execution_count": None, "outputs": []}


def printed(text: str) -> Output:
    return {"output_type": "stream", "name": "stdout", "text": text}


def picture(png: str) -> Output:
    size = {"image/png": {"width": _PIXELS}}
    return {"output_type": "display_data", "data": {"image/png": png}, "metadata": size}


def answer(riddle_id: str, source: str) -> NotebookCell:
    return _for_nbgrader(answer_id(riddle_id), source, solution=True, grade=False, locked=False)


def graded(check_id: str, source: str, points: float) -> NotebookCell:
    name = grade_id(check_id)
    return _for_nbgrader(name, source, solution=False, grade=True, locked=True, points=points)


def written(question: CheckId, points: float) -> NotebookCell:
    role = _for_nbgrader(
        question.cell_name, "", solution=True, grade=True, locked=False, points=points
    )
    return markdown(question.cell_name, PLACEHOLDER) | {"metadata": role["metadata"]}


def writing(variants: Variants, first_line: str) -> NotebookCell:
    """The folded cell that writes the given networks, as Colab has no file but the notebook."""
    source = (
        f"# @title Run this cell once. It writes the networks for {variants.riddle}.\n"
        f"{first_line}\n\n"
        f'with open("{file_name(variants.riddle)}", "w") as file: file.write("{variants.text}")'
    )
    folded = {"cellView": "form", "jupyter": {"source_hidden": True}}
    return code(f"{variants.riddle}-given", source) | {"metadata": folded}


def _for_nbgrader(name: str, source: str, **role: float) -> NotebookCell:
    metadata = {"nbgrader": {"grade_id": name, "schema_version": 3, "task": False, **role}}
    return code(name, source) | {"metadata": metadata}
