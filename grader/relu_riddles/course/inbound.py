"""What `nbgrader collect` does for our assignments: it takes in every hand-in, and loses none."""

import os
from collections.abc import Callable
from contextlib import suppress
from fnmatch import fnmatchcase
from pathlib import Path

from msgspec.structs import replace
from nbgrader.exchange.default import ExchangeCollect
from nbgrader.utils import ignore_patterns

from relu_riddles.common.errors import InputError
from relu_riddles.common.text import one_line
from relu_riddles.course import folders, stamps, submitted
from relu_riddles.course.layout import Course
from relu_riddles.course.records import Received
from relu_riddles.course.settling import changing, settle
from relu_riddles.course.state import BEFORE_DUE
from relu_riddles.lms.source import EXCHANGE
from relu_riddles.submission.names import TIMESTAMP


def collect(course: Course, stock: Callable[[], None]) -> None:
    command = course.app
    with course.store.locked():
        if isinstance(command, ExchangeCollect):
            _from_the_folder(course)
        else:  # a service, such as ngshare, deletes a folder in submitted/ to put work there
            settle(course)
            stock()
        if command.update or command.before_duedate:
            course.store.switches.put(BEFORE_DUE, command.before_duedate)
            course.store.commit()
        settle(course)


def _from_the_folder(course: Course) -> None:
    command, store = course.app, course.store
    inbound = Path(command.root, course.directory.course_id, "inbound")
    if not inbound.is_dir():
        raise InputError(f"Course not found: {inbound}")
    with changing(course):
        known = store.hand_ins.all().values()
        labels = {hand_in.label for hand_in in known}
        collected = {hand_in.source.id for hand_in in known if hand_in.source.system == EXCHANGE}
        waiting, new = set(), []
        for path in inbound.iterdir():
            student, found, _ = path.name.rpartition(f"+{course.assignment}+")
            if not (found and fnmatchcase(student, course.directory.student_id or "*")):
                continue
            # It is read once, as its owner can still change it. nbgrader writes the stamp last.
            label = f"the exchange, {one_line(path.name)}" + " (unfinished)" * _is_unfinished(path)
            if label in labels or student in course.excluded:
                continue
            if student in collected and not (command.update or command.before_duedate):
                waiting.add(student)
            elif hand_in := _received(course, path, student, label):
                new.append(hand_in)
        for hand_in in sorted(new, key=lambda h: (h.source.id, h.source.order or 0, h.label)):
            command.log.info("Collecting submission: %s %s", hand_in.source.id, course.assignment)
            store.add(hand_in)
        store.commit()
    for student in sorted(waiting):
        command.log.info("%s has handed in again. To take that too, use --update.", student)
    if not (new or waiting):
        command.log.info("No new submissions of %r to collect.", course.assignment)


def _is_unfinished(path: Path) -> bool:
    return not os.path.lexists(path / TIMESTAMP)


def _received(course: Course, path: Path, student: str, label: str) -> Received | None:
    command, directory = course.app, course.directory
    if not submitted.can_be_an_id(student) or student.startswith("."):
        command.log.warning("%r was left out: it does not start with a student's id.", path.name)
        return None
    files = folders.read(
        path,
        ignore_patterns(directory.ignore, directory.include, directory.max_file_size, command.log),
    )
    size = sum(file.lstat().st_size for file in files.values() if isinstance(file, Path))
    if size > 1000 * directory.max_dir_size:
        command.log.warning("%r was left out: it passes CourseDirectory.max_dir_size.", path.name)
        return None
    hand_in = submitted.received_in(course, path, files, student, label)
    if _is_unfinished(path):
        in_name = path.name.rpartition(f"+{course.assignment}+")[2].rpartition("+")[0]
        time = stamps.read_stamp(in_name, course.timezone)
        hand_in = replace(hand_in, stamp=time, source=replace(hand_in.source, time=time))
    # Where all share the instructor's account, as on many hubs, a folder's owner says nothing.
    if command.check_owner and path.lstat().st_uid != os.getuid():
        login = _login(path)
        source = replace(hand_in.source, typed=login != student, login=login * (login != student))
        hand_in = replace(hand_in, source=source)
    if hand_in.source.typed:
        command.log.warning("%r was handed in by %r.", path.name, hand_in.source.login)
    return hand_in


def _login(path: Path) -> str:
    with suppress(KeyError):
        if not path.is_symlink():  # that would give the owner of its target
            return path.owner()
    return "an unknown user"
