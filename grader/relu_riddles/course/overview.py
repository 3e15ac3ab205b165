"""Gather a class from the gradebook and from the grader's own records."""

import msgspec

from relu_riddles.classroom import Classroom, StoredCheck, Student
from relu_riddles.course.gradebook import Person, open_gradebook
from relu_riddles.course.layout import Course
from relu_riddles.course.standing import Standing
from relu_riddles.grading.rules import declared_checks
from relu_riddles.handout.cells import check_id, grade_id


class _StoredReport(msgspec.Struct):
    checks: list[StoredCheck]


def read_classroom(course: Course) -> Classroom:
    with open_gradebook(course.directory.db_url) as book:
        people, standings = book.people(), book.standings()
    order = {grade_id(name): i for i, name in enumerate(declared_checks(course.pack.riddles))}
    cells = sorted(book.points, key=lambda cell: (order.get(cell, len(order)), cell))
    submitted, imported = course.students("submitted"), course.store.imported.all()
    graded = course.store.graded.all()

    def student(identifier: str) -> Student:
        standing, record = standings.get(identifier, Standing()), graded.get(identifier)
        origin = imported.get(identifier)
        marked_late = bool(origin and origin.late and standing.timestamp is None)
        attention = list(standing.still_open(record.attention)) if record else []
        if identifier in submitted and not record:
            attention.append("Handed in, but not graded yet.")
        if standing.flagged and not attention:
            attention.append("Flagged in the formgrader.")
        if marked_late:
            attention.append("Marked late by the LMS, which gives no time, so there is no penalty.")
        return Student(
            identifier,
            (origin and origin.name) or people.get(identifier, Person()).name,
            {check_id(cell): mark.score for cell, mark in standing.marks.items()},
            standing.penalty or 0,
            marked_late or standing.seconds_late(book.due) > 0,
            attention,
            msgspec.json.decode(record.report, type=_StoredReport).checks if record else [],
        )

    excluded = course.directory.student_id_exclude.split(",")
    everyone = sorted((people.keys() | submitted.keys()) - {*excluded})
    points = {check_id(cell): book.points[cell] for cell in cells}
    return Classroom(course.directory.course_id, points, list(map(student, everyone)))
