"""What lies in `submitted/`: the work that counts for each student, and nbgrader's stamps."""

import stat
from collections.abc import Iterable
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from hashlib import sha256
from pathlib import Path

from nbgrader.utils import parse_utc

from relu_riddles.course.layout import Course
from relu_riddles.submission.files import read_submission
from relu_riddles.submission.names import SECRET, TEXT_ENTRY, TIMESTAMP

_LONGEST_STAMP = 1000


@dataclass(frozen=True)
class Collected:
    """The work that counts for `student`, which `author` handed in. Times are in UTC.

    `time` is when the exchange first had these files, and `arrived` is when they last reached the
    course. `secret` is nbgrader's key to the student's feedback.
    """

    student: str
    author: str
    folder: Path
    digest: str
    stamp: str
    time: datetime | None
    arrived: datetime
    secret: str
    attention: list[str]

    def fingerprint(self, rules: str) -> str:
        """Digest all that decides the result. `rules` is the digest of the rest."""
        parts = (rules, self.author, self.digest, self.stamp, self.secret, self.attention)
        return sha256(ascii(parts).encode()).hexdigest()


def collected_work(course: Course, students: Iterable[str]) -> dict[str, Collected]:
    """Read these students' work. For all members of a group, the last to arrive counts."""
    found = {student: read_collected(course, student) for student in students}
    for members in course.store.groups().values():
        if found.keys().isdisjoint(members):
            continue
        members = [member for member in members if member not in course.excluded]
        handed_in = [
            found.get(member) or read_collected(course, member)
            for member in members
            if course.folder("submitted", member).exists()
        ]
        last = max(handed_in, key=lambda work: work.arrived)
        same = [work for work in handed_in if work.digest == last.digest]
        first = min(same, key=lambda work: work.time or work.arrived)
        own = {work.student: work for work in handed_in}
        for member in members:
            stamp = own.get(member, first).stamp
            secret = own[member].secret if member in own else _made_up_secret(course, member)
            found[member] = replace(first, student=member, stamp=stamp, secret=secret)
    return found


def read_collected(course: Course, student: str) -> Collected:
    """Read a student's own folder."""
    folder, store = course.folder("submitted", student), course.store
    work = read_submission(folder, course.settings.limits)
    stamp, time, attention = _stamp(folder / TIMESTAMP), None, []
    try:
        time = None if stamp is None else parse_utc(stamp.strip())
    except (ValueError, OverflowError, TypeError):
        attention.append(f"{TIMESTAMP} holds no time, so it is not known whether this was late.")
    if TEXT_ENTRY in work.files:
        attention.append(f"A text or a link was handed in, which is not graded: see {TEXT_ENTRY}.")
    imported, timing, digest = store.imported.get(student), store.timing.get(student), work.digest()
    arrived = time or (imported and imported.time and in_utc(imported.time)) or datetime.min
    if time and timing:
        time = min(time, timing.first_seen.get(digest, time))
    secret = _stamp(folder / SECRET) or _made_up_secret(course, student)
    stamp = stamp if stamp and time else ""
    return Collected(student, student, folder, digest, stamp, time, arrived, secret, attention)


def in_utc(time: datetime) -> datetime:
    """A time as nbgrader stores it."""
    return time.astimezone(UTC).replace(tzinfo=None)


def _made_up_secret(course: Course, student: str) -> str:
    """Without a secret, `release_feedback` would stop and leave out the rest of the class."""
    return sha256(f"{course.store.seed} {student!a}".encode()).hexdigest()


def _stamp(path: Path) -> str | None:
    """Read a stamp: None if it is missing, and "" if it is anything but a short text file."""
    try:
        status = path.lstat()
        plain = stat.S_ISREG(status.st_mode) and not path.parent.is_symlink()
        return path.read_text("ascii") if plain and status.st_size <= _LONGEST_STAMP else ""
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (OSError, UnicodeError):
        return ""
