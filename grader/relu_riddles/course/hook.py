"""Make nbgrader's own commands and the formgrader use our grader for our assignments.

A course's nbgrader_config.py calls `install`, so that name stays. nbgrader has no setting that
reaches these places, so its methods are wrapped; for other assignments they do what they did.
"""

import json
import os
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager, suppress
from fnmatch import fnmatchcase
from functools import cache, wraps
from pathlib import Path
from typing import Any

from nbgrader.api import Gradebook, MissingEntry
from nbgrader.apps import ExportApp
from nbgrader.converters import Autograde, GenerateAssignment, GenerateFeedback, NbGraderException
from nbgrader.exchange import abc, default

from relu_riddles.common.errors import GraderFault, InputError
from relu_riddles.course import collecting
from relu_riddles.course.adjusting import adjust_gradebook
from relu_riddles.course.gradebook import NOTEBOOK_NAME
from relu_riddles.course.layout import Course, quote_gradebook_paths
from relu_riddles.course.store import assignments
from relu_riddles.model.program import NOTEBOOK

Stock = Callable[[], None]
_NO_KERNEL = {"name": "use-riddles-course-grade", "display_name": "none", "language": "python"}


@cache
def install() -> None:
    quote_gradebook_paths()
    _replace_converter(Autograde, "submitted", _autograde)
    _replace_converter(GenerateFeedback, "autograded", _generate_feedback)
    _wrap(GenerateAssignment, "start", _generate_without_kernel)
    _wrap(ExportApp, "init_plugin", _export_up_to_date)
    # The abstract classes are those of every exchange, ngshare's too.
    _wrap_named(abc.ExchangeCollect, "start", collecting.collect)
    _wrap_named(abc.ExchangeReleaseFeedback, "start", _release_up_to_date)
    _wrap_named(default.ExchangeCollect, "do_copy", collecting.copy_links_as_links)
    _wrap_named(default.ExchangeReleaseFeedback, "init_src", _find_feedback)
    _wrap_named(GenerateAssignment, "init_notebooks", _find_source)


def _wrap(owner: type, name: str, ours: Callable[..., None]) -> None:
    """Call `ours` in place of a method, with those of our assignments that the command is for."""
    stock = getattr(owner, name)

    @wraps(stock)
    def method(self: Any, *arguments: Any) -> None:
        directory = self.coursedir
        courses = [
            Course(self, directory, assignment)
            for assignment in assignments(Path(directory.root))
            if fnmatchcase(assignment, directory.assignment_id or "*")
        ]
        if courses:
            with _as_nbgraders_errors(self):
                ours(courses, lambda: stock(self, *arguments), *arguments)
        else:
            stock(self, *arguments)

    setattr(owner, name, method)


def _wrap_named(owner: type, name: str, ours: Callable[..., None]) -> None:
    """As `_wrap`, for a command that names one assignment, and not a pattern."""

    def if_named(courses: list[Course], stock: Stock, *arguments: Any) -> None:
        if _named(courses[0]):
            ours(courses[0], stock, *arguments)
        else:
            stock()

    _wrap(owner, name, if_named)


def _replace_converter(owner: type, step: str, ours: Callable[[Course, list[str]], None]) -> None:
    """Convert our assignments' folders at `step` with `ours`, and leave the rest to nbgrader."""

    def start(courses: list[Course], stock: Stock) -> None:
        converter, pattern = courses[0].app, courses[0].directory.student_id
        for course in courses:
            if students := list(course.students(step, pattern)):
                converter.run_pre_convert_hook()
                with chdir(course.root):
                    ours(course, students)
                converter.run_post_convert_hook()
            elif _named(course):
                raise InputError(f"No work was matched by {course.folder(step, pattern)}.")
        if not _named(courses[0]):
            done, others = {course.assignment for course in courses}, converter.init_destination
            converter.init_destination = lambda name, who: name not in done and others(name, who)
            stock()

    _wrap(owner, "start", start)


def _named(course: Course) -> bool:
    return bool(course.directory.assignment_id == course.assignment)


@contextmanager
def _as_nbgraders_errors(command: Any) -> Iterator[None]:
    try:
        yield
    except (InputError, GraderFault, OSError) as error:
        if hasattr(command, "fail"):
            command.fail(str(error))
        command.log.error("%s", error)
        raise NbGraderException(str(error)) from None


def _autograde(course: Course, students: list[str]) -> None:
    from relu_riddles.course.autograde import Options, grade_course
    from relu_riddles.grading.pool import WorkerPool, available_cores

    converter, pattern = course.app, course.directory.student_id
    options = Options(force=converter.force, students=pattern, enrol=converter.create_student)
    with WorkerPool(available_cores()) as workers:
        summary = grade_course(course, workers, options)
    for line in filter(None, summary.lines()):
        (converter.log.warning if summary.attention else converter.log.info)("%s", line)
    if summary.faulty:
        raise GraderFault("The grader failed on some work, which is listed above.")


def _generate_feedback(course: Course, students: list[str]) -> None:
    from relu_riddles.course.feedback import write_feedback

    for student in write_feedback(course, students):
        course.app.log.info("Wrote %s", course.folder("feedback", student.id))
        if student.outdated:
            course.app.log.warning("%s: %s The page says so.", student.id, student.outdated)


def _release_up_to_date(course: Course, stock: Stock) -> None:
    """Write the pages again first, as a score may have changed since."""
    with chdir(course.root):
        _generate_feedback(
            course, list(course.students("feedback", course.directory.student_id or "*"))
        )
    stock()


def _export_up_to_date(courses: list[Course], stock: Stock) -> None:
    from relu_riddles.course.results import read_classroom

    for course in courses:
        try:
            adjust_gradebook(course)
            students = read_classroom(course).students
            warnings = [f"{s.id}: {matter}" for s in students for matter in s.attention]
        except InputError as error:  # the course's other assignments must still be exported
            warnings = [f"Its scores may be out of date. {error}"]
        for warning in warnings:
            course.app.log.warning("%s: %s", course.assignment, warning)
    stock()


def _generate_without_kernel(courses: list[Course], stock: Stock) -> None:
    """Name a missing kernel, so that without this hook nbgrader runs no student code."""
    stock()
    directory = courses[0].directory
    with Gradebook(directory.db_url, directory.course_id) as book:
        for course in courses:
            with suppress(MissingEntry):
                notebook = book.find_notebook(NOTEBOOK_NAME, course.assignment)
                notebook.kernelspec = json.dumps(_NO_KERNEL)
        book.db.commit()


def _find_source(course: Course, stock: Stock) -> None:
    """Find the notebook. nbgrader would read a bracket in a path as a pattern."""
    folder = course.directory.format_path(course.app._input_directory, ".", course.assignment)
    if os.path.exists(notebook := os.path.join(folder, NOTEBOOK)):
        course.app.assignments, course.app.notebooks = {folder: [notebook]}, []
    else:
        stock()


def _find_feedback(course: Course, stock: Stock) -> None:
    stock()
    course.app.src_path = course.pattern("feedback", course.directory.student_id or "*")
