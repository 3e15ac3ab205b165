"""What lies in `submitted/`: each student's work, and the stamps that nbgrader put beside it."""

import stat
from dataclasses import dataclass
from datetime import datetime
from hashlib import sha256
from pathlib import Path

from nbgrader.utils import parse_utc

from relu_riddles.model.settings import Limits
from relu_riddles.submission.files import read_submission
from relu_riddles.submission.names import SECRET, TIMESTAMP

_LONGEST_STAMP = 1000


@dataclass(frozen=True)
class Collected:
    """One student's folder in submitted/. `secret` is nbgrader's key to their feedback."""

    student: str
    folder: Path
    digest: str
    fingerprint: str
    stamp: str
    time: datetime | None
    secret: str
    attention: list[str]


def read_collected(student: str, folder: Path, limits: Limits, rules: str) -> Collected:
    """Read a student's folder. `rules` is the digest of all else that decides the result."""
    work = read_submission(folder, limits).digest()
    stamp, time, attention = _stamp(folder / TIMESTAMP), None, []
    try:
        time = None if stamp is None else parse_utc(stamp.strip())
    except (ValueError, OverflowError, TypeError):
        attention = [f"{TIMESTAMP} holds no time, so it is not known whether this work was late."]
    # Without a secret, `release_feedback` would stop here and leave out the rest of the class.
    secret = _stamp(folder / SECRET) or sha256(f"{rules} {student}".encode()).hexdigest()
    fingerprint = sha256(ascii((rules, work, stamp, secret)).encode()).hexdigest()
    stamp = stamp if stamp and time else ""
    return Collected(student, folder, work, fingerprint, stamp, time, secret, attention)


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
