"""One student's feedback, as a page, as text, or in the form of a file that they handed in."""

import json
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from relu_riddles.common.disk import zipped
from relu_riddles.common.text import number, printable
from relu_riddles.model.classroom import Answer, Classroom, StoredCheck, Student
from relu_riddles.model.riddle import Riddle
from relu_riddles.model.scores import Mark
from relu_riddles.packs import cells
from relu_riddles.views.html import render
from relu_riddles.views.prompt import Shell

_UNSCORED = "Some checks have no score yet. Your instructor will look at them."


class _Row(NamedTuple):
    id: str
    status: str
    points: str
    message: str
    replay: str


class _Section(NamedTuple):
    riddle: Riddle
    points: str
    rows: list[_Row]
    answer: Answer
    comment: str


class Feedback:
    def __init__(
        self,
        classroom: Classroom,
        student: Student,
        riddles: Sequence[Riddle],
        answers: Mapping[str, Answer],
    ) -> None:
        self._points, self._student = classroom.points, student
        self._checks = {check.id: check for check in student.report.checks}
        score = f"{number(student.final)} of {number(classroom.total)} points"
        if student.outdated or not student.graded:
            score = "no score yet"
        elif student.entry.unscored:
            score += " so far"
        self.title = f"{classroom.assignment}: {score}"
        self.sections = [self._section(r, answers.get(r.id, Answer())) for r in riddles]

    def page(self) -> bytes:
        notes, sections = list(self._notes()), self.sections
        page = render(
            "feedback.html", inline=False, title=self.title, notes=notes, sections=sections
        )
        return page.encode()

    def text(self) -> str:
        lines = [self.title, *map(_wrapped, self._notes())]
        for section in self.sections:
            lines += ["", f"{section.riddle.id}: {section.points}"]
            for row in section.rows:
                lines += [f"  {row.id}: {row.status}, {row.points}", _wrapped(row.message, 6)]
                lines += [f"      Follow this input: {row.replay}"] * bool(row.replay)
            if section.comment:
                lines.append(_wrapped(f"Your instructor writes: {section.comment}", 2))
            for listing in section.answer.listings:
                lines += ["", f"  {listing.label}"]
                lines += (f"  {n:4} | {line}" for n, line in enumerate(listing.lines, 1))
        return printable("\n".join(lines)) + "\n"

    def as_file(self, name: str) -> bytes:
        """The feedback in the form that a file with this name has."""
        ending = name.lower().rpartition(".")[2]
        if ending == "zip":
            return zipped({"feedback.html": self.page()})
        if ending == "ipynb":
            return self._notebook()
        if ending in ("html", "htm"):
            return self.page()
        return "".join(f"# {line}".rstrip() + "\n" for line in self.text().splitlines()).encode()

    def _notebook(self) -> bytes:
        outputs = [cells.printed(self.text())]
        outputs += (cells.picture(png) for s in self.sections for png in s.answer.pictures)
        cell = cells.code("feedback", "# Your feedback is below.") | {"outputs": outputs}
        return json.dumps(cells.notebook([cell]), indent=1).encode()

    def _notes(self) -> Iterator[str]:
        student = self._student
        if student.outdated:
            yield f"{student.outdated} What follows is an earlier result, which does not count."
        elif student.entry.unscored:
            yield _UNSCORED
        if student.group:
            yield f"This is the work of your group, {student.group}."
        if student.entry.penalty:
            yield f"The work was late, so the score is {number(student.entry.penalty)} lower."
        yield from student.report.notes

    def _section(self, riddle: Riddle, answer: Answer) -> _Section:
        marks = self._student.entry.marks
        names = [name for name in self._points if name.startswith(f"{riddle.id}.")]
        own = {name: marks.get(name, Mark()) for name in names}
        score = sum(mark.score or 0 for mark in own.values())
        points = f"{number(score)}/{number(sum(self._points[name] for name in names))}"
        rows = [self._row(riddle, name, mark, self._checks.get(name)) for name, mark in own.items()]
        return _Section(riddle, points, rows, answer, self._student.comments.get(riddle.id, ""))

    def _row(self, riddle: Riddle, name: str, mark: Mark, check: StoredCheck | None) -> _Row:
        points = f"{'-' if mark.score is None else number(mark.score)}/{number(self._points[name])}"
        status, message = (check.status.replace("_", " "), check.message) if check else ("", "")
        given = mark.auto if mark.manual is None else mark.manual
        if given is None:
            status = "not scored"
        elif mark.manual is not None or (check and given != check.score and status != "error"):
            earlier = " for earlier work of yours" * (name in self._student.earlier_manual)
            status = "set by hand"
            message = f"Your instructor set this score{earlier}. The grader had found: {message}"
        if mark.extra:
            message += f" The score includes {number(mark.extra)} of extra credit."
        miss = check and check.counterexample
        return _Row(name, status, points, message, Shell().replay(riddle, miss) if miss else "")


def _wrapped(text: str, indent: int = 0) -> str:
    return textwrap.indent(textwrap.fill(text, 96 - indent), " " * indent)
