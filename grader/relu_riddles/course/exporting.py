"""Fill in an LMS's own grade sheet, and pack the feedback for upload."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from relu_riddles.common.disk import zipped
from relu_riddles.common.errors import InputError
from relu_riddles.common.text import number
from relu_riddles.course.concerns import status_concern
from relu_riddles.course.feedback import feedback_for
from relu_riddles.course.layout import Course
from relu_riddles.course.results import classroom_of
from relu_riddles.course.settling import settle
from relu_riddles.course.state import State, speaks_for
from relu_riddles.lms.listed import ListedStudent
from relu_riddles.lms.protocol import GradeSheet, Lms
from relu_riddles.model.classroom import Classroom, Student


@dataclass
class Export:
    """The two files to upload. `left_out` and `warnings` hold an id, a name and the reason."""

    grades: bytes = b""
    feedback: bytes = b""
    graded: int = 0
    feedback_files: int = 0
    scale: str = ""
    left_out: list[tuple[str, str, str]] = field(default_factory=list)
    warnings: list[tuple[str, str, str]] = field(default_factory=list)


def export(course: Course, lms: Lms, sheet: GradeSheet) -> Export:
    classroom = classroom_of(state := settle(course))
    if not classroom.total:
        raise InputError(f"{course.assignment} has no points, so its scores cannot be scaled.")
    by_id = {student.id: student for student in classroom.students}
    done = Export(scale=f"{number(classroom.total)} points are {number(sheet.maximum)} in the LMS")
    grades, listed = {}, set()
    served: dict[str, ListedStudent | None] = {}
    for row, match in zip(
        sheet.students, state.roster.students_to_grade(sheet.students), strict=True
    ):
        listed.add(match)
        if not (student := by_id.get(match or "")):
            done.left_out.append((row.ids[0], row.name, "Nobody in the course matches this row."))
        elif not student.is_whole:
            done.left_out.append((student.id, row.name, _why_unscored(student)))
        elif why := sheet.why_dropped(row):
            done.left_out.append((student.id, row.name, why))
        else:
            grade = sheet.grade(row, student.final * sheet.maximum / classroom.total)
            grades[row.line.number], served[student.id] = grade.value, row
            concerns = [*student.attention, *([status_concern(row.status)] if row.status else [])]
            if notes := [*map(str, dict.fromkeys(concerns)), *grade.warnings]:
                done.warnings.append((student.id, student.name, " ".join(notes)))
    for student in classroom.students:
        if student.handed_in and student.id not in listed:
            is_anonymous = student.id in state.stand_ins and not student.name
            done.left_out.append((student.id, student.name, _why_unlisted(student, is_anonymous)))
            if is_anonymous and student.is_whole:
                served[student.id] = None
    files = dict(_feedback(state, classroom, lms, sheet, served, done))
    done.grades, done.graded = sheet.filled(grades), len(grades)
    done.feedback, done.feedback_files = zipped(files), len(files)
    return done


def _why_unscored(student: Student) -> str:
    if student.is_whole:
        return ""
    lead = "Some checks have no score." if student.handed_in else "Handed in nothing."
    said = student.handed_in and (student.waiting or student.unconfirmed)
    return " ".join([*([] if said else [lead]), *map(str, student.attention)])


def _why_unlisted(student: Student, is_anonymous: bool) -> str:
    score = _why_unscored(student) or f"The score is {number(student.final)}."
    if is_anonymous:
        return (
            f"This work is anonymous, so it matches no row of the sheet. {score} Enter it in the "
            "LMS, or import a download with names."
        )
    return f"The sheet has no row for this student. {score}"


def _feedback(
    state: State,
    classroom: Classroom,
    lms: Lms,
    sheet: GradeSheet,
    served: Mapping[str, ListedStudent | None],
    done: Export,
) -> Iterator[tuple[str, bytes]]:
    """One file for each name. A group's shows the score of the group, and not a member's own."""
    by_name: dict[str, list[Student]] = {}
    for student in classroom.students:
        if student.id in served and (standing := state.standings.get(student.id)):
            own = [h for h in standing.hand_ins if h.received.source.system == lms.name]
            team = next((h.received.source for h in own if h.named.group), None)
            if name := sheet.feedback_name(
                served[student.id], [h.received.source for h in own], team
            ):
                by_name.setdefault(name, []).append(student)
            else:
                why = "No feedback file: the LMS needs its numbers from an imported download."
                done.warnings.append((student.id, student.name, why))

    def is_personal(student: Student) -> tuple[bool, bool]:
        has_own = any(not given.group for given in state.manual.own[student.id].values())
        return has_own, not speaks_for(state.standings[student.id], student.id)

    for name, students in by_name.items():
        yield (
            name,
            feedback_for(state.course, classroom, min(students, key=is_personal)).as_file(name),
        )
