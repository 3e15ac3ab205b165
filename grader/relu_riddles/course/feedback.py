"""Write `autograded/`, from which the formgrader and `generate_feedback` work.

Its notebook is the released one, with the student's code put in as text. It is never run.
"""

import json
import textwrap
from collections.abc import Iterator
from typing import Any

from relu_riddles.common.disk import write_whole
from relu_riddles.common.errors import InputError
from relu_riddles.course.collected import Collected
from relu_riddles.course.layout import Course
from relu_riddles.model.program import NOTEBOOK
from relu_riddles.model.report import CheckResult, Report
from relu_riddles.model.riddle import Riddle
from relu_riddles.packs import cells
from relu_riddles.submission.names import SECRET, TIMESTAMP

Output = dict[str, Any]
# The width of nbgrader's feedback page, which neither wraps text nor shrinks a picture.
_COLUMNS, _PIXELS = 76, 620


class FeedbackWriter:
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
        if self.course.directory.groupshared:
            for shared in (folder, folder.parent):
                if shared.stat().st_mode & 0o2770 != 0o2770:
                    shared.chmod(0o2770)

    def _cells(self, report: Report) -> Iterator[cells.NotebookCell]:
        riddles = {cells.answer_id(riddle.id): riddle for riddle in self.course.pack.riddles}
        checks = {cells.grade_id(check.id): check for check in report.checks}
        if report.notes:
            notes = cells.code("notes", "# Notes on this submission")
            yield notes | {"outputs": [_said(*report.notes)]}
        for cell in self.template["cells"]:
            name = cell["metadata"].get("nbgrader", {}).get("grade_id")
            if name in riddles:
                yield cell | self._answer(riddles[name], report)
            elif name in checks:
                yield cell | {"outputs": _verdict(checks[name])}
            elif name or str(cell.get("id")).endswith(cells.STATEMENT_SUFFIX):
                yield cell

    def _answer(self, riddle: Riddle, report: Report) -> cells.NotebookCell:
        if (work := report.attempts.get(riddle.id)) is None:
            return {"source": f"# No {riddle.builder} was graded."}
        outputs = [_printed(work.printed)] if work.printed else []
        failed = any(check.status == "failed" for check in report.by_riddle()[riddle.id])
        if self.pictures and failed and (exhibit := work.failing or work.basic):
            from relu_riddles.views.plots import fit_picture  # matplotlib is slow to import

            data = {"image/png": fit_picture(riddle, exhibit)}
            size = {"image/png": {"width": _PIXELS}}
            outputs.append({"output_type": "display_data", "data": data, "metadata": size})
        return {"source": f"# From {work.file}\n{work.source}", "outputs": outputs}


def _verdict(check: CheckResult) -> list[Output]:
    """The outputs of a check's cell. nbgrader reads the first one as the cell's score."""
    points = {"text/plain": repr(float(check.score))}
    result = {"output_type": "execute_result", "data": points, "metadata": {}}
    status = "not scored, and left to the instructor" if check.undecided else check.status
    message = _said(f"{check.id}: {status.replace('_', ' ')}. {check.message}")
    return [result | {"execution_count": None}, message]


def _said(*paragraphs: str) -> Output:
    return _printed("\n".join(textwrap.fill(text, _COLUMNS) for text in paragraphs))


def _printed(text: str) -> Output:
    return {"output_type": "stream", "name": "stdout", "text": text + "\n"}
