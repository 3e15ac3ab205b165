"""The file of `nbgrader export`. nbgrader's own writer gives 0 for no score, and quotes nothing."""

import csv
import io
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from nbgrader.api import MissingEntry

from relu_riddles.common.text import no_formula
from relu_riddles.course.state import State

_COLUMNS = [
    *("assignment", "duedate", "timestamp", "student_id", "last_name", "first_name", "email"),
    *("raw_score", "late_submission_penalty", "score", "max_score"),
]
# The timestamp, the raw score, the penalty and the score.
_NO_SCORE, _NO_WORK = (None, None, None, None), (None, 0.0, 0.0, 0.0)


def grades_csv(plugin: Any, gradebook: Any, ours: Mapping[str, State | None]) -> bytes:
    """`ours` has None for an assignment of riddles whose scores cannot be worked out."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(_COLUMNS)
    for row in _rows(plugin, gradebook, ours):
        writer.writerow(no_formula(cell) if isinstance(cell, str) else cell for cell in row)
    return text.getvalue().encode()


def _rows(plugin: Any, gradebook: Any, ours: Mapping[str, State | None]) -> Iterator[list[Any]]:
    only_students, only_assignments = (
        set(map(str, plugin.student)),
        set(map(str, plugin.assignment)),
    )
    people = {s.id: [s.last_name, s.first_name, s.email] for s in gradebook.students}
    for assignment in gradebook.assignments:
        name, state, most = assignment.name, ours.get(assignment.name), assignment.max_score
        if only_assignments and name not in only_assignments:
            continue
        for student in dict.fromkeys([*people, *(state.standings if state else ())]):
            if only_students and student not in only_students:
                continue
            time, *scores = (
                _ours(state, student) if name in ours else _stock(gradebook, name, student)
            )
            who = people.get(student, [None] * 3)
            yield [name, assignment.duedate, time, student, *who, *scores, most]


def _ours(state: State | None, student: str) -> tuple[Any, ...]:
    if not state or student in state.course.excluded:
        return _NO_SCORE
    if not (result := state.results.get(student)) or not (result.standing or result.valid.marks):
        return _NO_WORK
    if (entry := result.valid).unscored:
        return (entry.timestamp, None, None, None)
    return entry.timestamp, *map(float, (entry.raw_score, entry.penalty or 0, entry.final or 0))


def _stock(gradebook: Any, assignment: str, student: str) -> tuple[Any, ...]:
    with suppress(MissingEntry):
        found = gradebook.find_submission(assignment, student)
        penalty = found.late_submission_penalty
        return found.timestamp, found.score, penalty, max(0.0, found.score - penalty)
    return _NO_WORK
