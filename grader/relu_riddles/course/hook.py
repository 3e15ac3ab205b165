"""Make nbgrader's own commands and the formgrader use our grader for our assignments.

A course's nbgrader_config.py calls `install`, so that name stays. nbgrader has no setting that
reaches these places, so its methods are wrapped; for other assignments they do what they did.
"""

import inspect
import json
import os
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager, suppress
from fnmatch import fnmatchcase
from functools import cache, wraps
from pathlib import Path
from typing import Any

from nbgrader.api import Gradebook, MissingEntry
from nbgrader.apps import ExportApp, NbGraderAPI
from nbgrader.converters import Autograde, GenerateAssignment, GenerateFeedback, NbGraderException
from nbgrader.exchange import abc, default
from nbgrader.plugins import CsvExportPlugin

from relu_riddles.common.errors import GraderFault, InputError
from relu_riddles.course import inbound
from relu_riddles.course.concerns import Concerns
from relu_riddles.course.exchange import fetch_members_feedback
from relu_riddles.course.gradebook import NOTEBOOK_NAME
from relu_riddles.course.grades_csv import grades_csv
from relu_riddles.course.layout import Course, quote_gradebook_paths
from relu_riddles.course.settling import settle
from relu_riddles.course.state import State
from relu_riddles.course.store import assignments
from relu_riddles.model.program import NOTEBOOK

Stock = Callable[[], None]
_LISTS = (
    "get_submission",
    "get_submissions",
    "get_notebook_submissions",
    "get_student_notebook_submissions",
)
_NO_KERNEL = {"name": "use-riddles-course-grade", "display_name": "none", "language": "python"}


@cache
def install() -> None:
    quote_gradebook_paths()
    _replace_converter(Autograde, _autograde)
    _replace_converter(GenerateFeedback, _generate_feedback)
    _wrap(GenerateAssignment, "start", _generate_without_kernel)
    _wrap(ExportApp, "init_plugin", _export_up_to_date)
    # The abstract classes are those of every exchange, ngshare's too.
    _wrap_named(abc.ExchangeCollect, "start", inbound.collect)
    _wrap_named(abc.ExchangeReleaseFeedback, "start", _release_up_to_date)
    _wrap_named(default.ExchangeReleaseFeedback, "init_src", _find_feedback)
    _wrap_named(GenerateAssignment, "init_notebooks", _find_source)
    for name in _LISTS:
        _show_up_to_date(name)
    fetch_members_feedback()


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


def _replace_converter(owner: type, ours: Callable[[Course], None]) -> None:
    """Convert our assignments' work with `ours`, and leave the rest to nbgrader."""

    def start(courses: list[Course], stock: Stock) -> None:
        converter, pattern = courses[0].app, courses[0].directory.student_id
        for course in courses:
            if course.students("submitted", pattern):
                converter.run_pre_convert_hook()
                with chdir(course.root):
                    ours(course)
                converter.run_post_convert_hook()
            elif _named(course):
                raise InputError(f"No work was matched by {course.folder('submitted', pattern)}.")
        if not _named(courses[0]):
            done, others = {course.assignment for course in courses}, converter.init_destination
            converter.init_destination = lambda name, who: name not in done and others(name, who)
            stock()

    _wrap(owner, "start", start)


def _show_up_to_date(name: str) -> None:
    """Make one of the formgrader's lists leave out the scores that are out of date."""
    stock = getattr(NbGraderAPI, name)

    @wraps(stock)
    def method(api: Any, *arguments: Any, **options: Any) -> Any:
        given = inspect.signature(stock).bind(api, *arguments, **options).arguments
        assignment, state = given["assignment_id"], None
        # With `ungraded`, it is called for each row of a list that is up to date already.
        if "ungraded" not in given and assignment in assignments(Path(api.coursedir.root)):
            state = _settled_or_warn(Course(api, api.coursedir, assignment))
        found = stock(api, *arguments, **options)
        for row in found if isinstance(found, list) else [found]:
            if state and row and (result := state.results.get(row["student"])):
                row["score"] = result.valid.raw_score
        return found

    setattr(NbGraderAPI, name, method)


