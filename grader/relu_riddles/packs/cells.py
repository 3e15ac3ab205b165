"""Notebook cells as plain data. Importing nbformat would take longer than `riddles init` may."""

from typing import Any

NotebookCell = dict[str, Any]
Output = dict[str, Any]

STATEMENT_SUFFIX = "-statement"
_PIXELS = 420  # the formgrader does not shrink a picture to fit


def answer_id(riddle_id: str) -> str:
    return f"{riddle_id}_answer"


def grade_id(check_id: str) -> str:
    """The name of a check's cell. It has no dot, as the formgrader uses it in CSS selectors."""
    return check_id.replace(".", "-")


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


def _for_nbgrader(name: str, source: str, **role: float) -> NotebookCell:
    metadata = {"nbgrader": {"grade_id": name, "schema_version": 3, "task": False, **role}}
    return code(name, source) | {"metadata": metadata}
