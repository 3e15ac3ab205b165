"""Add an assignment to a new or existing course, or bring it up to date."""

import json
import os
import re
import sysconfig
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from nbgrader.api import Gradebook, MissingEntry
from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.preprocessors import ClearSolutions

from relu_riddles.common.disk import write_whole
from relu_riddles.common.errors import InputError
from relu_riddles.course import configuration, hook
from relu_riddles.course.enrolling import inherit_groups
from relu_riddles.course.gradebook import NOTEBOOK_NAME, explained, require_current_schema
from relu_riddles.course.layout import Course, entered, settings_name
from relu_riddles.course.store import default_assignment
from relu_riddles.model.pack import open_pack
from relu_riddles.model.program import NOTEBOOK
from relu_riddles.model.settings import ASSIGNMENT_NAME, SETTINGS_FILE, read_settings
from relu_riddles.packs.handout import STUB_LINE
from relu_riddles.packs.release import CourseHandout
from relu_riddles.packs.verify import require_sound


@dataclass(frozen=True)
class Added:
    """What `add_assignment` did. `remarks` tell of changes that the instructor may not expect."""

    course_id: str
    name: str
    exchange: str
    points: list[float]
    due: datetime | None
    released: bool
    remarks: list[str]
    warnings: list[str]


def add_assignment(
    root: Path,
    name: str | None,
    pack_folder: Path | None,
    exchange: Path | None,
    due: datetime | None,
    riddles: Sequence[str] = (),
) -> Added:
    """Add or update an assignment. Nothing is written until pack and course are checked."""
    root, exchange = root.resolve(), exchange and exchange.resolve()
    name = default_assignment(root) if name is None else name
    if not re.fullmatch(ASSIGNMENT_NAME, name):
        raise InputError(
            f"{name!r} cannot be an assignment's name. Use up to 60 letters, digits, spaces, dots "
            "and dashes, with a letter or a digit at each end."
        )
    settings = read_settings(root, settings_name(name))
    pack = open_pack(settings.pack and root / settings.pack)
    if pack_folder and open_pack(pack_folder) != pack:  # the old choice was from another pack
        pack = open_pack(pack_folder, riddles)
    else:
        pack = pack.choose(riddles or settings.riddles)
    warnings = require_sound(pack, settings)
    handout = CourseHandout(pack, settings, name)
    roles = _roles(handout.files()[NOTEBOOK])

    # nbgrader looks for alembic on the PATH, where an environment that is not activated lacks it.
    os.environ["PATH"] = os.pathsep.join([*os.get_exec_path(), sysconfig.get_path("scripts")])
    root.mkdir(parents=True, exist_ok=True)
    with entered(root, name) as course, explained(course.directory.db_url):
        additions = configuration.nbgrader_additions(course, exchange)
        _require_room(course, roles)
        is_new = not course.store.exists
        course.store.create(course.directory.groupshared)
        configuration.remember_pack(course, pack)
    configuration.append_to_nbgrader_config(root, additions)
    with (
        entered(root, name) as course,
        course.store.exclusively(),
        explained(course.directory.db_url),
    ):
        remarks = inherit_groups(course) if is_new else _remove_old_stubs(course)
        place, course_id = _prepare_exchange(course), course.directory.course_id
        files = handout.files(course=course_id, exchange=place)
        files[NOTEBOOK] = _with_solution_regions(files[NOTEBOOK], course)
        for file, text in files.items():
            write_whole(course.folder("source") / file, text.encode(), 0o664)
        stored_due = _generate(course, roles, due)
        released = bool(place) and os.path.exists(Path(place, course_id, "outbound", name))
        points = [check.points for check in handout.checks]
        return Added(course_id, name, place, points, stored_due, released, remarks, warnings)


def _remove_old_stubs(course: Course) -> list[str]:
    """Take out the stubs of riddles that the assignment no longer has, and say what happened."""
    source, now = course.folder("source"), [riddle.id for riddle in course.pack.riddles]
    before = read_settings(source).riddles
    for riddle in filter(str.isidentifier, set(before) - set(now)):
        (source / f"{riddle}.py").unlink(missing_ok=True)
    had = f" Its riddles were {', '.join(before)}, and are now {', '.join(now)}."
    return [
        f"The assignment {course.assignment} existed, so it was updated.{had * (before != now)}",
        "To add another one, run this with --assignment NAME.",
    ]


