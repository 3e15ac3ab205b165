"""What the grader keeps in a course, in the private folder `.riddles`."""

import os
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import Any, Generic, Literal, TypeVar

import filelock
import msgspec
from msgspec import Struct

from relu_riddles.common.disk import write_whole
from relu_riddles.common.errors import InputError
from relu_riddles.common.text import printable
from relu_riddles.model.classroom import StoredCheck

T = TypeVar("T")


class _StoredReport(Struct):
    checks: list[StoredCheck]


class Graded(Struct, frozen=True):
    """The last grading of one student.

    `fingerprint` covers the work and the rules, and `work` the work alone. `scores` are what went
    into the gradebook, by cell, and `flagged` says that the gradebook's flag is ours to clear.
    """

    fingerprint: str
    scores: dict[str, float | None]
    flagged: bool
    attention: list[str]
    report: msgspec.Raw
    work: str = ""
    version: Literal[1] = 1

    def __post_init__(self) -> None:
        _ = self.checks  # a report that cannot be read makes this a damaged record

    @property
    def checks(self) -> list[StoredCheck]:
        return msgspec.json.decode(self.report, type=_StoredReport).checks


class Imported(Struct, frozen=True):
    """The last import for one student. `work` is its digest, and `time` is when it was placed.

    `sources` are the digests of the zips read, and `upload` is Canvas's number of the newest file.
    """

    work: str = ""
    sources: list[str] = []
    time: datetime | None = None
    upload: int = 0
    lms_key: str = ""
    name: str = ""
    late: bool = False
    version: Literal[1] = 1


class _Versioned(Struct):
    version: int = 1


class Records(Generic[T]):
    """One JSON file for each student."""

    def __init__(self, folder: Path, kind: type[T]) -> None:
        self.folder, self._kind = folder, kind
        self.damaged: dict[str, Path] = {}

    def get(self, student: str) -> T | None:
        """Read a record. A damaged one counts as missing, and is noted in `damaged`."""
        path = self._path(student)
        try:
            data = path.read_bytes()
            if msgspec.json.decode(data, type=_Versioned).version > 1:
                raise InputError(f"{path} was written by a newer relu-riddles. Upgrade this one.")
            return msgspec.json.decode(data, type=self._kind)
        except FileNotFoundError:
            return None
        except (OSError, ValueError, RecursionError, msgspec.DecodeError):
            self.damaged[student] = path
            return None

    def all(self) -> dict[str, T]:
        found = ((path.stem, self.get(path.stem)) for path in sorted(self.folder.glob("*.json")))
        return {student: record for student, record in found if record}

    def put(self, student: str, record: Any) -> None:
        write_whole(self._path(student), msgspec.json.encode(record), 0o660)

    def drop(self, student: str) -> None:
        self._path(student).unlink(missing_ok=True)

    def _path(self, student: str) -> Path:
        return self.folder / f"{student}.json"


class Store:
    def __init__(self, course_root: Path) -> None:
        self.folder = course_root / ".riddles"
        self.graded = Records(self.folder / "reports", Graded)
        self.imported = Records(self.folder / "imports", Imported)
        self._seed = self.folder / "seed"
        self.repairs: list[str] = []

    @property
    def exists(self) -> bool:
        return self.folder.is_dir() and os.access(self.folder, os.X_OK)

    @property
    def seed(self) -> str:
        """The secret seed, or "" if it is missing or damaged."""
        try:
            return self._seed.read_text("utf-8").strip("\0 \t\r\n")
        except (OSError, ValueError):
            return ""

    def damaged_import(self, student: str) -> list[str]:
        """What to tell the instructor if the record of this student's import cannot be read."""
        if self.imported.get(student) or not (path := self.imported.damaged.get(student)):
            return []
        return [f"{path} is damaged, so the LMS's late marker is lost. Import the zip again."]

    def keep_traceback(self, student: str, text: str) -> Path:
        """Save where the grader failed on a student's work, and return the file's path."""
        path = self.folder / "faults" / f"{student}.log"
        write_whole(path, printable(text).encode(), 0o660)
        return path

    def create(self, shared_with_group: bool) -> None:
        if not self.exists:
            self.folder.mkdir(exist_ok=True)
            self.folder.chmod(0o2770 if shared_with_group else 0o700)
            write_whole(self.folder / ".gitignore", b"*\n")
            self._draw_seed()

    @contextmanager
    def exclusively(self) -> Iterator[None]:
        """Hold the course's lock, and first repair what is damaged. `repairs` says what was."""
        self._set_aside([self.folder / "lock"], Path.is_file)
        try:
            held = filelock.FileLock(self.folder / "lock", mode=0o660).acquire(timeout=3)
        except filelock.Timeout:
            raise InputError(
                "Another `riddles course` command is at work on this course. Let it finish."
            ) from None
        with held:
            folders = [self.graded.folder, self.imported.folder, self.folder / "faults"]
            self._set_aside(folders, Path.is_dir)
            self._set_aside([p for folder in folders for p in folder.glob("*")], Path.is_file)
            if not self.seed:
                self._set_aside([self._seed], lambda _: False)
                self._draw_seed()
                self.repairs.append(
                    f"{self._seed} was missing or damaged, so a new seed was drawn. To get the "
                    "earlier hidden values back, restore that file from a backup and grade again."
                )
            yield

    def _draw_seed(self) -> None:
        write_whole(self._seed, secrets.token_hex(32).encode(), 0o640)

    def _set_aside(self, paths: list[Path], is_sound: Callable[[Path], bool]) -> None:
        for path in paths:
            if os.path.lexists(path) and not is_sound(path):
                new = path.rename(self.folder / f"damaged-{secrets.token_hex(4)}-{path.name[:99]}")
                self.repairs.append(f"{path} was damaged. It is now {new.name}, and is rebuilt.")
