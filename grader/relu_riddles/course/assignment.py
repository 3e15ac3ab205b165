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

from relu_riddles.catalogue.generating import stored_variants, variants_from
from relu_riddles.catalogue.pack import open_pack
from relu_riddles.common.disk import write_whole
from relu_riddles.common.errors import InputError
from relu_riddles.course import configuration, hook
from relu_riddles.course.gradebook import NOTEBOOK_NAME, explained, require_current_schema
from relu_riddles.course.layout import Course, entered, settings_name
from relu_riddles.course.settling import settle
from relu_riddles.course.store import default_assignment
from relu_riddles.model.program import NOTEBOOK
from relu_riddles.model.question import PLACEHOLDER
from relu_riddles.model.settings import ASSIGNMENT_NAME, SETTINGS_FILE, read_settings
from relu_riddles.model.stub import FIXED_STUB_LINE, STUB_LINE
from relu_riddles.model.variants import file_name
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
    roles = _roles(handout.files({})[NOTEBOOK])

    # nbgrader looks for alembic on the PATH, where an environment that is not activated lacks it.
    os.environ["PATH"] = os.pathsep.join([*os.get_exec_path(), sysconfig.get_path("scripts")])
    root.mkdir(parents=True, exist_ok=True)
    with entered(root, name) as course, explained(course.directory.db_url):
        additions = configuration.nbgrader_additions(course, exchange)
        _require_room(course, roles)
        is_new = not course.store.exists
        course.store.create()
        configuration.remember_pack(course, pack)
    configuration.append_to_nbgrader_config(root, additions)
    with (
        entered(root, name) as course,
        course.store.locked(),
        explained(course.directory.db_url),
    ):
        remarks = [] if is_new else _remove_old_stubs(course)
        new = variants_from(pack, course.store.seed)
        given = stored_variants(pack, course.folder("source"))
        remarks += (_kept(course, riddle) for riddle in given if given[riddle] != new[riddle])
        place, course_id = _prepare_exchange(course), course.directory.course_id
        files = handout.files(new | given, course=course_id, exchange=place)
        files[NOTEBOOK] = _with_solution_regions(files[NOTEBOOK], course)
        for file, text in files.items():
            write_whole(course.folder("source") / file, text.encode(), 0o664)
        stored_due = _generate(course, roles, due)
        settle(course)
        released = bool(place) and os.path.exists(Path(place, course_id, "outbound", name))
        points = [role["points"] for _, role in roles.values() if role["grade"]]
        return Added(course_id, name, place, points, stored_due, released, remarks, warnings)


def _remove_old_stubs(course: Course) -> list[str]:
    """Take out the stubs of riddles that the assignment no longer has, and say what happened."""
    source, now = course.folder("source"), [riddle.id for riddle in course.pack.riddles]
    before = read_settings(source).riddles
    for riddle in filter(str.isidentifier, before):
        for name in () if riddle in now else (f"{riddle}.py", file_name(riddle)):
            (source / name).unlink(missing_ok=True)
        for question in source.glob(f"{riddle}.*.md"):  # those that stay are written again
            if PLACEHOLDER.encode() in question.read_bytes():
                question.unlink()
    had = f" Its riddles were {', '.join(before)}, and are now {', '.join(now)}."
    return [
        f"The assignment {course.assignment} existed, so it was updated.{had * (before != now)}",
        "To add another one, run this with --assignment NAME.",
    ]


def _kept(course: Course, riddle: str) -> str:
    return (
        f"Students may have the networks of {riddle}, so they stay, though the generator or the "
        f"seed has changed. For new ones, delete {file_name(riddle)} and {NOTEBOOK} in "
        f"{course.folder('source')}, and run this again."
    )


def _roles(notebook: str) -> dict[str, tuple[str, dict[str, Any]]]:
    """The type and the nbgrader metadata of the cells that have any, by their names."""
    roles = ((c["cell_type"], c["metadata"].get("nbgrader")) for c in json.loads(notebook)["cells"])
    return {role["grade_id"]: (kind, role) for kind, role in roles if role}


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
        hook.require_only_our_cells(course)
        cells = [*notebook.grade_cells, *notebook.task_cells] if notebook else []
        if gone := [c.name for c in cells if c.name not in roles and _has_scores(c)]:
            raise InputError(
                f"Work has been graded on {min(gone)}, which is not in this pack, and removing the "
                f"cell would lose its scores. Keep the check or question, with 0 points in "
                f"{settings_name(course.assignment)}, or add a new assignment with --assignment."
            )


def _has_scores(cell: Any) -> bool:
    return any((grade.auto_score, grade.manual_score) != (None, None) for grade in cell.grades)


def _prepare_exchange(course: Course) -> str:
    if course.exchange and not (folder := Path(course.exchange)).exists():
        folder.mkdir(parents=True)
        folder.chmod(0o1777)  # nbgrader wants it writable by every student
    return course.exchange


def _with_solution_regions(notebook: str, course: Course) -> str:
    """Mark the stubs' bodies, or `generate_assignment` would clear their signatures too."""
    clearer = ClearSolutions(parent=course.app)
    marks = (clearer.begin_solution_delimeter, clearer.end_solution_delimeter)
    for line in (STUB_LINE, FIXED_STUB_LINE):
        region = f"### {marks[0]}\n    {line}\n    ### {marks[1]}"
        notebook = notebook.replace(line, json.dumps(region)[1:-1])
    return notebook


def _generate(course: Course, roles: dict[str, Any], due: datetime | None) -> datetime | None:
    """Run nbgrader's `generate_assignment`, and give the due date that then stands."""
    with _gradebook(course) as gradebook:
        if notebook := _graded_notebook(course, gradebook):
            _change_cells(gradebook, notebook, roles)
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


def _change_cells(gradebook: Any, notebook: Any, roles: dict[str, Any]) -> None:
    """nbgrader refuses to add or remove a cell once work is graded. None that goes has a score."""
    where = (notebook.name, notebook.assignment.name)
    for cell in [*notebook.grade_cells, *notebook.task_cells, *notebook.solution_cells]:
        for row in [*cell.grades, *cell.comments, cell] if cell.name not in roles else ():
            gradebook.db.delete(row)
    for cell in notebook.source_cells:
        if cell.name not in roles:
            gradebook.db.delete(cell)
    gradebook.db.commit()
    for name, (kind, role) in roles.items():
        gradebook.update_or_create_source_cell(name, *where, cell_type=kind)
        if role["grade"]:
            points = role["points"]
            gradebook.update_or_create_grade_cell(name, *where, max_score=points, cell_type=kind)
        if role["solution"]:
            gradebook.update_or_create_solution_cell(name, *where)
