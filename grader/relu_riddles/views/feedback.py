"""One student's feedback, as a page, as text, or in the form of a file that they handed in."""

import json
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from markupsafe import Markup

from relu_riddles.common.disk import zipped
from relu_riddles.common.text import number, printable
from relu_riddles.model.classroom import Answer, Classroom, StoredCheck, StoredReport, Student
from relu_riddles.model.riddle import Riddle
from relu_riddles.model.scores import Mark
from relu_riddles.packs import cells
from relu_riddles.views.html import render
from relu_riddles.views.prompt import Shell

_UNSCORED = "Some checks have no score yet. Your instructor will look at them."
_NOT_SHOWN = (
    "There are several hand-ins with your id. Your code and the messages are shown once your "
    "instructor has confirmed which is yours."
)


class _CheckLine(NamedTuple):
    id: str
    status: str
    points: str
    message: str
    replay: str


class _Written(NamedTuple):
    id: str
    prompt: str
    text: str
    comment: str


class _Section(NamedTuple):
    riddle: Riddle
    points: str
    rows: list[_CheckLine]
    answer: Answer
    comment: str
    written: list[_Written]


class Feedback:
    def __init__(
        self,
        classroom: Classroom,
        student: Student,
        riddles: Sequence[Riddle],
        answers: Mapping[str, Answer],
    ) -> None:
        self._points, self._student = classroom.points, student
        # Messages and notes quote code too, so they go only to its owner.
        self._report = student.report if student.work else StoredReport([])
        self._checks = {check.id: check for check in self._report.checks}
        score = f"{number(student.final)} of {number(classroom.total)} points"
        if not student.is_whole:
            has_points = any(student.scores.values()) and not student.unconfirmed
            score = f"{score} so far" if has_points else "no score yet"
        self.title = f"{classroom.assignment}: {score}"
        shown = [] if student.waiting else riddles
        self.sections = [self._section(r, answers.get(r.id, Answer())) for r in shown]

    def page(self) -> bytes:
        return render("feedback.html", inline=False, **self._values()).encode()

    def part(self) -> Markup:
        """The feedback without tasks and pictures, for the class report to hold."""
        return Markup(render("feedback.html", in_class_page=True, **self._values()))

    def _values(self) -> dict[str, Any]:
        return {"title": self.title, "notes": list(self._notes()), "sections": self.sections}

    def text(self) -> str:
        lines = [self.title, *map(_wrapped, self._notes())]
        for section in self.sections:
            lines += ["", f"{section.riddle.id}: {section.points}"]
            for row in section.rows:
                lines += [f"  {row.id}: {row.status}, {row.points}", _wrapped(row.message, 6)]
                lines += [f"      Follow this input: {row.replay}"] * bool(row.replay)
            if section.comment:
                lines.append(_wrapped(f"Your instructor writes: {section.comment}", 2))
            for written in section.written:
                lines += ["", _wrapped(f"{written.id}: {written.prompt}", 2)]
                lines += (f"       | {line}" for line in written.text.splitlines())
                if written.comment:
                    lines.append(_wrapped(f"Your instructor writes: {written.comment}", 2))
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
        if student.waiting:
            yield f"{student.waiting} Your instructor will look at it."
        elif student.entry.unscored:
            yield _UNSCORED
        if not (student.waiting or student.work):
            yield _NOT_SHOWN
        if student.group:
            yield f"This is the work of your group, {student.group}."
        if student.entry.penalty:
            yield f"The work was late, so the score is {number(student.entry.penalty)} lower."
        yield from self._report.notes

    def _section(self, riddle: Riddle, answer: Answer) -> _Section:
        marks = self._student.entry.marks
        names = [name for name in self._points if name.startswith(f"{riddle.id}.")]
        own = {name: marks.get(name, Mark()) for name in names}
        score = sum(mark.score or 0 for mark in own.values())
        points = f"{number(score)}/{number(sum(self._points[name] for name in names))}"
        rows = [self._row(riddle, name, mark, self._checks.get(name)) for name, mark in own.items()]
        comments, texts = self._student.comments, {a.id: a.text for a in self._report.written}
        written = [
            _Written(name, " ".join(question.prompt.split()), texts[name], comments.get(name, ""))
            for name, question in riddle.question_ids.items()
            if name in texts
        ]
        return _Section(riddle, points, rows, answer, comments.get(riddle.id, ""), written)

    def _row(self, riddle: Riddle, name: str, mark: Mark, check: StoredCheck | None) -> _CheckLine:
        points = f"{'-' if mark.score is None else number(mark.score)}/{number(self._points[name])}"
        status, message = (check.status.replace("_", " "), check.message) if check else ("", "")
        given = mark.auto if mark.manual is None else mark.manual
        if given is None:
            status = "not marked yet" if name in riddle.question_ids else "not scored"
        elif name in riddle.question_ids:
            status = "marked" if given or mark.manual is not None else "no points"
        elif mark.manual is not None or (check and given != check.score and status != "error"):
            status = "set by hand"
            message = f"Your instructor set this score. The grader had found: {message}"
        if mark.extra:
            message += f" The score includes {number(mark.extra)} of extra credit."
        miss = check and check.counterexample
        return _CheckLine(
            name, status, points, message, Shell().replay(riddle, miss) if miss else ""
        )


def _wrapped(text: str, indent: int = 0) -> str:
    return textwrap.indent(textwrap.fill(text, 96 - indent), " " * indent)
