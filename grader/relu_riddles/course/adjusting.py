"""Bring graded entries up to date with all that can change after grading.

That is an extension, the due date, the late policy, and a score that was entered by hand.
"""

from collections.abc import Callable, Mapping
from dataclasses import replace
from datetime import timedelta
from functools import cached_property

from msgspec import structs
from nbgrader.preprocessors import AssignLatePenalties

from relu_riddles.common.errors import InputError
from relu_riddles.course.gradebook import Book, open_gradebook
from relu_riddles.course.layout import Course
from relu_riddles.course.store import Graded
from relu_riddles.model.scores import GradebookEntry

Entries = Mapping[str, GradebookEntry]


class Adjuster:
    def __init__(self, course: Course, book: Book) -> None:
        self._course, self._book = course, book
        self._timing = course.store.timing.all()
        self._group = {m: members for members in course.store.groups().values() for m in members}

    def adjusted(
        self, entries: Entries, records: Mapping[str, Graded]
    ) -> dict[str, GradebookEntry]:
        """The entries as they should be now. Give it all members of a group at once."""
        result = {}
        for student, entry in entries.items():
            entry = replace(entry, extension=self._extension(student, entry))
            if record := records.get(student):
                entry = _with_the_groups_scores(entry, record, entries)
                if record.flagged and not (
                    open_reasons(record, entry) or earlier_manual(record, entry)
                ):
                    entry = replace(entry, flagged=False)
            late = self.seconds_late(student, entries)
            result[student] = replace(entry, penalty=self._penalty(student, entry, late))
        return result

    def seconds_late(self, student: str, entries: Entries) -> float:
        """How late the work is. One member's extension holds for the group."""
        members, nothing = self._group.get(student, [student]), GradebookEntry()
        spans = (self._extension(m, entries.get(m, nothing)) or timedelta() for m in members)
        entry = replace(entries.get(student, nothing), extension=max(spans))
        return entry.seconds_late(self._book.due)

    def store(self, entries: Entries, records: Mapping[str, Graded]) -> None:
        """Write adjusted entries, and commit. Our own records come last."""
        self._book.store(entries)
        self._book.commit()
        for student, entry in entries.items():
            if record := records.get(student):
                ours = record.flagged and entry.flagged
                self._course.store.graded.put(student, structs.replace(record, flagged=ours))
            timing = self._timing.get(student)
            if timing and timing.until and timing.written != entry.extension:
                # Where the two differ, the extension was changed in nbgrader, which then counts.
                ours = bool(self._book.due and timing.until - self._book.due == entry.extension)
                until = timing.until if ours else None
                self._timing[student] = structs.replace(
                    timing, until=until, written=entry.extension
                )
                self._course.store.timing.put(student, self._timing[student])

    def _extension(self, student: str, entry: GradebookEntry) -> timedelta | None:
        timing, due = self._timing.get(student), self._book.due
        if timing and timing.until and due and timing.written in (None, entry.extension):
            return timing.until - due
        return entry.extension

    def _penalty(self, student: str, entry: GradebookEntry, late: float) -> float | None:
        if not late:
            return None
        try:
            asked = self._late_policy(student, entry.raw_score, late)
            return None if asked is None else min(max(0, float(asked)), entry.raw_score)
        except Exception as error:
            raise InputError(
                f"The course's late policy failed for {student}: {type(error).__name__}: {error}"
            ) from error

    @cached_property
    def _late_policy(self) -> Callable[[str, float, float], float | None]:
        penalties = AssignLatePenalties(parent=self._course.app)
        penalties.init_plugin()
        return penalties.plugin_inst.late_submission_penalty  # type: ignore[no-any-return]


def adjust_gradebook(course: Course) -> None:
    """Bring the whole gradebook up to date, for nbgrader's own commands to read."""
    with open_gradebook(course) as book:
        book.lock()
        adjuster, before, records = (
            Adjuster(course, book),
            book.entries(),
            course.store.graded.all(),
        )
        after = adjuster.adjusted(before, records)
        adjuster.store({s: entry for s, entry in after.items() if entry != before[s]}, records)


def open_reasons(record: Graded, entry: GradebookEntry) -> list[str]:
    """The grader's reasons for attention, unless the missing scores or the flag were dealt with."""
    scored_by_hand = None in record.scores.values()
    return record.attention if entry.unscored or (entry.flagged and not scored_by_hand) else []


def earlier_manual(record: Graded, entry: GradebookEntry) -> dict[str, float]:
    """The manual scores of replaced work, until they are changed or the flag is cleared."""
    return dict(
        record.earlier_manual.items() & entry.manual_scores.items() if entry.flagged else ()
    )


def expected_scores(record: Graded, entries: Entries) -> dict[str, float | None]:
    """The automatic scores. A manual one for the member who handed in holds for the group."""
    return record.scores | entries.get(record.author, GradebookEntry()).manual_scores


def _with_the_groups_scores(
    entry: GradebookEntry, record: Graded, entries: Entries
) -> GradebookEntry:
    if not record.author:
        return entry
    scores = expected_scores(record, entries)
    marks = {name: mark._replace(auto=scores.get(name)) for name, mark in entry.marks.items()}
    return replace(entry, marks=marks)
