"""Gather a class from the gradebook and from the grader's own records."""

from relu_riddles.common.text import one_line
from relu_riddles.course.gradebook import open_gradebook
from relu_riddles.course.layout import Course
from relu_riddles.grading.checks import declared_checks
from relu_riddles.lms.roster import Person
from relu_riddles.model.classroom import Classroom, Student
from relu_riddles.model.scores import GradebookEntry
from relu_riddles.packs.cells import check_id, grade_id


def read_classroom(course: Course) -> Classroom:
    with open_gradebook(course.directory.db_url) as book:
        people, entries = book.people(), book.entries()
    order = {grade_id(name): i for i, name in enumerate(declared_checks(course.pack.riddles))}
    cells = sorted(book.points, key=lambda cell: (order.get(cell, len(order)), cell))
    submitted, imported = course.students("submitted"), course.store.imported.all()
    graded = course.store.graded.all()

    def student(identifier: str) -> Student:
        entry, record = entries.get(identifier, GradebookEntry()), graded.get(identifier)
        origin = imported.get(identifier)
        marked_late = bool(origin and origin.late and entry.timestamp is None)
        attention = list(entry.still_open(record.attention)) if record else []
        attention += course.store.damaged_import(identifier)
        if path := course.store.graded.damaged.get(identifier):
            attention.append(f"{path} is damaged. `riddles course grade` rebuilds it.")
        elif identifier in submitted and not record:
            attention.append("Handed in, but not graded yet.")
        if entry.flagged and not attention:
            attention.append("Flagged in the formgrader.")
        if marked_late:
            attention.append("Marked late by the LMS, which gives no time, so there is no penalty.")
        return Student(
            one_line(identifier),
            (origin and origin.name) or people.get(identifier, Person()).name,
            {check_id(cell): mark.score for cell, mark in entry.marks.items()},
            entry.penalty or 0,
            entry.final or 0,
            marked_late or entry.seconds_late(book.due) > 0,
            attention,
            record.checks if record else [],
        )

    excluded = course.directory.student_id_exclude.split(",")
    everyone = sorted((people.keys() | submitted.keys()) - {*excluded})
    points = {check_id(cell): book.points[cell] for cell in cells}
    return Classroom(course.directory.course_id, points, list(map(student, everyone)))