def _roles(notebook: str) -> dict[str, dict[str, Any]]:
    """The nbgrader metadata of the cells that have any, by their names."""
    roles = (cell["metadata"].get("nbgrader") for cell in json.loads(notebook)["cells"])
    return {role["grade_id"]: role for role in roles if role}


def _gradebook(course: Course) -> Any:
    return Gradebook(course.directory.db_url, course.directory.course_id or "default_course")


def _graded_notebook(course: Course, gradebook: Any) -> Any:
    try:
        notebook = gradebook.find_notebook(NOTEBOOK_NAME, course.assignment)
    except MissingEntry:
        return None
    return notebook if notebook.num_submissions else None


def _require_room(course: Course, roles: dict[str, Any]) -> None:
    require_current_schema(course.directory.db_url)
    with _gradebook(course) as gradebook:
        notebook = _graded_notebook(course, gradebook)
        if not course.store.exists:
            ours = (course.folder("source") / SETTINGS_FILE).exists()
            if not ours and (notebook or any(course.folder("source").glob("*"))):
                raise InputError(
                    f"This course has an assignment {course.assignment} of its own. Choose "
                    "another name with --assignment."
                )
        if notebook and (gone := {cell.name for cell in notebook.grade_cells} - roles.keys()):
            raise InputError(
                f"Work has been graded on {min(gone)}, which is not in this pack, and removing the "
                f"cell would lose its scores. Keep the check, with 0 points in "
                f"{settings_name(course.assignment)}, or add a new assignment with --assignment."
            )


def _prepare_exchange(course: Course) -> str:
    """The exchange's folder, or "" if the course leaves it to nbgrader or to a service."""
    if "root" not in (settings := course.app.config.Exchange):
        return ""
    if not (folder := Path(settings.root).absolute()).exists():
        folder.mkdir(parents=True)
        folder.chmod(0o1777)  # nbgrader wants it writable by every student
    return str(folder)


def _with_solution_regions(notebook: str, course: Course) -> str:
    """Mark the stubs' bodies, or `generate_assignment` would clear their signatures too."""
    clearer = ClearSolutions(parent=course.app)
    marks = (clearer.begin_solution_delimeter, clearer.end_solution_delimeter)
    region = f"### {marks[0]}\n    {STUB_LINE}\n    ### {marks[1]}"
    return notebook.replace(STUB_LINE, json.dumps(region)[1:-1])


def _generate(course: Course, roles: dict[str, Any], due: datetime | None) -> datetime | None:
    """Run nbgrader's `generate_assignment`, and give the due date that then stands."""
    where = (NOTEBOOK_NAME, course.assignment)
    with _gradebook(course) as gradebook:
        # nbgrader refuses new cells once work is graded. Our grader adds the rows that they need.
        for name, role in roles.items() if _graded_notebook(course, gradebook) else ():
            gradebook.update_or_create_source_cell(name, *where, cell_type="code")
            if role["grade"]:
                points = role["points"]
                gradebook.update_or_create_grade_cell(
                    name, *where, max_score=points, cell_type="code"
                )
            else:
                gradebook.update_or_create_solution_cell(name, *where)
    hook.install()
    try:
        GenerateAssignment(
            coursedir=course.directory, parent=course.app, force=True, create_assignment=True
        ).start()
    except NbGraderException as error:
        raise InputError(f"nbgrader could not generate the assignment: {error}") from error
    with _gradebook(course) as gradebook:
        if due:
            utc = due.astimezone(UTC).replace(tzinfo=None)
            gradebook.update_or_create_assignment(course.assignment, duedate=utc)
        stored: datetime | None = gradebook.find_assignment(course.assignment).duedate
    return due or (stored and stored.replace(tzinfo=UTC))


def confuses_collect(exchange: str) -> bool:
    return "[" in exchange
