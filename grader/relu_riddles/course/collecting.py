"""Keep what `nbgrader collect` would lose: imported work, and when work was first handed in."""

import os
import shutil
from collections.abc import Callable
from datetime import datetime
from itertools import takewhile
from pathlib import Path
from typing import Any

from msgspec.structs import replace
from nbgrader.exchange.default import ExchangeCollect
from nbgrader.utils import ignore_patterns

from relu_riddles.course.collected import Collected, read_collected
from relu_riddles.course.layout import Course
from relu_riddles.course.store import Timing
from relu_riddles.submission.files import read_submission
from relu_riddles.submission.names import TIMESTAMP

HandIns = list[tuple[Path, datetime]]


def collect(course: Course, stock: Callable[[], None]) -> None:
    """Run any exchange's collect. It may delete a folder in `submitted/` to put work there."""
    command = course.app
    at_risk = course.students("submitted") if command.update or command.before_duedate else {}
    before = {student: read_collected(course, student) for student in at_risk}
    copies = {
        student: _copied_to_a_shelf(course, work)
        for student, work in before.items()
        if course.store.imported.get(student) and not (work.folder / TIMESTAMP).exists()
    }
    try:
        stock()
    finally:
        hand_ins = _in_the_exchange(command) if isinstance(command, ExchangeCollect) else {}
        for student, shelf in copies.items():
            _keep_both(course, before[student], shelf, hand_ins.get(student, []))
        earlier = {student: found for student, found in hand_ins.items() if len(found) > 1}
        for student in course.students("submitted").keys() & {*before, *earlier}:
            _remember_times(course, student, before.get(student), earlier.get(student, []))


def _copied_to_a_shelf(course: Course, work: Collected) -> Path:
    shelf = course.root / course.free_shelf(work.student)
    shutil.copytree(work.folder, shelf, symlinks=True)
    return shelf


def _keep_both(course: Course, imported: Collected, shelf: Path, hand_ins: HandIns) -> None:
    """The later of an import and a collected hand-in counts, and the other stays on a shelf."""
    student, folder, log = imported.student, imported.folder, course.app.log
    collected = read_collected(course, student)
    if folder.exists() and (collected.stamp or collected.digest != imported.digest):
        if max([collected.arrived, *(time for _, time in hand_ins)]) > imported.arrived:
            if record := course.store.imported.get(student):
                course.store.imported.put(student, replace(record, work="", late=False))
            log.warning("The imported work of %s is now in %s.", student, shelf)
            return
        log.warning("Keeping the work of %s, which was imported later.", student)
        used = takewhile(Path.exists, (course.root / s for s in course.shelves(student)))
        if collected.digest not in (_digest(course, other) for other in used):
            course.shelve(student)
    shutil.rmtree(folder, ignore_errors=True)
    shutil.move(shelf, folder)
    if not any(shelf.parent.iterdir()):
        shelf.parent.rmdir()


def _in_the_exchange(command: Any) -> dict[str, HandIns]:
    """Each student's hand-ins in an exchange's folder."""
    found: dict[str, HandIns] = {}
    inbound = Path(command.root, command.coursedir.course_id, "inbound")
    for path in inbound.glob(f"*+{command.coursedir.assignment_id}+*"):
        record = command._path_to_record(str(path))
        found.setdefault(record["username"], []).append((path, record["timestamp"]))
    return found


def _remember_times(
    course: Course, student: str, before: Collected | None, earlier: HandIns
) -> None:
    now = read_collected(course, student)
    if before and before.stamp == now.stamp:
        return
    seen = [(_digest(course, path), time) for path, time in earlier if not path.is_symlink()]
    seen += [(before.digest, before.time or before.arrived)] if before else []
    timing = course.store.timing.get(student) or Timing()
    first_seen = dict(timing.first_seen)
    for digest, time in seen:
        if time > datetime.min:
            first_seen[digest] = min(time, first_seen.get(digest, time))
    if first_seen != timing.first_seen:
        course.store.timing.put(student, replace(timing, first_seen=first_seen))


def _digest(course: Course, folder: Path) -> str:
    return read_submission(folder, course.settings.limits).digest()


def copy_links_as_links(
    course: Course, stock: Callable[[], None], source: str, target: str
) -> None:
    """Copy one hand-in. nbgrader would read a link's target with the instructor's rights."""
    paths = [Path(source), *Path(source).rglob("*")]
    odd = [path for path in paths if path.is_symlink() or not (path.is_file() or path.is_dir())]
    if not odd:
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
