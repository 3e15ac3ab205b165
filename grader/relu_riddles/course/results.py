"""Gather a class as it stands now, from the gradebook, `submitted/` and the grader's records."""

import shlex
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import replace
from hashlib import sha256
from pathlib import Path

import msgspec

from relu_riddles.common.text import one_line
from relu_riddles.course.adjusting import Adjuster, earlier_manual, open_reasons
from relu_riddles.course.collected import Collected, collected_work
from relu_riddles.course.gradebook import Book, open_gradebook
from relu_riddles.course.layout import Course
from relu_riddles.grading.checks import declared_checks
from relu_riddles.lms.matching import Person
from relu_riddles.lms.sheets import letters
from relu_riddles.model.classroom import Classroom, Matter, StoredReport, Student
from relu_riddles.model.scores import GradebookEntry
from relu_riddles.packs.cells import answer_id, check_id, grade_id

_MARKED_LATE = Matter(
    "Marked late by the LMS, which gives no time, so there is no penalty.",
    "Apply your late policy in the LMS.",
)


def read_classroom(course: Course) -> Classroom:
    work = collected_work(course, course.students("submitted"))
    with open_gradebook(course) as book:
        return classroom_of(course, book, work)


def classroom_of(course: Course, book: Book, work: Mapping[str, Collected]) -> Classroom:
    order = {grade_id(name): i for i, name in enumerate(declared_checks(course.pack.riddles))}
    cells = sorted(book.points, key=lambda cell: (order.get(cell, len(order)), cell))
    points = {check_id(cell): book.points[cell] for cell in cells}
    results = _Results(course, book, work)
    students = list(map(results.student, results.everyone))
    return Classroom(course.directory.course_id, course.assignment, points, students)


def rules_digest(course: Course) -> str:
    """Digest all that the instructor can change and that decides a score."""
    settings = course.settings
    parts = [course.pack.graded_files(), course.store.seed, settings.all_points, settings.limits]
    parts += course.pack.chosen
    return sha256(msgspec.msgpack.encode(parts)).hexdigest()


class _Results:
    def __init__(self, course: Course, book: Book, work: Mapping[str, Collected]) -> None:
        self._course, self._work, self._rules = course, work, rules_digest(course)
        self._records, self._imports = course.store.graded.all(), course.store.imported.all()
        self._enrolled, self._people = course.store.enrolled.all(), book.people()
        self._adjuster, self._comments = Adjuster(course, book), book.comments()
        self._entries = self._adjuster.adjusted(book.entries(), self._records)
        self.everyone = sorted((self._people.keys() | work.keys()) - course.excluded)
        self._spellings = defaultdict(list)
        for student in self.everyone:
            self._spellings[student.casefold()].append(student)

    def student(self, student: str) -> Student:
        entry, record = self._entries.get(student, GradebookEntry()), self._records.get(student)
        author = (record and record.author) or student
        written = self._comments.get(author, {}) | self._comments.get(student, {})
        riddles = (riddle.id for riddle in self._course.pack.riddles)
        enrolled = self._enrolled.get(student)
        return Student(
            id=one_line(student),
            name=self._name(student),
            group=enrolled.group if enrolled else "",
            handed_in=student in self._work or bool(record),
            entry=replace(entry, marks={check_id(c): mark for c, mark in entry.marks.items()}),
            late=self._marked_late(student)
            or self._adjuster.seconds_late(student, self._entries) > 0,
            outdated=self._outdated(student),
            attention=list(self._matters(student)),
            report=record.results if record else StoredReport([]),
            earlier_manual=self._earlier_manual(student),
            comments={r: written[answer_id(r)] for r in riddles if answer_id(r) in written},
        )

    def _name(self, student: str) -> str:
        """The gradebook's name, but with the commas that an import had and it cannot hold."""
        known, origin = self._people.get(student, Person()).name, self._imports.get(student)
        return origin.name if origin and letters(origin.name) == letters(known) else known

    def _marked_late(self, student: str) -> bool:
        work = self._work.get(student)
        origin = self._imports.get(work.author if work else student)
        return bool(origin and origin.late and not (work and work.time))

    def _outdated(self, student: str) -> str:
        work, record = self._work.get(student), self._records.get(student)
        if work is None:
            left = record and record.author
            return "The scores are those of a group's work that no longer counts." if left else ""
        if record is None:
            damaged = student in self._course.store.graded.damaged
            return "The record of grading is lost." if damaged else "Handed in, but not graded yet."
        if record.work not in ("", work.digest):
            return "Handed in again, and the new work is not graded yet."
        if record.rules not in ("", self._rules):
            return "The checks or the settings have changed since this work was graded."
        return ""

    def _earlier_manual(self, student: str) -> list[str]:
        record, cells = self._records.get(student), set[str]()
        for holder in {student, record.author} if record else ():
            if holder in self._records and holder in self._entries:
                cells.update(earlier_manual(self._records[holder], self._entries[holder]))
        return sorted(map(check_id, cells))

    def _matters(self, student: str) -> Iterator[Matter]:
        course, record = self._course, self._records.get(student)
        entry, work = self._entries.get(student, GradebookEntry()), self._work.get(student)
        yield from course.store.damage(student)
        if len(spellings := self._spellings[student.casefold()]) > 1:
            yield self._clash(spellings)
        if why := self._outdated(student):
            yield Matter(why, f"Run `{course.command('grade')}`.")
            return
        if work is None and entry.final is not None:
            why = "No work is in submitted/, so the scores in the gradebook stay as they are."
            yield Matter(why, "Put the work back, so that it can be graded again.")
        if record and (reasons := open_reasons(record, entry)):
            folder = course.folder("submitted", work.author if work else student)
            step = (
                f"Fix the files in {_within(course, folder)} and grade again, or enter the missing "
                "scores in the formgrader."
                if entry.unscored
                else f"Look at {_within(course, folder)}, and clear the flag in the formgrader."
            )
            yield Matter(" ".join(reasons), step)
        if checks := self._earlier_manual(student):
            yield Matter(
                f"The manual score for {', '.join(checks)} was given to earlier work, and still "
                "counts.",
                "In the formgrader, change or delete it, or clear the flag to keep it.",
            )
        if entry.flagged and not (record and record.flagged):
            yield Matter("Flagged in the formgrader.", "Clear the flag there when you are done.")
        if self._marked_late(student):
            yield _MARKED_LATE

    def _clash(self, spellings: list[str]) -> Matter:
        *others, kept = sorted(spellings, key=lambda student: student in self._work)
        commands = [shlex.join(["nbgrader", "db", "student", "remove", other]) for other in others]
        for canvas_id in filter(None, (self._people.get(s, Person()).lms_id for s in others)):
            add = ["nbgrader", "db", "student", "add", kept, f"--lms-user-id={canvas_id}"]
            commands.append(shlex.join(add))
        return Matter(
            f"The ids {' and '.join(spellings)} differ only in case, and count as two students.",
            f"If they are one, write {kept} in your roster, and run `{' && '.join(commands)}`.",
        )


def _within(course: Course, path: Path) -> Path:
    return path.relative_to(course.root) if path.is_relative_to(course.root) else path