def _settled_or_warn(course: Course) -> State | None:
    """A fault in one assignment must not keep the others from being shown."""
    try:
        with chdir(course.root):
            return settle(course)
    except (InputError, OSError) as error:
        course.app.log.warning("%s: its scores cannot be worked out. %s", course.assignment, error)
        return None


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


def _autograde(course: Course) -> None:
    from relu_riddles.course.grading_run import Options, grade_course
    from relu_riddles.grading.pool import WorkerPool, available_cores

    converter, pattern = course.app, course.directory.student_id
    options = Options(force=converter.force, students=pattern, enrol=converter.create_student)
    with WorkerPool(available_cores()) as workers:
        summary = grade_course(course, workers, options)
    for line in filter(None, summary.lines()):
        (converter.log.warning if summary.attention else converter.log.info)("%s", line)
    if summary.faulty:
        raise GraderFault("The grader failed on some work, which is listed above.")


def _generate_feedback(course: Course) -> None:
    from relu_riddles.course.feedback import write_feedback

    for student in write_feedback(settle(course), course.directory.student_id or "*"):
        course.app.log.info("Wrote %s", course.folder("feedback", student.id))
        if student.waiting:
            course.app.log.warning("%s: %s The page says so.", student.id, student.waiting)


def _release_up_to_date(course: Course, stock: Stock) -> None:
    """Write the pages first, as they may be missing, or a score may have changed since."""
    from relu_riddles.course.feedback import release_to_members, write_feedback

    command = course.app
    with chdir(course.root):
        students = write_feedback(state := settle(course), course.directory.student_id or "*")
    stock()
    if isinstance(command, default.ExchangeReleaseFeedback):
        for student in release_to_members(state, students, Path(command.dest_path)):
            command.log.warning(
                "%s made no hand-in to fetch feedback for, and it cannot be left for them alone. "
                "Send them the page in %s.",
                *(student, course.folder("feedback", student)),
            )


def _export_up_to_date(courses: list[Course], stock: Stock) -> None:
    command, states = courses[0].app, {c.assignment: _settled_or_warn(c) for c in courses}
    for name, state in states.items():
        if state is None:
            continue
        concerns = Concerns(state)
        for student in state.results:
            for concern in concerns.of(student):
                command.log.warning("%s: %s: %s", name, student, concern)
    stock()
    if type(plugin := command.plugin_inst).export is CsvExportPlugin.export:

        def export(gradebook: Any) -> None:
            path = Path(plugin.to or "grades.csv")
            plugin.log.info("Exporting grades to %s", path)
            courses[0].save(path, grades_csv(plugin, gradebook, states))

        plugin.export = export


def _generate_without_kernel(courses: list[Course], stock: Stock) -> None:
    """Name a missing kernel, so that without this hook nbgrader runs no student code."""
    for course in courses:
        require_only_our_cells(course)
    stock()
    directory = courses[0].directory
    with Gradebook(directory.db_url, directory.course_id) as book:
        for course in courses:
            with suppress(MissingEntry):
                notebook = book.find_notebook(NOTEBOOK_NAME, course.assignment)
                notebook.kernelspec = json.dumps(_NO_KERNEL)
        book.db.commit()


def require_only_our_cells(course: Course) -> None:
    """Refuse a graded cell that was added to the source. Each of ours has its name as its id."""
    for path in sorted(course.folder("source").glob("*.ipynb")):
        with suppress(ValueError, LookupError, TypeError):  # a damaged notebook is written anew
            for cell in json.loads(path.read_bytes())["cells"]:
                role = cell["metadata"].get("nbgrader", {})
                is_graded = any(role.get(kind) for kind in ("grade", "solution", "task"))
                if is_graded and cell.get("id") != role.get("grade_id"):
                    raise InputError(
                        f"{path} has the cell {role.get('grade_id')!r}, which no riddle has, so it "
                        "could not be graded. Nothing was changed. For an answer in words, add "
                        '`questions=[Question("name", points, "prompt")]` to a riddle of your '
                        "pack, take the cell out, and run `riddles course init` again."
                    )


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
