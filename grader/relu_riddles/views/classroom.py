"""The class report: its tables, its page and its CSV."""

import csv
import io
from collections.abc import Iterator, Mapping

from relu_riddles.common.text import counted, no_formula, number, printable
from relu_riddles.model.classroom import Classroom, Student
from relu_riddles.views.html import render
from relu_riddles.views.tables import Table

_BAR, _NAMED = 30, 5


def class_tables(classroom: Classroom) -> Iterator[Table]:
    """The tables for a terminal."""
    yield _attention(classroom)
    yield _absent(classroom)
    bands = classroom.distribution()
    tallest = max(bands.values()) or 1
    lines = [(label, count, _bar(count / tallest)) for label, count in reversed(bands.items())]
    yield Table("Final scores", ["points", "students", ""], lines)
    rates = [(check, n, f"{rate:.0%}", _bar(rate)) for check, n, rate in _pass_rates(classroom)]
    yield Table("Pass rates", ["check", "passed", "rate", ""], rates)
    yield from _details(classroom)


def class_page(classroom: Classroom, feedback: Mapping[str, str]) -> str:
    """The report as a page. `feedback` has each student's own, as a part of a page."""
    from relu_riddles.views.plots.scores import score_picture  # matplotlib is slow to import

    return render(
        "class.html",
        ["sort.js"],
        title=f"{classroom.assignment} in {classroom.name}",
        inline=False,
        classroom=classroom,
        feedback=feedback,
        anchors={student: f"feedback-{place}" for place, student in enumerate(feedback)},
        state=_state,
        chart=score_picture(classroom),
        rates=_pass_rates(classroom),
        absent=_absent(classroom),
        tables=_details(classroom),
    )


def _attention(classroom: Classroom) -> Table:
    lines = [(s.id, s.name, *concern) for s in classroom.students for concern in s.attention]
    return Table("Needs your attention", ["student", "name", "why", "what to do"], lines)


def _absent(classroom: Classroom) -> Table:
    lines = [(s.id, s.name) for s in classroom.students if not (s.handed_in or s.is_whole)]
    return Table("Handed in nothing", ["student", "name"], lines)


def _pass_rates(classroom: Classroom) -> list[tuple[str, int, float]]:
    graded = sum(bool(student.checks) for student in classroom.students) or 1
    return [(check, count, count / graded) for check, count in classroom.passes().items()]


def _details(classroom: Classroom) -> Iterator[Table]:
    common = [(*key, len(by), ": ".join(min(by.items()))) for key, by in classroom.mistakes()]
    yield Table("Commonest mistakes", ["riddle", "mistake", "students", "example"], common)
    ranks = [line for riddle in classroom.measures for line in _ranks(classroom, riddle)]
    yield Table("Smallest proved answers", ["riddle", "rank", "size", "students"], ranks)
    yield Table(
        "Tested, not proved: the checks' author accepts that, so these keep their points",
        ["student", "name", "checks"],
        [
            (s.id, s.name, ", ".join(tested))
            for s in classroom.students
            if (tested := [check.id for check in s.checks if check.evidence == "tested"])
        ],
    )


def _ranks(classroom: Classroom, riddle: str) -> Iterator[tuple[str, int, str, str]]:
    """Students with the same size share a rank."""
    rank, unit = 1, classroom.measures[riddle].removesuffix("s")
    for size, students in classroom.ranking(riddle):
        more = f", and {len(students) - _NAMED:,} more" if len(students) > _NAMED else ""
        yield riddle, rank, counted(size, unit), ", ".join(students[:_NAMED]) + more
        rank += len(students)


def _state(student: Student) -> str:
    if not (student.handed_in or student.is_whole):
        return "handed in nothing"
    if student.waiting:
        return "no score yet"
    return ", ".join(["needs attention"] * bool(student.attention) + ["late"] * student.late)


def score_table(classroom: Classroom) -> Table:
    return Table(
        "Scores in the gradebook",
        ["student", "score", "needs attention"],
        [
            (s.id, number(s.final) if s.is_whole else "none", " ".join(c.why for c in s.attention))
            for s in classroom.students
        ],
    )


def _bar(share: float) -> str:
    return "█" * (max(1, round(share * _BAR)) if share else 0)


def class_csv(classroom: Classroom) -> bytes:
    """The class as CSV, with a byte order mark for Excel. A missing score stays empty."""
    text = io.StringIO()
    writer = csv.writer(text)
    extras = ["late", "late_penalty", "score", "max_score", "attention", "group"]
    writer.writerow(["student_id", "name", *classroom.points, *extras])
    for student in classroom.students:
        scores = (student.scores.get(name) for name in classroom.points)
        writer.writerow(
            [
                _inert(student.id),
                _inert(student.name),
                *("" if score is None else number(score, 12) for score in scores),
                "yes" if student.late else "no",
                number(student.entry.penalty or 0, 12),
                number(student.final, 12) if student.is_whole else "",
                number(classroom.total, 12),
                _inert(" ".join(map(str, student.attention))),
                _inert(student.group),
            ]
        )
    return text.getvalue().encode("utf-8-sig")


def _inert(text: str) -> str:
    """Text that a spreadsheet neither runs as a formula nor rounds as a number."""
    text = printable(text)
    mangled = text.isdigit() and (len(text) > 11 or (text.startswith("0") and len(text) > 1))
    return f"'{text}" if mangled else no_formula(text)
