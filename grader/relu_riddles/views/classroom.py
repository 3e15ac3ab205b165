"""The class report: its tables, its page and its CSV."""

import csv
import io
from collections.abc import Iterator, Mapping

from relu_riddles.common.text import counted, no_formula, number, printable
from relu_riddles.model.classroom import Classroom, Student
from relu_riddles.views.html import render
from relu_riddles.views.tables import Table

_BAR = 30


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
    """The report as a page. `feedback` has the address of each student's own page."""
    from relu_riddles.views.plots.scores import score_picture  # matplotlib is slow to import

    return render(
        "class.html",
        ["sort.js"],
        title=f"{classroom.assignment} in {classroom.name}",
        inline=False,
        classroom=classroom,
        feedback=feedback,
        state=_state,
        chart=score_picture(classroom),
        rates=_pass_rates(classroom),
        absent=_absent(classroom),
        tables=_details(classroom),
    )


def _attention(classroom: Classroom) -> Table:
    lines = [(s.id, s.name, *matter) for s in classroom.students for matter in s.attention]
    return Table("Needs your attention", ["student", "name", "why", "what to do"], lines)


def _absent(classroom: Classroom) -> Table:
    lines = [(s.id, s.name) for s in classroom.students if not (s.handed_in or s.graded)]
    return Table("Handed in nothing", ["student", "name"], lines)


def _pass_rates(classroom: Classroom) -> list[tuple[str, int, float]]:
    graded = len(classroom.graded) or 1
    return [(check, count, count / graded) for check, count in classroom.passes().items()]


def _details(classroom: Classroom) -> Iterator[Table]:
    common = [(*key, len(by), ": ".join(min(by.items()))) for key, by in classroom.mistakes()]
    yield Table("Commonest mistakes", ["riddle", "mistake", "students", "example"], common)
    yield Table(
        "Neurons in the answers that pass the first check",
        ["riddle", "size", "students"],
        [
            (riddle, counted(neurons, "neuron"), students)
            for riddle, counts in classroom.neuron_counts().items()
            for neurons, students in counts
        ],
    )
    yield Table(
        "Tested, not proved: these keep their points, because a search found no error",
        ["student", "name", "checks"],
        [
            (s.id, s.name, ", ".join(tested))
            for s in classroom.students
            if (tested := [check.id for check in s.checks if check.evidence == "tested"])
        ],
    )


def _state(student: Student) -> str:
    if not (student.handed_in or student.graded):
        return "handed in nothing"
    if student.outdated:
        return "not graded yet"
    return ", ".join(["needs attention"] * bool(student.attention) + ["late"] * student.late)


def score_table(classroom: Classroom) -> Table:
    return Table(
        "Scores in the gradebook",
        ["student", "score", "needs attention"],
        [
            (s.id, number(s.final) if s.graded else "none", " ".join(m.why for m in s.attention))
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
                number(0 if student.outdated else student.entry.penalty or 0, 12),
                number(student.final, 12) if student.graded else "",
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
