"""What the grader keeps in a course, in the private folder `.riddles`."""

import os
import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from pathlib import Path
from typing import Any, Generic, Literal, TypeVar

import filelock
import msgspec
from msgspec import Struct

from relu_riddles.common.disk import write_whole
from relu_riddles.common.errors import InputError
from relu_riddles.common.text import printable
from relu_riddles.model.classroom import Matter, StoredReport
from relu_riddles.model.settings import DEFAULT_ASSIGNMENT

T = TypeVar("T")
_FOLDER, _OTHERS = ".riddles", "assignments"


class Graded(Struct, frozen=True):
    """The last grading of one student.

    `work` and `rules` are digests of the work and of the checks, and `fingerprint` covers both and
    the grader. `scores` are the grader's by cell, and `flagged` says that the gradebook's flag is
    ours to clear. `author` is the member of the group who handed the work in, if it was another.
    `earlier_manual` holds the scores that were entered by hand for work that has been replaced.
    """

    fingerprint: str
    scores: dict[str, float | None]
    flagged: bool
    attention: list[str]
    report: msgspec.Raw
    work: str = ""
    rules: str = ""
    author: str = ""
    earlier_manual: dict[str, float] = {}
    version: Literal[1] = 1

    def __post_init__(self) -> None:
        _ = self.results  # a report that cannot be read makes this a damaged record

    @property
    def results(self) -> StoredReport:
        return msgspec.json.decode(self.report, type=StoredReport)


class Imported(Struct, frozen=True):
    """The last import for one student. `work` is its digest, and `time` is when it was placed.

    `sources` are the digests of the zips read, and `upload` is Canvas's number of the newest file.
    `attachments` are the names of the files in Canvas, by their numbers.
    """

    work: str = ""
    sources: list[str] = []
    time: datetime | None = None
    upload: int = 0
    lms_key: str = ""
    name: str = ""
    late: bool = False
    attachments: dict[int, str] = {}
    version: Literal[1] = 1


class Enrolled(Struct, frozen=True):
    """What a roster said of one student for this assignment. `lms_key` is Moodle's number."""

    group: str = ""
    lms_key: str = ""
    version: Literal[1] = 1


class Timing(Struct, frozen=True):
    """What decides one student's lateness, apart from nbgrader's stamp. Times are in UTC.

    `first_seen` has the time at which replaced work was handed in, by its digest. An extension
    runs `until` a time, and was last `written` to the gradebook as this span.
    """

    first_seen: dict[str, datetime] = {}
    until: datetime | None = None
    written: timedelta | None = None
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
        self.damaged.pop(student, None)

    def drop(self, student: str) -> None:
        self._path(student).unlink(missing_ok=True)

    def _path(self, student: str) -> Path:
        return self.folder / f"{student}.json"


def assignments(course_root: Path) -> list[str]:
    """The course's assignments that `riddles course init` has made."""
    others = sorted(path.name for path in (course_root / _FOLDER / _OTHERS).glob("*/"))
    return [name for name in (DEFAULT_ASSIGNMENT, *others) if Store(course_root, name).exists]


def default_assignment(course_root: Path) -> str:
    known = assignments(course_root)
    return known[0] if len(known) == 1 else DEFAULT_ASSIGNMENT


class Store:
    """One assignment's records. Those of the default one lie at the top of `.riddles`."""

    def __init__(self, course_root: Path, assignment: str) -> None:
        self._top = course_root / _FOLDER
        is_default = assignment == DEFAULT_ASSIGNMENT
        self.folder = self._top if is_default else self._top / _OTHERS / assignment
        self.graded = Records(self.folder / "reports", Graded)
        self.imported = Records(self.folder / "imports", Imported)
        self.enrolled = Records(self.folder / "roster", Enrolled)
        self.timing = Records(self.folder / "timing", Timing)
        self._seed = self.folder / "seed"
        self.repairs: list[str] = []

    @property
    def exists(self) -> bool:
        if not (self.folder.is_dir() and os.access(self.folder, os.X_OK)):
            return False
        own = (self._seed, self.graded.folder, self.imported.folder)
        return not (self.folder / _OTHERS).exists() or any(map(os.path.lexists, own))

    def groups(self) -> dict[str, list[str]]:
        """The members of each group, by its name."""
        found: dict[str, list[str]] = {}
        for student, record in self.enrolled.all().items():
            if record.group:
                found.setdefault(record.group, []).append(student)
        return found

    def lms_keys(self) -> dict[str, str]:
        """The students by the LMS's ids for this assignment, from imports and from a roster."""
        imported = {record.lms_key: student for student, record in self.imported.all().items()}
        enrolled = {record.lms_key: student for student, record in self.enrolled.all().items()}
        return {key: student for key, student in (enrolled | imported).items() if key}

    @property
    def seed(self) -> str:
        """The secret seed, or "" if it is missing or damaged."""
        try:
            return self._seed.read_text("utf-8").strip("\0 \t\r\n")
        except (OSError, ValueError):
            return ""

    def damage(self, student: str) -> list[Matter]:
        """What to tell the instructor about this student's records that could not be read."""
        remedies = (
            (self.graded, "", "Run `riddles course grade`, which rebuilds it."),
            (self.imported, ", so the LMS's late marker is lost", "Import the zip again."),
            (self.enrolled, ", so the group is lost", "Run `riddles course roster` again."),
            (self.timing, ", so an extension may be lost", "Delete it, and extend again."),
        )
        return [
            Matter(f"{path} is damaged{loss}.", step)
            for records, loss, step in remedies
            if (path := records.damaged.get(student))
        ]

    def keep_traceback(self, student: str, text: str) -> Path:
        """Save where the grader failed on a student's work, and return the file's path."""
        path = self.folder / "faults" / f"{student}.log"
        write_whole(path, printable(text).encode(), 0o660)
        return path

    def create(self, shared_with_group: bool) -> None:
        if not self.exists:
            for folder in (*reversed(self.folder.parents), self.folder):
                if folder.is_relative_to(self._top) and not folder.is_dir():
                    folder.mkdir()
                    folder.chmod(0o2770 if shared_with_group else 0o700)
            write_whole(self._top / ".gitignore", b"*\n")
            self._draw_seed()

    @contextmanager
    def exclusively(self) -> Iterator[None]:
        """Hold the course's lock, and first repair what is damaged. `repairs` says what was."""
        self._set_aside([self._top / "lock"], Path.is_file)
        try:
            held = filelock.FileLock(self._top / "lock", mode=0o660).acquire(timeout=3)
        except filelock.Timeout:
            raise InputError(
                "Another `riddles course` command is running on this course. Wait for it to end."
            ) from None
        with held:
            records = (self.graded, self.imported, self.enrolled, self.timing)
            folders = [*(kind.folder for kind in records), self.folder / "faults"]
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
