"""What the grader keeps in a course, in the private folder `.riddles`."""

import os
import secrets
import shutil
import sqlite3
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import datetime
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Generic, TypeVar

import filelock
import msgspec

from relu_riddles.common.disk import write_whole
from relu_riddles.common.errors import InputError
from relu_riddles.common.text import printable
from relu_riddles.course import folders
from relu_riddles.course.records import Choice, Grading, ManualScore, Posted, Received, Tally
from relu_riddles.lms.matching import Seat
from relu_riddles.model.classroom import Answer, StoredReport
from relu_riddles.model.settings import DEFAULT_ASSIGNMENT

T = TypeVar("T")
VERSION = 2
_FOLDER, _OTHERS = ".riddles", "assignments"
_LOCK_SECONDS = 300
_WHERE = "FROM record WHERE assignment = ? AND kind = ?"
_SCHEMA = """CREATE TABLE IF NOT EXISTS record (
    assignment TEXT, kind TEXT, key TEXT, value TEXT, PRIMARY KEY (assignment, kind, key))"""


class StoreTable(Generic[T]):
    """The records of one kind, by their keys, in the order in which they were first put."""

    def __init__(self, store: "Store", assignment: str, kind: str, shape: Any) -> None:
        self._run, self._where, self._explained = store.run, (assignment, kind), store.explained
        self._decode = msgspec.json.Decoder(shape).decode

    def get(self, key: str) -> T | None:
        rows = self._run(f"SELECT value {_WHERE} AND key = ?", *self._where, key)
        with self._explained():
            return self._decode(rows[0][0]) if rows else None

    def all(self) -> dict[str, T]:
        rows = self._run(f"SELECT key, value {_WHERE} ORDER BY rowid", *self._where)
        with self._explained():
            return {key: self._decode(value) for key, value in rows}

    def __len__(self) -> int:
        return int(self._run(f"SELECT count(*) {_WHERE}", *self._where)[0][0])

    def put(self, key: str, value: T) -> None:
        self._run(
            "INSERT INTO record VALUES (?, ?, ?, ?) ON CONFLICT (assignment, kind, key) "
            "DO UPDATE SET value = excluded.value WHERE value != excluded.value",
            *(*self._where, key, msgspec.json.encode(value).decode()),
        )

    def drop(self, key: str) -> None:
        self._run(f"DELETE {_WHERE} AND key = ?", *self._where, key)

    def change(self, before: Mapping[str, T], after: Mapping[str, T]) -> None:
        for key in before.keys() - after.keys():
            self.drop(key)
        for key, value in after.items():
            if value != before.get(key):
                self.put(key, value)


def assignments(course_root: Path) -> list[str]:
    """The course's assignments that `riddles course init` has made."""
    others = sorted(path.name for path in (course_root / _FOLDER / _OTHERS).glob("*/"))
    return [name for name in (DEFAULT_ASSIGNMENT, *others) if Store(course_root, name).exists]


def default_assignment(course_root: Path) -> str:
    known = assignments(course_root)
    return known[0] if len(known) == 1 else DEFAULT_ASSIGNMENT


