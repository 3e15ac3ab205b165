"""What the grader keeps in a course, in the private folder `.riddles`."""

import os
import secrets
from collections.abc import Iterator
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

T = TypeVar("T")


class Graded(Struct, frozen=True):
    """The last grading of one student.

    `fingerprint` covers the work and the rules, `scores` are what went into the gradebook, by
    cell, and `flagged` says that the gradebook's flag is ours to clear.
    """

    fingerprint: str
    scores: dict[str, float | None]
    flagged: bool
    attention: list[str]
    report: msgspec.Raw
    version: Literal[1] = 1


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

    def get(self, student: str) -> T | None:
        """Read a record. A damaged one counts as missing, as it can be worked out again."""
        path = self._path(student)
        try:
            data = path.read_bytes()
            if msgspec.json.decode(data, type=_Versioned).version > 1:
                raise InputError(f"{path} was written by a newer relu-riddles. Upgrade this one.")
            return msgspec.json.decode(data, type=self._kind)
        except (FileNotFoundError, msgspec.DecodeError):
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

    @property
    def exists(self) -> bool:
        return os.path.exists(self._seed)

    @property
    def seed(self) -> str:
        return self._seed.read_text("utf-8").strip()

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
            write_whole(self._seed, secrets.token_hex(32).encode(), 0o640)

    @contextmanager
    def exclusively(self) -> Iterator[None]:
        try:
            held = filelock.FileLock(self.folder / "lock", mode=0o660).acquire(timeout=3)
        except filelock.Timeout:
            raise InputError(
                "Another `riddles course` command is at work on this course. Let it finish."
            ) from None
        with held:
            yield
