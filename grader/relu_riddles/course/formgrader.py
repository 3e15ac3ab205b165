"""Write `autograded/`, which the formgrader shows.

Its notebook is the released one, with the student's code put in as text. It is never run.
"""

import json
import textwrap
from collections.abc import Iterator, Mapping
from functools import cached_property
from hashlib import sha256
from typing import Any

import msgspec

from relu_riddles.common.disk import write_whole
from relu_riddles.common.errors import InputError
from relu_riddles.common.text import number, printable
from relu_riddles.course import folders
from relu_riddles.course.layout import Course
from relu_riddles.course.state import Result
from relu_riddles.model.classroom import Answer, StoredCheck, StoredReport
from relu_riddles.model.program import NOTEBOOK
from relu_riddles.model.riddle import Riddle
from relu_riddles.packs import cells

_COLUMNS = 76  # the formgrader does not wrap text


class Notebooks:
    def __init__(self, course: Course) -> None:
        self._course = course
        default = 664 if course.directory.groupshared else 444
        self._mode = int(str(course.app.config.Autograde.get("permissions", default)), 8)

    def digest(self, result: Result) -> str:
        """Digest all that the notebook of this graded result shows."""
        parts = [self._template_digest, _work(result), result.grading, result.unconfirmed]
        return sha256(msgspec.msgpack.encode(parts)).hexdigest()[:32]

    def exists(self, student: str) -> bool:
        return (self._course.folder("autograded", student) / NOTEBOOK).exists()

    def write(self, student: str, result: Result) -> None:
        folder = self._course.folder("autograded", student)
        notebook = self._template | {"cells": list(self._cells(result))}
        folders.make(folder, self._course.directory.groupshared)
        write_whole(folder / NOTEBOOK, json.dumps(notebook).encode(), self._mode)

    @cached_property
    def _template(self) -> dict[str, Any]:
        path = self._course.folder("release") / NOTEBOOK
        try:
            return dict(json.loads(path.read_bytes()))
        except (OSError, ValueError) as error:
            raise InputError(
                f"{path} cannot be read ({error}). Run `riddles course init` on this course again."
            ) from error

    @cached_property
    def _template_digest(self) -> str:
        return sha256(json.dumps(self._template).encode()).hexdigest()

    def _cells(self, result: Result) -> Iterator[cells.NotebookCell]:
        store, work = self._course.store, _work(result)
        report, answers = store.reports.get(work) or StoredReport([]), store.answers.get(work) or {}
        riddles = {cells.answer_id(riddle.id): riddle for riddle in self._course.pack.riddles}
        checks = {cells.grade_id(check.id): check for check in report.checks}
        texts = {cells.grade_id(answer.id): answer.text for answer in report.written}
        if report.notes:
            notes = cells.code("notes", "# Notes on this submission")
            yield notes | {"outputs": [_said(*report.notes)]}
        for cell in self._template["cells"]:
            name = cell["metadata"].get("nbgrader", {}).get("grade_id")
            if name in riddles:
                yield cell | _answer(riddles[name], answers)
            elif name in checks:
                yield cell | {"outputs": _verdict(name, checks[name], result)}
            elif name in texts:
                said = [texts[name] or "(No answer was found.)", *_out_of_date(name, result)]
                yield cell | {"source": "\n\n".join(map(_as_text, said))}
            elif name or str(cell.get("id")).endswith((cells.STATEMENT_SUFFIX, "-question")):
                yield cell


def _work(result: Result) -> str:
    assert result.standing
    return result.standing.shown.work


def _answer(riddle: Riddle, answers: Mapping[str, Answer]) -> cells.NotebookCell:
    if (answer := answers.get(riddle.id)) is None:
        return {"source": f"# No {riddle.builder} was graded."}
    outputs = [cells.printed(answer.printed)] if answer.printed else []
    source = "".join(f"# From {shown.label}\n{shown.source}\n" for shown in answer.listings)
    return {"source": source, "outputs": [*outputs, *map(cells.picture, answer.pictures)]}


def _verdict(cell: str, check: StoredCheck, result: Result) -> list[cells.Output]:
    """The outputs of a check's cell. nbgrader reads the first one as the cell's score."""
    points = {"text/plain": repr(float(check.score))}
    score = {"output_type": "execute_result", "data": points, "metadata": {}}
    is_scored = result.grading and result.grading.scores.get(cell) is not None
    status = check.status if is_scored else "not scored, and left to the instructor"
    said = f"{check.id}: {status.replace('_', ' ')}. {check.message}"
    return [score | {"execution_count": None}, _said(said, *_out_of_date(cell, result))]


def _out_of_date(cell: str, result: Result) -> Iterator[str]:
    if earlier := result.unconfirmed.get(cell):
        yield (
            f"The manual score {number(earlier.score)} of {earlier.student} is out of date, and "
            'does not count. Press "Resolve" beside it to keep it, or change or delete it.'
        )


def _as_text(text: str) -> str:
    """Markdown that shows just this text: no sign in it can start HTML, a link or a formula."""
    inert = "".join(c if c.isalnum() or c == " " else f"&#{ord(c)};" for c in printable(text))
    return f'<pre style="white-space: pre-wrap; word-break: normal">{inert}</pre>'


def _said(*paragraphs: str) -> cells.Output:
    return cells.printed("\n".join(textwrap.fill(text, _COLUMNS) for text in paragraphs) + "\n")
