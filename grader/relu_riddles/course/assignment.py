"""Add the assignment to a new or existing course, or bring it up to date."""

import json
import os
import sysconfig
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import msgspec
import tomlkit
from nbgrader.api import Gradebook, MissingEntry
from nbgrader.converters import GenerateAssignment, NbGraderException
from nbgrader.preprocessors import ClearSolutions

from relu_riddles.common.disk import write_whole
from relu_riddles.common.errors import InputError
from relu_riddles.course import ASSIGNMENT, configuration, hook
from relu_riddles.course.gradebook import NOTEBOOK_NAME, explained, require_current_schema
from relu_riddles.course.layout import Course, entered
from relu_riddles.grading.config import GradingConfig
from relu_riddles.grading.hidden import hidden_checks
from relu_riddles.model.pack import Pack, open_pack
from relu_riddles.model.program import NOTEBOOK
from relu_riddles.model.settings import SETTINGS_FILE, read_settings
from relu_riddles.packs.handout import STUB_LINE, Handout
from relu_riddles.packs.verify import require_sound


@dataclass(frozen=True)
class Added:
    course_id: str
    exchange: str
    points: list[float]
    due: datetime | None
    released: bool
    warnings: list[str]


def add_assignment(
    root: Path, pack_folder: Path | None, exchange: Path | None, due: datetime | None
) -> Added:
    """Add or update the assignment. Nothing is written until pack and course are checked."""
    root, exchange = root.resolve(), exchange and exchange.resolve()
    settings = read_settings(root)
    pack = open_pack(pack_folder or (settings.pack and root / settings.pack))
    warnings = require_sound(pack, settings)
    with hidden_checks(GradingConfig(pack, settings, confinement=None)) as checks:
        further = {c.id: (c.points, c.description) for c in checks if not c.rule}
    handout = Handout(pack.riddles, settings, further)
    files = handout.files(stubs=True, notebook=True, grade_cells=True)
    roles = _roles(files[NOTEBOOK])

    # nbgrader looks for alembic on the PATH, where an environment that is not activated lacks it.
    os.environ["PATH"] = os.pathsep.join([*os.get_exec_path(), sysconfig.get_path("scripts")])
    root.mkdir(parents=True, exist_ok=True)
    with entered(root) as course, explained(course.directory.db_url):
        additions = configuration.nbgrader_additions(course, exchange)
        _require_room(course, roles)
        course.store.create(course.directory.groupshared)
    configuration.append_to_nbgrader_config(root, additions)
    configuration.remember_pack(root, pack)
    with entered(root) as course, course.store.exclusively(), explained(course.directory.db_url):
        place = _prepare_exchange(course)
        files[NOTEBOOK] = _with_solution_regions(files[NOTEBOOK], course)
        files[SETTINGS_FILE] = _settings_for_students(course, pack, place)
        for name, text in files.items():
            write_whole(course.folder("source") / name, text.encode(), 0o664)
        stored_due = _generate(course, roles, due)
        name = course.directory.course_id
        released = bool(place) and os.path.exists(Path(place, name, "outbound", ASSIGNMENT))
        points = [check.points for check in checks]
        return Added(name, place, points, stored_due, released, warnings)


def _roles(notebook: str) -> dict[str, dict[str, Any]]:
    """The nbgrader metadata of the cells that have any, by their names."""
    roles = (cell["metadata"].get("nbgrader") for cell in json.loads(notebook)["cells"])
    return {role["grade_id"]: role for role in roles if role}


def _gradebook(course: Course) -> Any:
    return Gradebook(course.directory.db_url, course.directory.course_id or "default_course")


def _graded_notebook(gradebook: Any) -> Any:
    try:
        notebook = gradebook.find_notebook(NOTEBOOK_NAME, ASSIGNMENT)
    except MissingEntry:
        return None
    return notebook if notebook.num_submissions else None


def _require_room(course: Course, roles: dict[str, Any]) -> None:
    require_current_schema(course.directory.db_url)
    with _gradebook(course) as gradebook:
        notebook = _graded_notebook(gradebook)
        if not course.store.exists:
            ours = (course.folder("source") / SETTINGS_FILE).exists()
            if not ours and (notebook or any(course.folder("source").glob("*"))):
                raise InputError(
                    f"This course has an assignment {ASSIGNMENT} of its own. Rename that one first."
                )
        if notebook and (gone := {cell.name for cell in notebook.grade_cells} - roles.keys()):
            raise InputError(
                f"Work has been graded on {min(gone)}, which this pack lacks, and removing the "
                f"cell would lose its scores. Keep the check, with 0 points in {SETTINGS_FILE}."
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


def _settings_for_students(course: Course, pack: Pack, exchange: str) -> str:
    public = {
        "version": 1,
        "riddles": [riddle.id for riddle in pack.riddles],
        "course": course.directory.course_id,
        "exchange": exchange,
        "points": course.settings.all_points,
        "limits": msgspec.to_builtins(course.settings.limits),
    }
    return "# For `riddles check` and `riddles submit`. Grading uses the course's own copy.\n" + (
        tomlkit.dumps(public)
    )


def _generate(course: Course, roles: dict[str, Any], due: datetime | None) -> datetime | None:
    """Run nbgrader's `generate_assignment`, and give the due date that then stands."""
    where = (NOTEBOOK_NAME, ASSIGNMENT)
    with _gradebook(course) as gradebook:
        # nbgrader refuses new cells once work is graded. Our grader adds the rows that they need.
        for name, role in roles.items() if _graded_notebook(gradebook) else ():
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
            gradebook.update_or_create_assignment(ASSIGNMENT, duedate=utc)
        stored: datetime | None = gradebook.find_assignment(ASSIGNMENT).duedate
    return due or (stored and stored.replace(tzinfo=UTC))


def confuses_collect(exchange: str) -> bool:
    return "[" in exchange
