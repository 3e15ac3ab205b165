"""Keep a course from the machine's other users. They reach the exchange, and nothing else."""

import errno
import os
import stat
import struct
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from relu_riddles.course.gradebook import sqlite_file
from relu_riddles.course.layout import Course

_STEPS = ("source", "release", "submitted", "autograded", "feedback")


def close_to_others(course: Course) -> None:
    """Take away other users' rights. Where nbgrader shares with a group, that keeps its own."""
    others = stat.S_IRWXO | (0 if course.directory.groupshared else stat.S_IRWXG)
    # Students may run the Python that lies in the course's folder.
    public = [Path(p).resolve() for p in (course.exchange, sys.prefix) if p]
    elsewhere = [course.root / getattr(course.directory, f"{step}_directory") for step in _STEPS]
    for path in filter(None, [course.root, *elsewhere, sqlite_file(course.directory.db_url)]):
        _close(path.resolve(), others, public)


def _close(path: Path, others: int, public: Sequence[Path]) -> None:
    if path in public or path.is_symlink():
        return
    leads_there = any(place.is_relative_to(path) for place in public)
    # Only a file's owner can change its rights, and each instructor's commands do.
    with suppress(FileNotFoundError, PermissionError):
        mode = stat.S_IMODE(path.stat().st_mode)
        if mode & (taken := others & 0o666 if leads_there else others):
            path.chmod(mode & ~taken)
        for child in path.iterdir() if leads_there else ():
            _close(child, others, public)


def let_read(path: Path, login: str) -> None:
    """Let one other user read a file of ours. Raises OSError if the system cannot."""
    import pwd  # Windows has none, and no exchange

    try:
        user = pwd.getpwnam(login).pw_uid
    except KeyError:
        raise OSError(errno.ENOENT, "there is no such user") from None
    if sys.platform != "linux":
        raise OSError(errno.ENOTSUP, "this needs Linux")
    # An access control list: the rights of the owner, this user, the group, the mask and the rest.
    rights = [(1, 6, -1), (2, 4, user), (4, 0, -1), (16, 4, -1), (32, 0, -1)]
    entries = b"".join(struct.pack("<HHI", tag, may, who % 2**32) for tag, may, who in rights)
    os.setxattr(path, "system.posix_acl_access", struct.pack("<I", 2) + entries)
