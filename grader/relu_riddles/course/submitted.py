"""Keep `submitted/` and the store in step.

A student's folder there is a copy of the work that counts, with a hidden note that says so.
Whatever else is found there was put by nbgrader or by a person, and is taken in as a hand-in.
"""

import os
import stat
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec.structs import replace

from relu_riddles.common.disk import write_whole
from relu_riddles.common.text import one_line
from relu_riddles.course import folders, stamps
from relu_riddles.course.counting import Owned, Standing
from relu_riddles.course.layout import Course
from relu_riddles.course.records import Received
from relu_riddles.lms.downloads import Manifest
from relu_riddles.lms.source import EXCHANGE, FOLDER, Source
from relu_riddles.submission.names import MANIFEST, SECRET, TEXT_ENTRY, TIMESTAMP

_NOTE = ".riddles-copy.json"
_LONGEST_TEXT = 1000


class _Note(msgspec.Struct, frozen=True):
    student: str
    hand_in: str
    work: str
    stamp: str | None


class Found(NamedTuple):
    """What a student's folder holds."""

    work: str
    stamp: str | None
    secret: str | None
    note: _Note | None


def can_be_an_id(name: str) -> bool:
    return one_line(name) == name and len(name.encode()) <= 240 and name not in ("", ".", "..")


def take_in(course: Course) -> dict[str, Found]:
    """Store what is new in `submitted/`, and say what is in each folder."""
    store, found = course.store, {}
    for student, folder in course.students("submitted").items():
        if not can_be_an_id(student):
            continue
        files, note = folders.read(folder), _read_note(folder)
        work, stamp, secret = (
            folders.digest(files),
            *(text_in(folder, n) for n in (TIMESTAMP, SECRET)),
        )
        found[student] = Found(work, stamp, secret, note)
        original = store.hand_ins.get(note.hand_in) if note and note.student == student else None
        if not (note and original) or stamp not in (note.stamp, None):
            new = received_in(course, folder, files, student, "submitted/")
            # The secret of a copy may be another student's, who would get this one's feedback.
            store.add(replace(new, secret="") if note and not original else new)
        elif work != note.work:
            edit = replace(
                original,
                work=store.keep(files),
                label="an edit in submitted/",
                stamp=(stamp and stamps.read_stamp(stamp, course.timezone)) or None,
                has_text_entry=TEXT_ENTRY in files,
                edit_of=original.edit_of or note.hand_in,
                overwrote=note.work,
                replaced=False,
            )
            store.hand_ins.put(f"edit {len(store.hand_ins)}", edit)
        elif not store.work_folder(work).exists():
            store.keep(files)
    return found


def received_in(
    course: Course, folder: Path, files: folders.Files, student: str, label: str
) -> Received:
    """Keep the files of a folder as nbgrader makes them, and say what its stamps prove."""
    text = text_in(folder, TIMESTAMP)
    source = Source(FOLDER, student)
    if time := (text and stamps.read_stamp(text, course.timezone)) or None:
        source = exchange_source(student, time)
    with suppress(msgspec.DecodeError):
        if login := msgspec.json.decode(text_in(folder, MANIFEST) or "", type=Manifest).login:
            source = replace(source, typed=login != student, login=login)
    return Received(
        *(course.store.keep(files), source, label, time),
        bad_stamp=text is not None and time is None,
        has_text_entry=TEXT_ENTRY in files,
        secret=text_in(folder, SECRET) or "",
    )


def exchange_source(student: str, time: datetime) -> Source:
    return Source(EXCHANGE, student, order=time.replace(tzinfo=UTC).timestamp(), time=time)


def put_out(course: Course, standings: Mapping[str, Standing], found: Mapping[str, Found]) -> None:
    """Give each student a copy of the work that counts for them, and nobody any other."""
    for student in found.keys() - standings.keys():
        folders.remove(course.folder("submitted", student))
    seed = course.store.seed
    for student, standing in standings.items():
        hand_in, time = standing.shown, standing.time_of(standing.shown)
        own = fetches_with(standing, student)
        # Without a secret, `release_feedback` would stop and leave out the rest of the class.
        made_up = f"{seed} {student!a} {course.assignment}"
        secret = (own.received.secret if own else "") or sha256(made_up.encode()).hexdigest()
        note = _Note(student, hand_in.id, hand_in.work, stamps.written(time) if time else None)
        wanted, there = Found(note.work, note.stamp, secret, note), found.get(student)
        if there == wanted:
            continue
        folder, own_files = course.folder("submitted", student), {SECRET: secret.encode()}
        own_files[_NOTE] = msgspec.json.encode(note)
        is_plain = folder.is_dir() and not folder.is_symlink()
        if is_plain and there and (there.work, there.stamp) == (note.work, note.stamp):
            for name, content in own_files.items():
                write_whole(folder / name, content, 0o660)
        else:
            own_files |= {TIMESTAMP: note.stamp.encode()} if note.stamp else {}
            files = {**folders.read(course.store.work_folder(note.work)), **own_files}
            folders.replace(folder, files, course.directory.groupshared)


def mark_as_copy(course: Course, student: str, hand_in: Received) -> None:
    """Say that the student's folder holds this hand-in, so that it is not taken in again."""
    if (folder := course.folder("submitted", student)).is_dir() and not folder.is_symlink():
        note = _Note(student, hand_in.id, hand_in.work, text_in(folder, TIMESTAMP))
        write_whole(folder / _NOTE, msgspec.json.encode(note), 0o660)


def fetches_with(standing: Standing, student: str) -> Owned | None:
    """The student's latest hand-in to the exchange. Whoever made it can fetch their feedback."""
    own = [
        hand_in
        for hand_in in standing.hand_ins
        if hand_in.received.stamp and hand_in.owner_is_proved
        if student == (hand_in.received.source.login or hand_in.named.student)
    ]
    shown = standing.shown
    is_typed = shown.received.stamp and not (shown.owner_is_proved or shown.objection)
    default = shown if is_typed and shown.named.student == student else None
    return max(own, key=lambda hand_in: hand_in.received.stamp or datetime.min, default=default)


def text_in(folder: Path, name: str) -> str | None:
    """Read a stamp: None if it is missing, and "" if it is anything but a short text file."""
    try:
        status = os.lstat(path := os.path.join(folder, name))
        plain = stat.S_ISREG(status.st_mode) and not folder.is_symlink()
        return Path(path).read_text("utf-8") if plain and status.st_size <= _LONGEST_TEXT else ""
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (OSError, UnicodeError):
        return ""


def _read_note(folder: Path) -> _Note | None:
    with suppress(msgspec.DecodeError):
        return msgspec.json.decode(text_in(folder, _NOTE) or "", type=_Note)
    return None
