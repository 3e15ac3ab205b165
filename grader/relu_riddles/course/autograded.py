"""Write `autograded/`, which the formgrader shows and the feedback pages draw on.

Its notebook is the released one, with the student's code put in as text. It is never run.
"""

import json
import textwrap
from collections.abc import Iterator

from relu_riddles.common.disk import write_whole
from relu_riddles.common.errors import InputError
from relu_riddles.course.collected import Collected
from relu_riddles.course.layout import Course
from relu_riddles.model.classroom import Answer
from relu_riddles.model.program import NOTEBOOK, Listing
from relu_riddles.model.report import CheckResult, Report
from relu_riddles.model.riddle import Riddle
from relu_riddles.packs import cells
from relu_riddles.submission.names import SECRET, TIMESTAMP

_FROM, _LENGTHS = "# From ", "listing_lengths"
_COLUMNS = 76  # the formgrader does not wrap text


class NotebookWriter:
    def __init__(self, course: Course, pictures: bool) -> None:
        self.course, self.pictures = course, pictures
        path = course.folder("release") / NOTEBOOK
        try:
            self.template = json.loads(path.read_bytes())
        except (OSError, ValueError) as error:
            raise InputError(
                f"{path} cannot be read ({error}). Run `riddles course init` on this course again."
            ) from error
        default = 664 if course.directory.groupshared else 444
        self._mode = int(str(course.app.config.Autograde.get("permissions", default)), 8)

    def exists(self, student: str) -> bool:
        folder = self.course.folder("autograded", student)
        return all((folder / name).exists() for name in (NOTEBOOK, TIMESTAMP, SECRET))

    def write(self, work: Collected, report: Report) -> None:
        folder = self.course.folder("autograded", work.student)
        notebook = json.dumps(self.template | {"cells": list(self._cells(report))})
        for name, text in ((TIMESTAMP, work.stamp), (SECRET, work.secret), (NOTEBOOK, notebook)):
            write_whole(folder / name, text.encode(), self._mode)
        self.course.share_with_group(folder)

    def _cells(self, report: Report) -> Iterator[cells.NotebookCell]:
        riddles = {cells.answer_id(riddle.id): riddle for riddle in self.course.pack.riddles}
        checks = {cells.grade_id(check.id): check for check in report.checks}
        if report.notes:
            notes = cells.code("notes", "# Notes on this submission")
            yield notes | {"outputs": [_said(*report.notes)]}
        for cell in self.template["cells"]:
            name = cell["metadata"].get("nbgrader", {}).get("grade_id")
            if name in riddles:
                yield self._answer(cell, riddles[name], report)
            elif name in checks:
                yield cell | {"outputs": _verdict(checks[name])}
            elif name or str(cell.get("id")).endswith(cells.STATEMENT_SUFFIX):
                yield cell

    def _answer(
        self, cell: cells.NotebookCell, riddle: Riddle, report: Report
    ) -> cells.NotebookCell:
        if (work := report.attempts.get(riddle.id)) is None:
            return cell | {"source": f"# No {riddle.builder} was graded."}
        outputs = [cells.printed(work.printed)] if work.printed else []
        failed = any(check.status == "failed" for check in report.by_riddle()[riddle.id])
        if self.pictures and failed and (exhibit := work.failing or work.basic):
            from relu_riddles.views.plots import fit_pictures  # matplotlib is slow to import
            from relu_riddles.views.scene import Scene

            outputs += map(cells.picture, fit_pictures(Scene.of(riddle, exhibit)))
        parts = [f"{_FROM}{shown.label}\n{shown.source}\n" for shown in work.listings]
        metadata = cell["metadata"] | {_LENGTHS: list(map(len, parts))}
        return cell | {"source": "".join(parts), "outputs": outputs, "metadata": metadata}


def read_answers(course: Course, student: str) -> dict[str, Answer]:
    """Read back what a student's notebook shows of each answer, by the riddle's id."""
    try:
        notebook = json.loads((course.folder("autograded", student) / NOTEBOOK).read_bytes())
    except (OSError, ValueError):
        return {}
    by_name = {c["metadata"].get("nbgrader", {}).get("grade_id"): c for c in notebook["cells"]}
    found = {riddle.id: by_name.get(cells.answer_id(riddle.id)) for riddle in course.pack.riddles}
    return {riddle: _read_answer(cell) for riddle, cell in found.items() if cell}


def _read_answer(cell: cells.NotebookCell) -> Answer:
    text, listings = "".join(cell["source"]), []
    for length in cell["metadata"].get(_LENGTHS, [len(text)]):
        label, _, source = text[:length].partition("\n")
        listings += [Listing(label.removeprefix(_FROM), source)] if source else []
        text = text[length:]
    printed = "".join("".join(output.get("text", "")) for output in cell["outputs"])
    pictures = [o["data"]["image/png"] for o in cell["outputs"] if "image/png" in o.get("data", {})]
    return Answer(listings, printed.rstrip("\n"), pictures)


def _verdict(check: CheckResult) -> list[cells.Output]:
    """The outputs of a check's cell. nbgrader reads the first one as the cell's score."""
    points = {"text/plain": repr(float(check.score))}
    result = {"output_type": "execute_result", "data": points, "metadata": {}}
    status = "not scored, and left to the instructor" if check.undecided else check.status
    message = _said(f"{check.id}: {status.replace('_', ' ')}. {check.message}")
    return [result | {"execution_count": None}, message]


def _said(*paragraphs: str) -> cells.Output:
    return cells.printed("\n".join(textwrap.fill(text, _COLUMNS) for text in paragraphs) + "\n")
