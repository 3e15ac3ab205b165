"""Write each student's feedback page, with the scores that count now."""

from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from relu_riddles.common.disk import write_whole
from relu_riddles.course import folders, stamps, submitted
from relu_riddles.course.exchange import members_page
from relu_riddles.course.gradebook import NOTEBOOK_NAME
from relu_riddles.course.layout import Course
from relu_riddles.course.privacy import let_read
from relu_riddles.course.results import classroom_of
from relu_riddles.course.state import State
from relu_riddles.model.classroom import Classroom, Student
from relu_riddles.submission.names import SECRET, TIMESTAMP
from relu_riddles.views.classroom import class_page
from relu_riddles.views.feedback import Feedback


def feedback_for(course: Course, classroom: Classroom, student: Student) -> Feedback:
    answers = course.store.answers.get(student.work) or {}
    return Feedback(classroom, student, course.pack.riddles, answers)


def write_feedback(state: State, students: str) -> list[Student]:
    """Write pages where `nbgrader release_feedback` looks. `students` is an id or a glob."""
    course, classroom = state.course, classroom_of(state)
    shared = course.directory.groupshared
    mode = int(
        str(course.app.config.GenerateFeedback.get("permissions", 664 if shared else 644)), 8
    )
    named = [s for s in classroom.students if s.id == students or fnmatchcase(s.id, students)]
    chosen = [student for student in named if student.id in state.standings]
    for student in chosen:
        source, folder = (course.folder(step, student.id) for step in ("submitted", "feedback"))
        own = submitted.fetches_with(state.standings[student.id], student.id)
        # An exchange finds the student's hand-in by its secret, or else by its time.
        stamp = stamps.written(own.received.stamp) if own and own.received.stamp else ""
        files = {
            SECRET: (submitted.text_in(source, SECRET) or "").encode(),
            TIMESTAMP: stamp.encode(),
        }
        page = feedback_for(course, classroom, student).page()
        # nbgrader offers feedback only if there is a page for each notebook that was handed in.
        notebooks = course.store.work_folder(own.work).glob("*.ipynb") if own else ()
        files |= {f"{path.stem}.html": page for path in [Path(NOTEBOOK_NAME), *notebooks]}
        folders.make(folder, shared)
        for name, content in files.items():
            write_whole(folder / name, content, mode)
        for old in folder.glob("*.html"):
            if old.name not in files:
                old.unlink()
    return chosen


def release_to_members(state: State, students: list[Student], released: Path) -> Iterator[str]:
    """Release to those whose group has used the exchange, but who have no secret to fetch with.

    Gives the students for whom that cannot be done privately.
    """
    for student in students:
        standing = state.standings[student.id]
        if standing.shown.received.secret and not submitted.fetches_with(standing, student.id):
            page = state.course.folder("feedback", student.id) / f"{NOTEBOOK_NAME}.html"
            try:
                path = members_page(released, state.course.assignment, student.id)
                write_whole(path, page.read_bytes(), 0o600)
                let_read(path, student.id)
            except OSError:
                path.unlink(missing_ok=True)
                yield student.id


def write_class_page(course: Course, classroom: Classroom, path: Path) -> Path:
    """Write the class report, and beside it a folder of the feedback pages, which is returned."""
    folder, shared = path.with_name(f"{path.stem}-feedback"), course.directory.groupshared
    folders.make(folder, shared)
    parts = {}
    for student in classroom.students:
        if student.handed_in:
            feedback = feedback_for(course, classroom, student)
            course.save(folder / f"{student.id}.html", feedback.page())
            parts[student.id] = feedback.part()
        else:  # an earlier page may show the work of a group that they have left
            (folder / f"{student.id}.html").unlink(missing_ok=True)
    course.save(path, class_page(classroom, parts).encode())
    return folder
