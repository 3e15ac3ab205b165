"""Fill in an LMS's own grade sheet, and pack the feedback for upload."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from relu_riddles.common.disk import zipped
from relu_riddles.common.errors import InputError
from relu_riddles.common.text import number
from relu_riddles.course.adjusting import adjust_gradebook
from relu_riddles.course.feedback import feedback_for
from relu_riddles.course.gradebook import open_gradebook
from relu_riddles.course.layout import Course
from relu_riddles.course.results import read_classroom
from relu_riddles.lms import canvas, moodle
from relu_riddles.lms.listed import Listed
from relu_riddles.lms.matching import Matcher
from relu_riddles.lms.sheets import read_sheet
from relu_riddles.model.classroom import Classroom, Student

GradeSheet = canvas.GradeSheet | moodle.GradeSheet
_BEST_ENDINGS = (".zip", ".ipynb", ".html", ".py")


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


def read_grade_sheet(system: str, path: Path, column: str) -> GradeSheet:
    if system == "canvas":
        if sheet := read_sheet(path, canvas.is_gradebook):
            return canvas.GradeSheet(sheet, column)
        raise InputError(
            f"{path} is not Canvas's gradebook export: it has no header with Student, ID and "
            "Section. In Canvas, open Grades, and choose Export."
        )
    if sheet := read_sheet(path, moodle.is_worksheet):
        return moodle.GradeSheet(sheet)
    raise InputError(
        f"{path} is not Moodle's grading worksheet: it has no header with Identifier and Grade. In "
        "Moodle, turn on the assignment's offline grading worksheet, and download that."
    )


def export(course: Course, sheet: GradeSheet) -> Export:
    adjust_gradebook(course)
    classroom = read_classroom(course)
    if not classroom.total:
        raise InputError(f"{course.assignment} has no points, so its scores cannot be scaled.")
    with open_gradebook(course) as book:
        matches = Matcher(book.people(), course.store.lms_keys(), {}).of_rows(sheet.students)
    by_id = {student.id: student for student in classroom.students}
    done = Export(scale=f"{number(classroom.total)} points are {number(sheet.maximum)} in the LMS")
    scores, exported = {}, {}
    for row, match in zip(sheet.students, matches, strict=True):
        student = by_id.get(match or "")
        why = _why_unscored(student) if student else "Nobody in the course matches this row."
        if not student or (why := why or sheet.why_closed(row)):
            done.left_out.append((match or row.ids[0], row.name, why))
            continue
        score, notes = (
            student.final * sheet.maximum / classroom.total,
            [*map(str, student.attention)],
        )
        if sheet.caps_scores and round(score, 2) > sheet.maximum:
            notes.append(
                f"Moodle accepts no grade above the maximum, so {score:.2f} was lowered to it."
            )
            score = sheet.maximum
        scores[row.row.line], exported[student.id] = score, row
        done.warnings += [(student.id, student.name, " ".join(notes))] if notes else []
    unlisted = [s for s in classroom.students if s.handed_in and s.id not in matches]
    done.left_out += [(s.id, s.name, _why_unlisted(s)) for s in unlisted]
    if isinstance(sheet, canvas.GradeSheet):
        files = dict(_for_canvas(course, classroom, exported, done))
    else:
        files = {
            moodle.feedback_name(row): feedback_for(course, classroom, by_id[student]).page()
            for student, row in exported.items()
        }
    done.grades, done.graded = sheet.filled(scores), len(scores)
    done.feedback, done.feedback_files = zipped(files), len(files)
    return done


def _why_unscored(student: Student) -> str:
    """Why the student has no whole score. A part of one would count the rest as zero."""
    if student.scores and None not in student.scores.values():
        return ""
    lead = [] if student.outdated else ["Some checks have no score."]
    return " ".join(
        [*(lead if student.handed_in else ["Handed in nothing."]), *map(str, student.attention)]
    )


def _why_unlisted(student: Student) -> str:
    score = _why_unscored(student) or f"The score is {number(student.final)}."
    if student.id.startswith("anon_"):
        return (
            f"This work is anonymous, so it matches no row of the sheet. {score} Enter it in "
            "SpeedGrader, or import a download with names."
        )
    return f"The sheet has no row for this student. {score}"


def _for_canvas(
    course: Course, classroom: Classroom, exported: Mapping[str, Listed], done: Export
) -> Iterator[tuple[str, bytes]]:
    """One file for each hand-in. Canvas shows it under the name of one of the student's own."""
    imports, served = course.store.imported.all(), set()
    newest_first = sorted(imports, key=lambda student: -imports[student].upload)
    students = {student.id: student for student in classroom.students}
    for student in (students[s] for s in newest_first if s in students):
        origin, hand_in = imports[student.id], student.group or (student.id,)
        wanted = student.id in exported or (student.id.startswith("anon_") and student.graded)
        if wanted and origin.attachments and hand_in not in served:
            served.add(hand_in)
            attachment, file = min(origin.attachments.items(), key=_preference)
            user_id = origin.lms_key.partition(":")[2]
            name = canvas.feedback_name(student.name, user_id, attachment, file)
            yield name, feedback_for(course, classroom, student).as_file(file)
    for student in map(students.__getitem__, exported):
        if (student.group or (student.id,)) not in served:
            why = "No feedback file: Canvas needs a file of theirs from an imported download."
            done.warnings.append((student.id, student.name, why))


def _preference(attachment: tuple[int, str]) -> tuple[list[bool], int]:
    place, file = attachment
    return [not file.lower().endswith(ending) for ending in _BEST_ENDINGS], -place
