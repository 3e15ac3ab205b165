"""A sample class, taken through a real course from hand-out to exported grades."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from nbgrader.api import Gradebook
from nbgrader.converters import GenerateFeedback
from nbgrader.plugins import CsvExportPlugin

from relu_riddles.catalogue.pack import Pack
from relu_riddles.common.disk import write_files
from relu_riddles.course.assignment import add_assignment
from relu_riddles.course.exchange import exchange_step, send
from relu_riddles.course.grades_csv import grades_csv
from relu_riddles.course.grading_run import Options, grade_course
from relu_riddles.course.layout import CONFIG_FILE, Course, open_course
from relu_riddles.course.settling import settle
from relu_riddles.grading.pool import WorkerPool
from relu_riddles.model.program import NOTEBOOK
from relu_riddles.packs.cells import answer_id
from relu_riddles.packs.verify import near_misses, solutions
from relu_riddles.student.self_check import self_check_config
from relu_riddles.student.submit import prepare_hand_in

Files = dict[str, bytes]

_MIXED = 3
# The user's own nbgrader settings may name a real course, which the demo must not touch.
_CONFIG = """\
from pathlib import Path

here = Path(__file__).resolve().parent
c = get_config()  # noqa
c.CourseDirectory.root = str(here)
c.CourseDirectory.course_id = "demo"
c.CourseDirectory.db_url = f"sqlite:///{here / 'gradebook.db'}"
c.Exchange.root = str(here.parent / "exchange")
"""


def run_demo(
    folder: Path, pack: Path | None, workers: WorkerPool, say: Callable[[str], None]
) -> Path:
    """Run the demo, and return the course's folder. The students' own are beside it."""
    root = folder.resolve() / "course"
    say("Instructor: riddles course init, nbgrader release_assignment")
    write_files(root, {CONFIG_FILE: _CONFIG.encode()})
    add_assignment(root, None, pack, exchange=None, due=None)
    with open_course(root) as course:
        exchange_step(course.app, course.assignment, "ReleaseAssignment").start()
        say("Students: nbgrader fetch_assignment, riddles submit")
        homes = {}
        for student, files in _sample_class(course):
            home = homes[student] = root.parent / "students" / student
            home.mkdir(parents=True)
            _as_student(course, "FetchAssignment", home).start()
            write_files(home / course.assignment, files)
            config = self_check_config(home / course.assignment, course.pack)
            send(course.app, prepare_hand_in(home / course.assignment, config), student)

        say("Instructor: nbgrader collect, riddles course grade")
        exchange_step(course.app, course.assignment, "Collect", check_owner=False).start()
        # The sample answers are the pack's own, so they may run where there are no guards.
        grade_course(course, workers, Options(pictures=True, unconfined=not config.confined))
        say("Instructor: nbgrader generate_feedback, release_feedback, export")
        GenerateFeedback(coursedir=course.directory, parent=course.app).start()
        exchange_step(course.app, course.assignment, "ReleaseFeedback").start()
        with Gradebook(course.directory.db_url, course.directory.course_id) as gradebook:
            states = {course.assignment: settle(course)}
            grades = grades_csv(CsvExportPlugin(), gradebook, states)
        course.save(root / "grades.csv", grades)
        say("Students: nbgrader fetch_feedback")
        for home in homes.values():
            _as_student(course, "FetchFeedback", home).start()
    return root


def _as_student(course: Course, step: str, home: Path) -> Any:
    course.app.config.Exchange.cache = str(home / ".cache")
    return exchange_step(course.app, course.assignment, step, home.name, assignment_dir=str(home))


def _sample_class(course: Course) -> Iterator[tuple[str, Files]]:
    pack, solved = course.pack, solutions(course.pack).files
    yield "sample-solved", solved
    yield "sample-notebook", _in_notebook(course, solved)
    classic = (miss for miss in near_misses(pack) if miss.name.endswith("/classic.py"))
    yield "sample-classic", solved | {n: f for m in classic for n, f in m.submission.files.items()}
    for turn in range(_MIXED):
        yield f"sample-mixed-{turn + 1}", solved | _near_misses(pack, turn)
    yield "sample-untouched", {}
    notebook = _in_notebook(course, solved)[NOTEBOOK]
    yield "sample-cut-off", {NOTEBOOK: notebook[: len(notebook) // 2]}


def _near_misses(pack: Pack, turn: int) -> Files:
    """Pick a near miss for each riddle: the best at first, and worse with each turn."""
    ranked = sorted(near_misses(pack), key=lambda miss: -len(miss.passes or ()))
    files: Files = {}
    for riddle in pack.riddles:
        if own := [m.submission.files for m in ranked if riddle.filename in m.submission.files]:
            files |= own[turn * len(own) // _MIXED]
    return files


def _in_notebook(course: Course, solved: Files) -> Files:
    notebook = json.loads((course.folder("release") / NOTEBOOK).read_bytes())
    sources = {answer_id(r.id): solved.get(r.filename, b"") for r in course.pack.riddles}
    for cell in notebook["cells"]:
        if source := sources.get(cell.get("id")):
            cell["source"] = source.decode("utf-8-sig")
    return {NOTEBOOK: json.dumps(notebook, indent=1).encode()}