class Store:
    """One assignment's records and files. Nothing is stored before `commit`.

    With `shared`, the course's group of users may write too.
    """

    def __init__(self, course_root: Path, assignment: str, shared: bool = False) -> None:
        self.top, self._shared = course_root / _FOLDER, shared
        is_default = assignment == DEFAULT_ASSIGNMENT
        self.folder = self.top if is_default else self.top / _OTHERS / assignment
        self._seed, self._works = self.folder / "seed", self.folder / "hand-ins"
        self._pretended: Path | None = None

        # What was handed in, and what the instructor has said.
        self.hand_ins = StoreTable[Received](self, assignment, "hand-in", Received)
        self.seats = StoreTable[Seat](self, assignment, "seat", Seat)
        self.listed = StoreTable[list[str]](self, "", "ids on a roster", list[str])
        self.choices = StoreTable[Choice](self, assignment, "choice", Choice)
        self.extensions = StoreTable[datetime](self, assignment, "extension", datetime)
        self.switches = StoreTable[bool](self, assignment, "switch", bool)
        self.graded_for = StoreTable[str](self, assignment, "group of a graded hand-in", str)
        by_cell = dict[str, ManualScore]
        self.manual = StoreTable[dict[str, ManualScore]](self, assignment, "manual", by_cell)
        self.group_manual = StoreTable[dict[str, ManualScore]](
            self, assignment, "group manual", by_cell
        )
        # What the grader has found, by work.
        self.gradings = StoreTable[Grading](self, assignment, "grading", Grading)
        self.reports = StoreTable[StoredReport](self, assignment, "report", StoredReport)
        self.answers = StoreTable[dict[str, Answer]](self, assignment, "answers", dict[str, Answer])
        # What was written out, by student. A stand-in is the course's, and lists its assignments.
        self.posted = StoreTable[Posted](self, assignment, "posted", Posted)
        self.announced = StoreTable[Tally](self, assignment, "announced", Tally)
        self.stand_ins = StoreTable[list[str]](self, "", "stand-in", list[str])

    @property
    def exists(self) -> bool:
        if not (self.folder.is_dir() and os.access(self.folder, os.X_OK)):
            return False
        own = (self._seed, self._works)
        return not (self.folder / _OTHERS).exists() or any(map(os.path.lexists, own))

    def create(self) -> None:
        if not self.exists:
            folders.make(self._works, self._shared)
            write_whole(self.top / ".gitignore", b"*\n")
            self.draw_seed()

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Wait for the course's other commands. What is not committed at the end is undone."""
        if os.path.lexists(lock := self.top / "lock") and not lock.is_file():
            self._set_aside(lock)
        try:
            held = _lock(lock, os.getpid()).acquire(timeout=_LOCK_SECONDS)
        except filelock.Timeout:
            raise InputError(
                "Another command is running on this course. Wait for it to end."
            ) from None
        with held:
            try:
                yield
            finally:
                self._database.rollback()

    def run(self, statement: str, *values: str) -> list[Any]:
        with self.explained():
            return self._database.execute(statement, values).fetchall()

    def commit(self) -> None:
        with self.explained():
            self._database.commit()

    def pretend(self, scratch: Path) -> None:
        """From now on, store nothing: work on a copy in memory, and keep files in `scratch`."""
        self._database.backup(copy := sqlite3.connect(":memory:"))
        self._database, self._pretended = copy, scratch

    @property
    def pretends(self) -> bool:
        return self._pretended is not None

    def keep(self, files: folders.Files) -> str:
        """Keep a hand-in's files for good, and give their digest."""
        if not self.work_folder(work := folders.digest(files)).exists():
            place = (self._pretended or self._works) / work
            folders.replace(place, files, self._shared)
        return work

    def add(self, hand_in: Received) -> None:
        if self.hand_ins.get(key := hand_in.id) is None:
            self.hand_ins.put(key, hand_in)

    def work_folder(self, work: str) -> Path:
        pretended = self._pretended and self._pretended / work
        return pretended if pretended and pretended.exists() else self._works / work

    @property
    def seed(self) -> str:
        """The secret seed, or "" if it is missing or damaged."""
        try:
            return self._seed.read_text("utf-8").strip("\0 \t\r\n")
        except (OSError, ValueError):
            return ""

    def draw_seed(self) -> Path:
        if os.path.lexists(self._seed):
            self._set_aside(self._seed)
        write_whole(self._seed, secrets.token_hex(32).encode(), 0o640)
        return self._seed

    def keep_traceback(self, student: str, text: str) -> Path:
        """Save where the grader failed on a student's work, and return the file's path."""
        path = self.folder / "faults" / f"{student}.log"
        write_whole(path, printable(text).encode(), 0o660)
        return path

    @cached_property
    def _database(self) -> sqlite3.Connection:
        if not (path := self.top / "course.db").exists():
            write_whole(path, b"", 0o660)
        with self.explained():
            database = sqlite3.connect(path, timeout=_LOCK_SECONDS)
            if (version := database.execute("PRAGMA user_version").fetchone()[0]) > VERSION:
                raise InputError(f"{path} was written by a newer relu-riddles. Upgrade this one.")
            if not version:
                database.executescript(f"{_SCHEMA}; PRAGMA user_version = {VERSION}")
        return database

    @contextmanager
    def explained(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, msgspec.DecodeError) as error:
            remedy = (
                "See that you may write to it, and that its disk has free space"
                if isinstance(error, sqlite3.OperationalError)
                else "Restore it from a backup. Or move it away: the course then starts again from "
                "submitted/ and the gradebook, and needs its rosters and extensions again"
            )
            raise InputError(
                f"{self.top / 'course.db'} cannot be used: {error}. {remedy}."
            ) from None

    def _set_aside(self, path: Path) -> None:
        shutil.move(path, path.with_name(f"damaged-{secrets.token_hex(4)}-{path.name}"))


@cache
def _lock(path: Path, _process: int) -> filelock.BaseFileLock:
    """One for each course, so that a process can take it again."""
    return filelock.FileLock(path, mode=0o660)
