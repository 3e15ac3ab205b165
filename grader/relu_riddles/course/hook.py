"""Make nbgrader's own commands and the formgrader use our grader for this assignment.

A course's nbgrader_config.py calls `install`, so that name stays. nbgrader has no setting that
reaches these places, so its methods are wrapped; for other assignments they do what they did.
"""

import json
import os
import shutil
from collections.abc import Callable
from contextlib import chdir, suppress
from datetime import UTC
from fnmatch import fnmatchcase
from functools import cache, wraps
from pathlib import Path
from typing import Any

from msgspec.structs import replace
from nbgrader.api import Gradebook, MissingEntry
from nbgrader.converters import Autograde, GenerateAssignment, GenerateFeedback, NbGraderException
from nbgrader.exchange.default import ExchangeCollect, ExchangeReleaseFeedback
from nbgrader.utils import ignore_patterns

from relu_riddles.common.errors import GraderFault, InputError
from relu_riddles.course import ASSIGNMENT
from relu_riddles.course.gradebook import NOTEBOOK_NAME
from relu_riddles.course.layout import Course, quote_gradebook_paths
from relu_riddles.model.program import NOTEBOOK
from relu_riddles.submission.names import TIMESTAMP

Stock = Callable[..., None]
_NO_KERNEL = {"name": "use-riddles-course-grade", "display_name": "none", "language": "python"}


@cache
def install() -> None:
    quote_gradebook_paths()
    _wrap(Autograde, "start", _autograde)
    _wrap(ExchangeCollect, "copy_files", _collect_beside_imports)
    _wrap(ExchangeCollect, "do_copy", _collect_links_as_links)
    _wrap(GenerateAssignment, "start", _generate_without_kernel)
    _wrap(GenerateAssignment, "init_notebooks", _find_notebooks_in("source"))
    _wrap(GenerateFeedback, "init_notebooks", _find_notebooks_in("autograded"))
    _wrap(ExchangeReleaseFeedback, "init_src", _find_feedback)


def _wrap(owner: type, name: str, ours: Callable[..., None]) -> None:
    stock = getattr(owner, name)

    @wraps(stock)
    def method(self: Any, *arguments: Any) -> None:
        course = Course(self, self.coursedir)
        if fnmatchcase(ASSIGNMENT, self.coursedir.assignment_id) and course.store.exists:
            ours(course, lambda: stock(self, *arguments), *arguments)
        else:
            stock(self, *arguments)

    setattr(owner, name, method)


def _named(course: Course) -> bool:
    """Whether the command is for this assignment alone, and not for a pattern."""
    return bool(course.directory.assignment_id == ASSIGNMENT)


def _autograde(course: Course, stock: Stock) -> None:
    from relu_riddles.course.autograde import Options, grade_course
    from relu_riddles.grading.pool import WorkerPool, available_cores

    converter, students = course.app, course.directory.student_id
    options = Options(force=converter.force, students=students, enrol=converter.create_student)
    count = len(course.students("submitted", students))
    try:
        if _named(course) and not count:
            raise InputError(f"No work was matched by {course.folder('submitted', students)}.")
        converter.run_pre_convert_hook()
        with chdir(course.root), WorkerPool(max(1, min(count, available_cores()))) as workers:
            summary = grade_course(course, workers, options)
        converter.run_post_convert_hook()
        for line in filter(None, summary.lines()):
            (converter.log.warning if summary.attention else converter.log.info)("%s", line)
        if summary.faulty:
            raise GraderFault("The grader failed on some work, which is listed above.")
    except (InputError, GraderFault, OSError) as error:
        converter.log.error("%s", error)
        raise NbGraderException(str(error)) from None
    if not _named(course):
        others = converter.init_destination
        converter.init_destination = lambda name, who: name != ASSIGNMENT and others(name, who)
        stock()


def _generate_without_kernel(course: Course, stock: Stock) -> None:
    """Name a missing kernel, so that without this hook nbgrader runs no student code."""
    stock()
    directory = course.directory
    with Gradebook(directory.db_url, directory.course_id) as book, suppress(MissingEntry):
        book.find_notebook(NOTEBOOK_NAME, ASSIGNMENT).kernelspec = json.dumps(_NO_KERNEL)
        book.db.commit()


def _collect_beside_imports(course: Course, stock: Stock) -> None:
    """Collect, but keep imported work. nbgrader would delete it, as it has no timestamp."""
    collect = course.app
    if _named(course) and (collect.update or collect.before_duedate):
        for handed_in in list(collect.src_records):
            student = handed_in["username"]
            folder, record = course.folder("submitted", student), course.store.imported.get(student)
            if not (record and folder.is_dir()) or (folder / TIMESTAMP).exists():
                continue
            if record.time and record.time > handed_in["timestamp"].replace(tzinfo=UTC):
                collect.log.warning("Keeping the work of %s, which was imported later.", student)
                collect.src_records.remove(handed_in)
            else:
                shelf = course.shelve(student)
                course.store.imported.put(student, replace(record, work="", late=False))
                collect.log.warning("The imported work of %s is now in %s.", student, shelf)
    stock()


def _collect_links_as_links(course: Course, stock: Stock, source: str, target: str) -> None:
    """Copy links as links. nbgrader would read their targets with the instructor's rights."""
    paths = [Path(source), *Path(source).rglob("*")]
    odd = [path for path in paths if path.is_symlink() or not (path.is_file() or path.is_dir())]
    if not odd or not _named(course):
        stock()
    elif Path(source) in odd:
        os.mkdir(target)
        Path(target, "submission").symlink_to(os.path.realpath(source))
    else:
        ignore = ignore_patterns(exclude=course.directory.ignore)
        shutil.copytree(source, target, symlinks=True, ignore=ignore, copy_function=_copy_if_plain)


def _copy_if_plain(source: str, target: str) -> None:
    if os.path.isfile(source):
        shutil.copy2(source, target, follow_symlinks=False)


def _find_notebooks_in(step: str) -> Callable[[Course, Stock], None]:
    def find(course: Course, stock: Stock) -> None:
        """Find the notebooks. nbgrader would read a bracket in a path as a pattern."""
        if step == "source":
            folders = [course.directory.format_path(course.app._input_directory, ".", ASSIGNMENT)]
        else:
            folders = list(map(str, course.students(step, course.directory.student_id).values()))
        found = {f: [path] for f in folders if os.path.exists(path := os.path.join(f, NOTEBOOK))}
        if found and _named(course):
            course.app.assignments, course.app.notebooks = found, []
        else:
            stock()

    return find


def _find_feedback(course: Course, stock: Stock) -> None:
    stock()
    if _named(course):
        course.app.src_path = course.pattern("feedback", course.directory.student_id or "*")
