"""Write each student's feedback page, with the scores that count now."""

from collections.abc import Collection
from pathlib import Path
from urllib.parse import quote

from relu_riddles.common.disk import write_whole
from relu_riddles.course.adjusting import adjust_gradebook
from relu_riddles.course.autograded import read_answers
from relu_riddles.course.gradebook import NOTEBOOK_NAME
from relu_riddles.course.layout import Course
from relu_riddles.course.results import read_classroom
from relu_riddles.model.classroom import Classroom, Student
from relu_riddles.submission.names import STAMPS
from relu_riddles.views.classroom import class_page
from relu_riddles.views.feedback import Feedback


def feedback_for(course: Course, classroom: Classroom, student: Student) -> Feedback:
    return Feedback(classroom, student, course.pack.riddles, read_answers(course, student.id))


def write_feedback(course: Course, students: Collection[str]) -> list[Student]:
    """Write these students' pages where `nbgrader release_feedback` looks for them."""
    adjust_gradebook(course)
    classroom, shared = read_classroom(course), course.directory.groupshared
    permissions = course.app.config.GenerateFeedback.get("permissions", 664 if shared else 644)
    chosen = [student for student in classroom.students if student.id in students]
    for student in chosen:
        source, folder = (course.folder(step, student.id) for step in ("autograded", "feedback"))
        files = {name: (source / name).read_bytes() for name in STAMPS if (source / name).exists()}
        files[f"{NOTEBOOK_NAME}.html"] = feedback_for(course, classroom, student).page()
        for name, content in files.items():
            write_whole(folder / name, content, int(str(permissions), 8))
        course.share_with_group(folder)
    return chosen


def write_class_page(course: Course, classroom: Classroom, path: Path) -> Path:
    """Write the class report, and beside it the folder of feedback pages, which is returned."""
    folder, links = path.with_name(f"{path.stem}-feedback"), {}
    for student in classroom.students:
        if student.report.checks:
            page = folder / f"{student.id}.html"
            write_whole(page, feedback_for(course, classroom, student).page())
            links[student.id] = quote(f"{folder.name}/{page.name}")
    write_whole(path, class_page(classroom, links).encode())
    return folder
